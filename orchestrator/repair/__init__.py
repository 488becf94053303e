"""From a take as it arrived to the clip and the tail that are used: trims, crops and grades."""
