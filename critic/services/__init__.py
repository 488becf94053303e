"""Calls to outside services. Renderers use these too, so they import nothing else of `critic`."""

from critic.services.masking import mask

__all__ = ["mask"]
