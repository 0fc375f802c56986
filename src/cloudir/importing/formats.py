"""Convert a document, in whichever format, to HTML. Libraries are imported when they are needed."""

import email
import email.policy
import io
import re
import textwrap
import zipfile
from collections.abc import Callable
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

from cloudir.errors import BadInputError
from cloudir.importing.files import as_seen, read_bytes, read_packed, read_text

LONGEST_DOCUMENT = 1_000_000
_LONGEST_MARKUP = 20 * LONGEST_DOCUMENT
_IMAGE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]+")
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)\n\1[ \t]*\n", re.DOTALL)
# What site generators add to Markdown: template tags, MDX imports, directives, anchors, footnotes.
_GENERATOR_MARKUP = re.compile(
    r"<%[^<>]*%>|\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}|\{/\*[^{}]*\*/\}|\{[#:][^{}\n]*\}"
    r"|^(?:import .* from ['\"].*|export const .*|\([\w-]+\)=|\[\^\w+\]:.*)$"
    r"|\[\^\w+\]",
    re.MULTILINE,
)
# Boxes, whose text Markdown would take for code: MkDocs' indented ones, and MyST's fenced ones.
_INDENTED_BOX = re.compile(
    r'(?m)^(?:!!!|\?\?\?\+?) [\w ]+(?:"(.*)")? *\n((?:(?:    |\t).*\n?|\n)*)'
)
_FENCED_BOX = re.compile(r"(?m)^```\{(?!code|mermaid)[a-z]+\}(.*)\n((?:(?!```).*\n)*+)```")
_BOX_LINE = re.compile(r"(?m)^(?::::+ ?(?:\{.*\}|\w*) ?\[?([^]\n]*)\]?|</?aside>)$")
_BARE_TAG = re.compile(r"<([A-Za-z][^<>=]*)(?<!/)>")
_UNCLOSED_TAGS = ("br", "hr", "p", "li")
_WIKI_HEADING = re.compile(r"^==+[^=\n]+==+[ \t]*$", re.MULTILINE)
_RST_DIRECTIVE = re.compile(r"(?m)^( *)\.\. ([\w:-]+?)::(?: (.*))?$(?:\n\1 +:[\w-]+:.*)*")
_NO_PROSE = ("toctree", "literalinclude", "highlight", "mermaid", "graphviz", "uml", "index")
_LONGEST_RST_PARAGRAPH = 20_000
_WORD_STYLES = """p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre
p[style-name='Caption'] => !
p[style-name^='toc'] => !
r[style-name='Placeholder Text'] => !"""
_RST_SETTINGS = {
    "_disable_config": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "file_insertion_enabled": False,  # a document must not bring in another file
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "stylesheet_path": [],
    "line_length_limit": LONGEST_DOCUMENT,  # past it, the whole document is dropped
}


def markdown_html(text: str) -> str:
    """Plain text is read as Markdown too. Front matter becomes a list of `<meta>` tags."""
    facts = ""
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"(?m)^(\w[\w -]{0,40}?) *[:=] *(.+)", front[2])
        facts, text = "".join(_fact(*pair) for pair in pairs), text[front.end() :]
    for box in (_INDENTED_BOX, _FENCED_BOX):
        text = box.sub(lambda found: f"\n{found[1] or ''}\n\n{textwrap.dedent(found[2])}\n", text)
    text = _GENERATOR_MARKUP.sub("", _BOX_LINE.sub(r"\n\1\n", text))
    return facts + with_typed_brackets(_MARKDOWN.render(text))


def _fact(name: str, value: str) -> str:
    content = value.strip().strip("\"'")
    return f'<meta itemprop="{escape(name)}" content="{escape(content)}">'


def with_typed_brackets(html: str) -> str:
    """A tag that has no attribute and is never closed, such as `<pod name>`, is text."""
    real = {*_UNCLOSED_TAGS, *re.findall(r"</([\w.:-]+)>", html.lower())}
    return _BARE_TAG.sub(
        lambda tag: tag[0] if tag[1].lower().split()[0] in real else escape(tag[0]), html
    )


def _text(path: Path, longest: int = LONGEST_DOCUMENT) -> str:
    return within_limit(path, as_seen(read_text(path)), longest)


def within_limit(place: Path | str, text: str, longest: int = LONGEST_DOCUMENT) -> str:
    """The text without its embedded images, which do not count."""
    text = _IMAGE.sub("image", text)
    refuse_if_long(place, len(text), longest)
    return text


def refuse_if_long(path: Path | str, length: int, longest: int = LONGEST_DOCUMENT) -> None:
    if length > longest:
        raise BadInputError(f"{path} is too long for one postmortem. Give each a file of its own.")


def _markdown(path: Path) -> str:
    return markdown_html(_text(path))


def _plain(path: Path) -> str:
    text = _text(path)
    return _mediawiki(path) if _WIKI_HEADING.search(text) else markdown_html(text)


def _html(path: Path) -> str:
    return _text(path, _LONGEST_MARKUP)


def _web_archive(path: Path) -> str:
    """What Confluence and Jira export as .doc is a web page, with or without its images."""
    content = read_bytes(path)
    page = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
    if page is None and re.match(rb"\W*<", content):
        return _html(path)
    if page is None:
        raise unknown_format(path)
    html = bytes(page.get_payload(decode=True)).decode(page.get_content_charset("utf-8"), "replace")
    return within_limit(path, html, _LONGEST_MARKUP)


def unknown_format(path: Path) -> BadInputError:
    way_out = (
        "Unpack it" if path.suffix in (".zip", ".gz") else "Save it as .docx, HTML, text or CSV"
    )
    return BadInputError(f"{path} is in a format that cannot be imported. {way_out}.")


