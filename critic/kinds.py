"""The finding kinds that the gates know."""

from detectors.finding import PICTURE_KINDS

SOUND_KINDS = ("no_audio", "silence", "dropout", "clipping", "loudness", "audio_length", "audio_broken")
#: The take against what was asked for.
REQUEST_KINDS = ("length", "shape", "start_mismatch", "wrong_text", "blurred_tail")
JOIN_KINDS = ("jump", "colour_shift", "colour_drift", "speed_jump", "soft")

#: What `allow` may name. A file that is unreadable, truncated or damaged is never intended.
ALLOWABLE = (*PICTURE_KINDS, *SOUND_KINDS, *REQUEST_KINDS, *JOIN_KINDS)
