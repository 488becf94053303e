"""Calls to outside services. Renderers use these too, so they import nothing else of `critic`."""
