"""The command line. Commands import heavy libraries only when they run."""

import atexit
import gc
import io
import logging
import pkgutil
import sys
from importlib import import_module

from cloudir._environment import share_certificate_authorities
from cloudir.cli import commands
from cloudir.cli.app import PANELS, app
from cloudir.cli.output import complain, note
from cloudir.errors import CloudirError
from cloudir.store.holding import kept_open


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


_TO_STDERR = _Notes()


def _load_commands(typed: list[str]) -> None:
    """Only the command that was typed, if a module has its name; else all of them."""
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in typed if name in modules] or modules:
        import_module(f"{commands.__name__}.{name}")
    app.registered_commands.sort(key=lambda command: PANELS.index(command.rich_help_panel))


def _collect_garbage_seldom() -> None:
    """Most of a short command's objects come from imports, and are never garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    _collect_garbage_seldom()
    share_certificate_authorities()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a scheduler's locale may know only ASCII
    log = logging.getLogger("cloudir")
    log.setLevel(logging.INFO)
    log.addHandler(_TO_STDERR)
    log.propagate = False
    _load_commands(sys.argv[1:2])
    try:
        with kept_open():
            app()
    except CloudirError as error:
        complain("Error", str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain("Error", f"{error}. Check that the path exists, is yours to use and has space.")
        sys.exit(1)
