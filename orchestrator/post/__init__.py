"""Repairs, assembly and exports."""
