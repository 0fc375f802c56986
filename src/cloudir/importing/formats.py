"""Convert a document, in whichever format, to HTML. Libraries are imported when they are needed."""

import io
import re
from collections.abc import Callable
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

from cloudir.errors import BadInputError
from cloudir.importing.files import read_packed, read_text

LONGEST_DOCUMENT = 1_000_000
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)\n\1[ \t]*\n", re.DOTALL)
# What site generators add to Markdown: template tags, MDX imports, directives, anchors, footnotes.
_GENERATOR_MARKUP = re.compile(
    r"<%[^<>]*%>|\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}|\{/\*[^{}]*\*/\}|\{[#:][^{}\n]*\}"
    r"|^(?:import .* from ['\"].*|export const .*|:::.*|!!! .*|\([\w-]+\)=|\[\^\w+\]:.*)$"
    r"|\[\^\w+\]",
    re.MULTILINE,
)
_BARE_TAG = re.compile(r"<([A-Za-z][^<>=]*)(?<!/)>")
_UNCLOSED_TAGS = ("br", "hr", "p", "li")
_WIKI_HEADING = re.compile(r"^==+[^=\n]+==+[ \t]*$", re.MULTILINE)
_RST_SETTINGS = {
    "_disable_config": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "file_insertion_enabled": False,  # a document must not bring in another file
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "stylesheet_path": [],
}


def markdown_html(text: str) -> str:
    """Plain text is read as Markdown too. Front matter becomes a list of `<meta>` tags."""
    facts = ""
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"(?m)^(\w[\w -]{0,40}?) *[:=] *(.+)", front[2])
        facts, text = "".join(_fact(*pair) for pair in pairs), text[front.end() :]
    return facts + _with_typed_brackets(_MARKDOWN.render(_GENERATOR_MARKUP.sub("", text)))


def jira_markdown(text: str) -> str:
    """The headings, lists, code, links and images of a Jira description, as Markdown."""
    for markup, markdown in (
        (r"\{(?:code|noformat)(?::[^{}]*)?\}", "\n```\n"),
        (r"^#+ ", "- "),
        (r"^h([1-6])\. ", lambda heading: f"{'#' * int(heading[1])} "),
        (r"\[([^\[\]|]+)\|[^\[\]]+\]|\{\{([^{}]+)\}\}", r"\1\2"),
        (r"![^!\n]+\.\w{3,4}(?:\|[^!\n]*)?!|\{(?:color|panel|quote)[^{}]*\}|\[~[^\[\]]+\]", ""),
    ):
        text = re.sub(markup, markdown, text, flags=re.MULTILINE)
    return text


def _fact(name: str, value: str) -> str:
    content = value.strip().strip("\"'")
    return f'<meta itemprop="{escape(name)}" content="{escape(content)}">'


def _with_typed_brackets(html: str) -> str:
    """A tag that has no attribute and is never closed, such as `<pod name>`, is text."""
    real = {*_UNCLOSED_TAGS, *re.findall(r"</([\w.]+)>", html.lower())}
    return _BARE_TAG.sub(
        lambda tag: tag[0] if tag[1].lower().split()[0] in real else escape(tag[0]), html
    )


def _text(path: Path, longest: int = LONGEST_DOCUMENT) -> str:
    text = read_text(path)
    refuse_if_long(path, len(text), longest)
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
    return _text(path, 10 * LONGEST_DOCUMENT)


def _restructured_text(path: Path) -> str:
    from docutils.core import publish_parts

    # Docutils does not know Sphinx's roles, such as :ref:`title <target>`.
    text = re.sub(r":[\w:-]{1,30}:`([^`<]+?)(?: <[^`]*>)?`", r"\1", _text(path))
    return str(publish_parts(text, writer="html5", settings_overrides=_RST_SETTINGS)["body"])


def _mediawiki(path: Path) -> str:
    import mwparserfromhell
    from mwparserfromhell.nodes import Heading, Tag, Template, Wikilink

    def html_of(node: object) -> str:
        match node:
            case Heading():
                return f"<h{node.level}>{escape(node.title.strip_code())}</h{node.level}>"
            case Template():  # an infobox
                named = (each for each in node.params if each.showkey)
                return "".join(_fact(each.name.strip(), each.value.strip_code()) for each in named)
            case Wikilink() if re.match(r"(?i)(file|image|category):", str(node.title)):
                return ""
            case Tag() if node.self_closing:
                return "<br>- " if node.wiki_markup in ("*", "#") else "<br>"
            case Tag() if str(node.tag).isalpha():
                inner = "".join(map(html_of, node.contents.nodes))
                name = "pre" if node.tag in ("source", "syntaxhighlight", "ref") else node.tag
                return f"<{name}>{inner}</{name}>"
        text = mwparserfromhell.parse(node).strip_code(collapse=False)
        return escape(text).replace("\n\n", "<p>").replace("\n", "<br>")

    text = re.sub(r"(?m)^ +\S.*|__[A-Z]+__", "", _text(path).replace("\n |", "\n|"))  # preformatted
    return "".join(map(html_of, mwparserfromhell.parse(text).nodes))


def _word(path: Path) -> str:
    import mammoth

    converted = mammoth.convert_to_html(
        io.BytesIO(read_packed(path)),
        style_map="p[style-name='Title'] => h1:fresh\np[style-name='Source Code'] => pre",
        convert_image=lambda image: [],
    )
    return str(converted.value)


def _pdf(path: Path) -> str:
    from cloudir.importing.pdf import pdf_html

    return pdf_html(path)


_CONVERTERS: dict[str, Callable[[Path], str]] = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"), _markdown),
    **dict.fromkeys((".html", ".htm"), _html),
    **dict.fromkeys((".rst", ".rest"), _restructured_text),
    **dict.fromkeys((".wiki", ".mediawiki"), _mediawiki),
    **dict.fromkeys((".txt", ".text"), _plain),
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
