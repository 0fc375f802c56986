"""Prefect flows: which tasks run, and in what order.

Each loads the settings itself: Prefect stores parameters, and settings can hold secrets.
"""
