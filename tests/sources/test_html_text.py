import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.sources.html_text import element_text, markdown_text, parse_html, typed_text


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


@pytest.mark.parametrize(
    ("html", "plain"),
    [
        (
            "<!DOCTYPE html><title>Tab</title><p>Up<!-- not --> again<script>x()</script>",
            "Up again",
        ),
        ('<meta charset="latin-1"><p>Zürich \ud800</p>', "Zürich ?"),
        ("https://status.example/page.html", "https://status.example/page.html"),
        ("<figure><div>Boxed</div><figcaption>A graph</figcaption></figure>", "Boxed"),
        ("<table><tr><td><p>9:00</p></td><td><p>Down</p></td></tr></table>", "9:00 Down"),
        ('<p class="byline">By us</p><p>Up <s>soon</s></p><footer>Legal</footer>', "Up"),
        pytest.param("<div>" * 5000 + "Deep", "Deep", id="deep"),
        pytest.param(f"<p title='{'x' * 11_000_000}'>Long", "Long", id="long"),
    ],
)
def test_a_page_gives_only_its_visible_text(html, plain):
    assert element_text(parse_html(html)) == plain


def test_blank_lines_between_tags_are_kept():
    assert parse_html("<p><i>One</i>\n\n<i>Two</i></p>").get_text() == "One\n\nTwo"


@given(st.text())
def test_any_text_gives_trimmed_lines(text):
    assert all(line and line == line.strip() for line in typed_text(text).splitlines())