def _restructured_text(path: Path) -> str:
    from docutils.core import publish_parts
    from docutils.parsers.rst.languages.en import directives

    def opened(found: re.Match[str]) -> str:
        """Docutils drops a directive that it does not know, with the text in it."""
        is_kept = found[2] in directives or found[2] in _NO_PROSE
        return found[0] if is_kept else f"\n{found[1]}{found[3] or ''}\n"

    def unmarked(paragraph: str) -> str:
        """In a pasted log, the search for the end of each emphasis would take minutes."""
        is_long = len(paragraph) > _LONGEST_RST_PARAGRAPH
        return re.sub(r"[*`|](?=\S)|_(?!\w)", "", paragraph) if is_long else paragraph

    # Nor does it know Sphinx's roles, such as :ref:`title <target>`.
    text = re.sub(r":[\w:-]{1,30}:`([^`<]+?)(?: <[^`]*>)?`", r"\1", _text(path))
    text = "\n\n".join(map(unmarked, _RST_DIRECTIVE.sub(opened, text).split("\n\n")))
    return str(publish_parts(text, writer="html5", settings_overrides=_RST_SETTINGS)["body"])


def _mediawiki(path: Path) -> str:
    import mwparserfromhell
    from mwparserfromhell.nodes import Heading, Tag, Template, Wikilink
    from mwparserfromhell.wikicode import Wikicode

    def html_of(node: object) -> str:
        match node:
            case Heading():
                return f"<h{node.level}>{escape(node.title.strip_code())}</h{node.level}>"
            case Template():  # an infobox's facts, or a box around a text
                texts = {each.name.strip(): each.value.strip_code() for each in node.params}
                boxed = texts.get("1") or texts.get("text") or ""
                facts = "".join(_fact(*each) for each in texts.items() if each[1] != boxed)
                return facts + (escape(boxed) if len(boxed.split()) > 4 else "")
            case Wikilink() if re.match(r"(?i)(file|image|category):", str(node.title)):
                return ""
            case Tag() if node.self_closing:
                return "<br>- " if node.wiki_markup in ("*", "#") else "<br>"
            case Tag() if str(node.tag).isalpha():
                inner = "".join(map(html_of, node.contents.nodes))
                name = "pre" if node.tag in ("source", "syntaxhighlight", "ref") else node.tag
                return f"<{name}>{inner}</{name}>"
        text = Wikicode([node]).strip_code(collapse=False)
        return escape(text).replace("\n\n", "<p>").replace("\n", "<br>")

    text = re.sub(r"(?m)^ +\S.*|__[A-Z]+__", "", _text(path).replace("\n |", "\n|"))  # preformatted
    return "".join(map(html_of, mwparserfromhell.parse(text).nodes))


def _word(path: Path) -> str:
    import mammoth

    opened = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(read_packed(path))) as old, zipfile.ZipFile(opened, "w") as new:
        parts = [part for part in old.infolist() if part.filename.endswith((".xml", ".rels"))]
        refuse_if_long(path, sum(part.file_size for part in parts), _LONGEST_MARKUP)
        for part in parts:
            xml = old.read(part)
            is_text = part.filename.startswith("word/document")
            new.writestr(part.filename, _with_boxes_opened(path, xml) if is_text else xml)
    converted = mammoth.convert_to_html(opened, style_map=_WORD_STYLES, convert_image=lambda _: [])
    return str(converted.value)


def _with_boxes_opened(path: Path, xml: bytes) -> bytes:
    """Mammoth reads a text box only in its old form, which is a `pict`."""
    from lxml import etree

    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    refuse_if_long(path, sum(len(each.text or "") for each in root.iter("{*}t")))
    for shape in list(root.iter("{*}AlternateContent", "{*}drawing")):
        if boxes := [box for form in shape[:1] for box in form.iter("{*}txbxContent")]:
            shape.tag, shape[:] = boxes[0].tag.replace("txbxContent", "pict"), boxes
    return bytes(etree.tostring(root))


def _pdf(path: Path) -> str:
    from cloudir.importing.pdf import pdf_html

    return pdf_html(path)


_CONVERTERS: dict[str, Callable[[Path], str]] = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"), _markdown),
    **dict.fromkeys((".html", ".htm"), _html),
    **dict.fromkeys((".rst", ".rest"), _restructured_text),
    **dict.fromkeys((".wiki", ".mediawiki"), _mediawiki),
    **dict.fromkeys((".txt", ".text"), _plain),
    **dict.fromkeys((".doc", ".mht", ".mhtml"), _web_archive),
    ".docx": _word,
    ".pdf": _pdf,
}
DOCUMENT_SUFFIXES = tuple(_CONVERTERS)


def stem_and_suffix(path: Path) -> tuple[str, str]:
    """`a.html.md.erb` is `a` and `.md`. `Release 1.2 broke` has no suffix."""
    name = re.sub(r"(?i)(?:\.html)?(\.\w+)\.erb$", r"\1", path.name)
    named = re.fullmatch(r"(.+)(\.[A-Za-z]\w{0,8})", name)
    return (named[1], named[2].lower()) if named else (name, "")


def document_html(path: Path) -> str:
    """A file with no known suffix is read as plain text."""
    try:
        return _CONVERTERS.get(stem_and_suffix(path)[1], _plain)(path)
    except BadInputError:
        raise
    except Exception:  # each library fails in ways of its own, and one file must not stop a folder
        raise BadInputError(
            f"{path} is damaged, has a password, or is not what its suffix says. Save it again."
        ) from None
