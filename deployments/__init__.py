"""Schedules and limits, and how the flows reach a Prefect server."""
