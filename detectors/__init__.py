"""A file in, measurements and findings out."""
