"""A PDF's text as HTML. A PDF has no structure, so larger type marks a heading."""

import io
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from pathlib import Path
from statistics import mode

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTContainer, LTItem, LTPage
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFObjRef, PDFStream

from cloudir.errors import BadInputError
from cloudir.importing.files import read_bytes

MOST_PAGES, _MOST_UNPACKED = 200, 50_000_000
_LARGER = 1.1
_MARGIN = 0.08  # of a page's height
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_ICONS = re.compile(r"^[\ue000-\uf8ff]+ *")  # a bullet, or a list's number, in a font's own code
# What a browser prints at a page's edge: the time, the address, or the page's number.
_PRINTED = re.compile(
    r"[\d/.-]{6,10},? \d\d?:\d\d(?::\d\d)?(?:\s[AP]M)?|(?:https?|file)://\S+(?: \d+/\d+)?"
    r"|(?:Page )?\d+ ?(?:/|of) ?\d+"
)
logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every odd font


@dataclass(frozen=True)
class _Line:
    text: str
    size: float
    font: str
    height: float
    is_in_margin: bool


def pdf_html(path: Path) -> str:
    lines = _without_running_lines([list(_lines(page)) for page in _pages(path)])
    if not lines:
        raise BadInputError(f"{path} has no text; it may be a scan. Run OCR on it, or type it up.")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    [(body, _)] = sizes.most_common(1)
    larger = sorted((size for size in sizes if size > _LARGER * body), reverse=True)
    html = []
    for line in _joined(lines, larger):
        text = escape(line.text)
        if line.size in larger:
            tag = f"h{min(larger.index(line.size) + 1, 6)}"
            html.append(f"<{tag}>{text}</{tag}>")
        else:
            html.append(f"<b>{text}</b><br>" if "bold" in line.font.lower() else f"{text}<br>")
    return "".join(html)


def _pages(path: Path) -> Iterator[LTPage]:
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    try:
        document = PDFDocument(PDFParser(io.BytesIO(read_bytes(path))))
    except PDFEncryptionError:
        raise BadInputError(f"{path} is locked. Save a copy that has no password.") from None
    _refuse_if_dense(path, document)
    pages = list(islice(PDFPage.create_pages(document), MOST_PAGES + 1))
    if len(pages) > MOST_PAGES:
        raise BadInputError(f"{path} has more than {MOST_PAGES} pages. Split it.")
    for page in pages:
        PDFPageInterpreter(resources, device).process_page(page)
        yield device.get_result()


def _refuse_if_dense(path: Path, document: PDFDocument) -> None:
    """Images do not count, as they are never unpacked."""
    left = _MOST_UNPACKED
    for number in {number for table in document.xrefs for number in table.get_objids()}:
        stream = PDFObjRef(document, number).resolve()
        if isinstance(stream, PDFStream) and "Width" not in stream and (raw := stream.rawdata):
            if stream.decipher:
                raw = stream.decipher(number, stream.genno or 0, raw, stream.attrs)
            with suppress(zlib.error):
                raw = zlib.decompressobj().decompress(raw, left + 1)
            if (left := left - len(raw)) < 0:
                most = _MOST_UNPACKED // 10**6
                raise BadInputError(f"{path} holds over {most} MB of text and drawings. Split it.")


def _lines(page: LTPage) -> Iterator[_Line]:
    """In the order of writing, which keeps columns apart better than a guess from positions."""
    characters = list(_characters(page))
    for line in page.group_objects(LAParams(), characters) if characters else ():
        if text := _ICONS.sub("• ", line.get_text().translate(_LIGATURES), count=1).strip():
            own = [each for each in line if isinstance(each, LTChar)]
            size, font = mode(round(each.size, 1) for each in own), own[-1].fontname
            is_inside = _MARGIN < line.y0 / (page.height or 1) < 1 - _MARGIN
            yield _Line(text, size, str(font), line.y0, not is_inside)


def _characters(item: LTItem) -> Iterator[LTChar]:
    if isinstance(item, LTChar):
        yield item
    elif isinstance(item, LTContainer):
        for child in item:
            yield from _characters(child)


def _without_running_lines(pages: list[list[_Line]]) -> list[_Line]:
    """Leave out headers and footers: a browser's, and those in the same place on several pages."""

    def place(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.height)

    repeats = Counter(each for page in pages for each in set(map(place, page)))
    lines = [line for page in pages for line in page]
    printed = {place(line)[1] for line in lines if _PRINTED.fullmatch(line.text)}
    return [
        line
        for line in lines
        if not line.is_in_margin or (repeats[place(line)] == 1 and place(line)[1] not in printed)
    ]


def _joined(lines: list[_Line], heading_sizes: list[float]) -> Iterator[_Line]:
    """Join the cells of a row, and the parts of a wrapped heading or web address."""
    last = lines[0]
    for line in lines[1:]:
        drop = abs(last.height - line.height) / (line.size or 1)
        is_heading = line.size == last.size and line.size in heading_sizes
        is_address = re.search(r"https?://\S*$", last.text) and re.match(r"\S*/|\S+$", line.text)
        if drop < 0.5 or (drop < 1.6 and (is_heading or (is_address and line.size == last.size))):
            last = replace(line, text=f"{last.text}{'' if is_address else ' '}{line.text}")
        else:
            yield last
            last = line
    yield last
