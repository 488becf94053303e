"""Narration and dubbed lines: what there is to say, in whose voice, and the engines that say it."""
