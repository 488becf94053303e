"""What orch writes, and where."""
