import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.sources.text import markdown_text, typed_text


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("One.<br /><br />Two.\r\nThree\u200b.", "One.\nTwo.\nThree."),
        ("\x1b[31mFailed\x1b[0m", "Failed"),
        ("Affects <SOME/ALL> users, <1% &amp; more", "Affects <SOME/ALL> users, <1% & more"),
        ("<p><strong>Root</strong> <strong>Cause</strong>: A bug.</p>", "## Root Cause\nA bug."),
        ("<p><b>What happened?</b></p><p>It <b>broke</b>.</p>", "## What happened?\nIt broke."),
        ("<ul><li><p>One</p></li><li>Two</li></ul>", "- One\n- Two"),
    ],
)
def test_markup_becomes_lines_and_headings(typed, plain):
    assert typed_text(typed) == plain


def test_an_escaped_markdown_heading_is_a_heading():
    assert markdown_text("## \\#\\# Root Cause\nA bug.") == "## Root Cause\nA bug."


@given(st.text())
def test_any_text_gives_trimmed_lines(text):
    assert all(line and line == line.strip() for line in typed_text(text).splitlines())
