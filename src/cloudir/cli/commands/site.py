from cloudir.cli.app import READ, app
from cloudir.settings import load_settings


@app.command(rich_help_panel=READ)
def site() -> None:
    """Write the public results site again, with the scores as they are now."""
    from cloudir.publishing.site import writer

    home = load_settings().home
    writer.write(home, records_changes=False)
    print(home / "site" / "index.html")
