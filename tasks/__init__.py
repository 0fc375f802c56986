"""Prefect tasks. Each reads its pending work from the store, does it, and saves the result."""
