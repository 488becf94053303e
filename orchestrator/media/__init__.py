"""ffmpeg, lettering and cards, which renderers, repairs and assembly all use."""
