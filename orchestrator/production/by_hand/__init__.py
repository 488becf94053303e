"""The inbox, for clips that a person makes in a web tool."""
