"""Narration and dubbed lines in a run: which are made, what the rest cost, and making them."""
