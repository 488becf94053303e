"""The review page: shows the plan, and records a person's decisions. It never spends."""
