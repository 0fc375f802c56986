"""The Prefect server in use."""

from prefect import get_client
from prefect.settings import get_current_settings

from cloudir.errors import CloudirError, describe


def check_connection() -> None:
    """Say plainly that a named server is away, where Prefect would give a traceback."""
    address = get_current_settings().api.url
    if address and (error := get_client(sync_client=True).api_healthcheck()):
        raise CloudirError(
            f"The Prefect server at {address} cannot be reached ({describe(error)}). Start it, or "
            "unset PREFECT_API_URL to use this home's own."
        )


def ui_address() -> str:
    address = str(get_current_settings().ui_url)
    return address if "prefect.cloud" in address else f"{address}/v2/"
