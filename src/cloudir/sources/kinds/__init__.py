"""The kinds of status site."""

from cloudir.sources.kind import Kind
from cloudir.sources.kinds import azure, google, statuspage

KINDS: dict[str, Kind] = {"statuspage": statuspage, "google": google, "azure": azure}
