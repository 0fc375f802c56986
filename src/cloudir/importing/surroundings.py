"""A document's lines, without the code in it or what its editor and reviewers put around it."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup

from cloudir.importing.dates import names_a_day
from cloudir.importing.part_names import BYLINE, PartNames
from cloudir.sources.html_text import Line, lines_of, one_line, parse_html

PAGE_TITLE = "page title"
# Google Docs and Word mark text by its style. These are the tags that mean the same.
_STYLES = {
    "del": re.compile(r"line-through"),
    "b": re.compile(r"font-weight: ?(?:bold|[6-9]00)"),
    "em": re.compile(r"font-style: ?italic"),
}
_INSTRUCTION = re.compile(
    r"(?:Briefly|Please|Describe|Explain|Say|List|Summari[sz]e|Provide|Include|Write|State)\s|.*\?$"
)
_BULLET = re.compile(r"(?:[-–*•●▪◦]|\d\d?[.)]) +")
_ICON = re.compile(
    r"^(?:(?::[a-z_+-]{2,30}:|\[![A-Za-z]+\][+-]?|\[[ xX]\]|[\u2139\u2600-\u27bf\ufe0f"
    r"\U0001f300-\U0001faff]+)(?: |$))+|¶|\[edit\]$"
)
_NAME_OF_A_BOX = re.compile(r"(?i)(?:note|info|tip|hint|important|warning|caution|danger)?[!:]?")
_BYLINE = re.compile(
    r"(?:(?:Page|Document|Last) |.{0,60}[,·•|] (?:last )?)?(?i:created|written|posted|published"
    r"|owned|reviewed|edited|modified|updated|generated|exported|printed)"
    r"(?: by\b| on\b|(?: \w+)?:| (?=(?:\w+\.? )?\d)).{0,120}(?<!\.)|By [A-Z].{0,120}(?<!\.)"
)
_COMMENT_MARK = re.compile(r"\[[a-z]{1,2}\]")


def report_lines(html: str, names: PartNames) -> list[Line]:
    """The page's title and its byline come first, as facts."""
    page = parse_html(one_line(html))
    _mend_tags(page)
    facts, lines = {PAGE_TITLE: one_line(page.title.text) if page.title else "", BYLINE: ""}, []
    for line in _tidied(_without_comments(lines_of(page.main or page))):
        text = ": ".join(line.cells) or line.text
        is_byline = line.kind not in ("item", "heading") and _BYLINE.fullmatch(text)
        is_mapped = is_byline and names.of(text.partition(":")[0]) in names.mapped.values()
        if is_byline and names_a_day(text) and not is_mapped:
            facts[BYLINE] += f"{text} | "
        else:
            lines.append(line)
    return [Line("fact", fact[0], cells=list(fact)) for fact in facts.items() if fact[1]] + lines


def _mend_tags(page: BeautifulSoup) -> None:
    """What is to be left out becomes a `<del>`, since taking a tag out of a long page is slow."""
    rules = "".join(style.get_text() for style in page.find_all("style"))
    styles = dict(re.findall(r"\.([\w-]{1,40}) ?\{([^{}]*)\}", rules))
    for tag in page.find_all(["span", "pre", "em", "i"]):
        if tag.name == "span":
            classes = (styles.get(name, "") for name in tag.get_attribute_list("class"))
            style = "".join([str(tag.get("style", "")), *classes])
            tag.name = next((name for name, has in _STYLES.items() if has.search(style)), "span")
        # A template's instruction is a paragraph in italics.
        is_alone = tag.parent and tag.parent.name == "p" and len(tag.parent) == 1
        is_aside = is_alone and tag.name in ("em", "i") and not tag.b and not tag.strong
        if tag.name == "pre" or (is_aside and _INSTRUCTION.match(tag.string or "")):
            tag.name = "del"


def _without_comments(lines: list[Line]) -> list[Line]:
    """Google Docs marks each reviewer's comment as [a], [b] and so on, and lists them last."""
    marked = [number for number, line in enumerate(lines) if "[a]" in line.text]
    if len(marked) < 2 or not re.match(r"\[a\]\S", lines[marked[-1]].text):
        return lines
    kept, comments = lines[: marked[-1]], lines[marked[-1] :]
    marks = {found[0] for line in comments if (found := _COMMENT_MARK.match(line.text))}
    for line in kept:
        line.text, line.bold, *line.cells = (
            _COMMENT_MARK.sub(lambda mark: "" if mark[0] in marks else mark[0], text).strip()
            for text in (line.text, line.bold, *line.cells)
        )
    return kept


def _tidied(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        if line.kind in ("text", "item") and (typed := _BULLET.match(line.text)) and not line.bold:
            line.kind, line.text, line.level = "item", line.text[typed.end() :], line.level or 1
        line.text, line.bold = (_ICON.sub("", text).strip() for text in (line.text, line.bold))
        if line.text and not (line.kind == "text" and _NAME_OF_A_BOX.fullmatch(line.text)):
            yield line
