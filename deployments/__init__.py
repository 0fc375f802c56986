"""How flows are started: by a command, or on a schedule by `serve`."""
