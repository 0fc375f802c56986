"""The texts that tests/publishing/conftest.py plants in its home, and ways to read the site."""

from bs4 import BeautifulSoup

from cloudir.publishing.site.boards import Boards
from cloudir.publishing.site.pages import Pages
from cloudir.records import LIVE
from cloudir.store.snapshot import reading

SECRET = "hushcorp"
HOSTILE = "<script>document.title='run'</script>"
ANSWER = f"The database ran out of connections {HOSTILE}."


def files_with(text, folder):
    wanted = text.lower().encode()
    return [p for p in folder.rglob("*") if p.is_file() and wanted in p.read_bytes().lower()]


def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "lxml")


def texts_in(page, selector):
    return [" ".join(each.text.split()) for each in page.select(selector)]


def rendered(home, files, *arguments):
    """The pages that one section makes of the current results, by path, without writing them."""
    with reading(home) as session:
        made = files(
            Pages({}, is_invented=False, rank_by="match"),
            Boards(session, LIVE, "match"),
            *arguments,
        )
        return {path: BeautifulSoup(text, "lxml") for path, text in made}
