"""CloudIR Live: a living benchmark of language models on real cloud incidents.

The names in `__all__` are the Python interface. Every submodule is private.
"""

from cloudir._environment import silence_libraries as _silence_libraries
from cloudir.errors import CloudirError

__all__ = ["CloudirError"]

_silence_libraries()
