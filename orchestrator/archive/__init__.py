"""Putting an episode's media aside, and bringing them back."""
