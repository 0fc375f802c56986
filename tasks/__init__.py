"""Prefect tasks, a file a step. Each asks the store what is pending, works, and saves."""
