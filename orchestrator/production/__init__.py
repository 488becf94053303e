"""The run loop and a shot's life."""
