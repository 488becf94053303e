"""Gates loose clips, with no show: the work behind `orch qa`."""
