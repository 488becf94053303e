"""From shot list to finished cut."""
