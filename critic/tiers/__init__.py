"""Model critics."""
