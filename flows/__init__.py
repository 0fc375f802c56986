"""Prefect flows: order and fan-out.

Each reads the settings itself: as a parameter, Prefect would store them, headers and all.
"""
