"""Faults to plant in test clips."""

import cv2
import numpy as np

from tests.media import RATE, tone


def pixels(values):
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def held(frame, count):
    return np.repeat(frame[None], count, axis=0)


def faded_out(frames, count):
    gains = np.concatenate([np.ones(len(frames) - count), np.linspace(1, 0, count)])
    return pixels(frames * gains[:, None, None, None])


def blacked(frames, start, stop):
    frames = frames.copy()
    frames[start:stop] = 0
    return frames


def blurred(frames, sigmas):
    """`sigmas` are for the last frames."""
    last = [cv2.GaussianBlur(frame, (0, 0), sigma) for frame, sigma in zip(frames[-len(sigmas) :], sigmas, strict=True)]
    return np.concatenate([frames[: -len(sigmas)], last])


def barred(frames, rows):
    frames = frames.copy()
    frames[:, :rows] = frames[:, -rows:] = 0
    return frames


def captioned(frames, start, stop=None):
    frames = frames.copy()
    for frame in frames[start:stop]:
        cv2.putText(frame, "Wait for me here", (50, 128), 0, 0.6, (0, 0, 0), 3, cv2.LINE_AA)
        cv2.putText(frame, "Wait for me here", (50, 128), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
    return frames


def drifted(frames, kind, amount):
    """`amount` is one share for all the frames, or one for each."""
    values = frames.astype(np.float32)
    amount = np.float32(amount).reshape(-1, 1, 1, 1)
    if kind == "saturation":
        grey = values @ np.float32([[0.114], [0.587], [0.299]])
        return pixels(grey + (values - grey) * (1 - amount))
    if kind == "contrast":
        return pixels(128 + (values - 128) * (1 - amount))
    if kind == "gamma":
        return pixels(255 * (values / 255) ** (1 + amount))
    return pixels(values * (1 + amount * np.float32({"tint": [-0.6, 0, 0.6], "exposure": [1, 1, 1]}[kind])))


def speech(seconds, start, end):
    """Four syllables a second over room tone."""
    time = np.arange(round(seconds * RATE)) / RATE
    spoken = (time >= start) & (time < end) & ((time - start) % 0.25 < 0.17)
    return tone(seconds, 180, 0.3) * spoken + tone(seconds, 90, 0.004)
