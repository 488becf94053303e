"""What the two Gemini tiers share: how tokens are priced, and which files the service reads."""

import math
from pathlib import Path
from typing import Protocol

from critic.question import Unfit
from critic.tiers.settings import GeminiSettings

_TOKENS_PER_PICTURE = 1120
_SOUND_TOKENS_PER_SECOND = 32
#: For the schema, the labels and whatever the SDK adds.
_TOKENS_OF_FRAMING = 1000
_VIDEO_TYPES = {
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/quicktime",
    ".webm": "video/webm",
    ".avi": "video/avi",
    ".mpg": "video/mpeg",
    ".mpeg": "video/mpeg",
}


class Usage(Protocol):
    prompt_token_count: int | None
    candidates_token_count: int | None
    thoughts_token_count: int | None


def most_cost(settings: GeminiSettings, fps: float, seconds: float, pictures: int, text: str) -> float:
    video = (math.ceil(seconds * fps) + 1) * settings.tokens_per_frame + math.ceil(seconds) * _SOUND_TOKENS_PER_SECOND
    # English runs to four bytes a token, and Vietnamese to about three.
    words = len(text.encode()) // 2 + _TOKENS_OF_FRAMING
    return _price(settings, video + pictures * _TOKENS_PER_PICTURE + words, settings.max_output_tokens)


def real_cost(settings: GeminiSettings, usage: Usage | None) -> float | None:
    if usage is None or not usage.prompt_token_count:
        return None
    written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return _price(settings, usage.prompt_token_count, written)


def video_type(clip: Path) -> str:
    if kind := _VIDEO_TYPES.get(clip.suffix.lower()):
        return kind
    raise Unfit(f"Gemini does not read {clip.suffix or 'such'} files")


def _price(settings: GeminiSettings, read: int, written: int) -> float:
    return round((read * settings.price_per_million_input + written * settings.price_per_million_output) / 1e6, 6)
