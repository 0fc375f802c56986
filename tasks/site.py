"""Write the static site."""

from cloudir.publishing.site import writer
from cloudir.settings import Settings
from cloudir.tasks.step import step


@step("write site")
def write_site(settings: Settings) -> None:
    writer.write(settings.home)
