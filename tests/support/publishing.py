"""The texts that tests/publishing/conftest.py plants in its home."""

SECRET = "hushcorp"
HOSTILE = "<script>document.title='run'</script>"
ANSWER = f"The database ran out of connections {HOSTILE}."


def files_with(text, folder):
    wanted = text.lower().encode()
    return [p for p in folder.rglob("*") if p.is_file() and wanted in p.read_bytes().lower()]
