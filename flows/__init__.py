"""Prefect flows: which tasks run, and in what order.

Each loads the settings itself: Prefect stores parameters, and settings can hold secrets.
"""

import sys

from cloudir.settings import home_folder
from cloudir.tasks.environment import configure_prefect

# Prefect reads its settings on import. A process that Prefect itself started keeps its own.
if "prefect" not in sys.modules:
    configure_prefect(home_folder())
