"""CloudIR Live: a living benchmark of language models on real cloud incidents.

The names in `__all__` are the Python interface. Every submodule is private.
"""

from cloudir._api import connect, leaderboard, load_items, score
from cloudir._environment import keep_off_the_proxy as _keep_off_the_proxy
from cloudir._environment import silence_libraries as _silence_libraries
from cloudir.errors import CloudirError

__all__ = ["CloudirError", "connect", "leaderboard", "load_items", "score"]

_silence_libraries()
_keep_off_the_proxy()
