"""Tidy a piece of a report so that it reads as a sentence of its own."""

import re

from cloudir.labelling.words import either, phrases, words_of

_ADDRESS = r"<?https?://[^\s/]+/[^\s)>]*[^\s)>.,]>?"
_LEAD_IN = r"(?::| (?:seen |found )?(?:on|at|via|from|see))?"
_CLUTTER = re.compile(
    rf" ?\[\d+\]| ?\((?:\S+ ){{0,2}}{_ADDRESS}\)|{_LEAD_IN} ?{_ADDRESS}|^[-*•] "
    r"|(?<=\.) (?:## .*|[*.]$)|\\[rn]| (?=[.,](?: |$))|(?<=: )_(?=[A-Z])"
)
# Five or more names in a row, of which the first three are kept.
_NAME = r"(?!and |or )[A-Za-z][\w/-]*(?: (?:for |and )?[A-Z\d][\w/-]*| ?\([^()]{1,120}\)){0,5}"
_LONG_LIST = re.compile(
    rf"((?:, {_NAME}){{2}})(?:, ?(?:[A-Z][\w /-]{{1,50}}(?=, (?:and )?[A-Z])|{_NAME})){{2,}}"
    rf",?(?: (?:and/or|and|or|&) (?:other \w+(?= services)|{_NAME})| \w+-[\w-]+)?"
    r"(?=( (?:users|customers|regions|services))?)"
)
_PREFACE = re.compile(
    either(r"""
        (as a result( of (this|the)( \w+)?)?|consequently|however|therefore|furthermore),?
        (we understand|it is (important|worth) (to note|noting)) that
        (but|and|meanwhile|most notably|at this (time|point)|in the meantime),?
        (please note|note|to clarify|in particular|specifically|unfortunately|importantly)(,| that)
        ~4 (scope|update|impact to end users|actions (being )?taken|correction)(:| -)
    """)
    + " ",
    re.IGNORECASE,
)
_RESPONSE = either(r"""
    investigat(e|ing), looking into, aware( of)?, identified, confirm(ed)?, receiv(ed|ing), noticed
    determined, detected, discovered, found
    (work|working) (on|to) (resolv|mitigat|fix)\w*(?= (an?|the) (issue|problem))
""")
# "We are aware of and investigating reports of", up to the symptom.
_STATUS = re.compile(
    rf"(?:Our \w+|The team|[A-Z]\w+)(?:['’]\w+| (?:team|[Ee]ngineer\w*|is|are|has|have|can"
    rf"|still|also|continu\w+|to|and|\w+ly|been|{_RESPONSE}),?)* {_RESPONSE}"
    r"(?: (?:\w+ )?reports? (?:of|around|about|on|regarding))?"
    r"((?: reports| an? (?:\w+ )?(?:issue|problem))? (?:where(?:by)?|in which)"
    r"|(?: reports)? that)? "
)
_STILL = re.compile(
    r"(?<=\b(?:is|re)) (?:still|continuing to be|once again)\b"
    r"| continue to(?= see| observe)| in turn\b"
)
_ADDRESSED = re.compile(r"(?i)you (?:were|have been) identified as a customer( using [^,.]+?)? who")
_VERB = phrases(r"""
    is, are, was, were, ha(s|ve|d), may, might, can(not)?, could, will, would, should, d(id|o|oes)
    saw, sees?, took, went, beg[au]n, became, lost, ran, led, got, \w+['’](t|re|ve), fails?
    returns?
    (affect|impact|include|appear|seem|remain|occur|cause|prevent|continue|experience|receive)s?
    (?<=\w )(?<! and )(?<! the )(?<! of )\w+ed
""")
_NEWS_OF_RESPONSE = phrases(r"""
    investigat\w+, mitigat\w+, (the|a|likely) (cause|source) of, root cause
    continu\w+ to (address|work), monitoring (an|the), we believe, we(['’]ve| have) identified
    we will, we['’]ll, apolog\w+, (working|we work) (on|to|with), ETA, thanks?
    as (we|described|mentioned|noted), (this|that) (router|device|change|component|node|cluster)
    collaborating, ^that, until then, not limited(?= ?\.), incident report
    improvements?, we are seeing the (issue|problem)\.
    (been|was|is|now) (\w+ )?(resolved|fixed), recover(ed|y|ing)(?<!Site Recovery), please, below
    workaround, (our|the) (\w+ )?team, engineers, a fix, as follows, the following(?! (err|mess))
""")
_FINDING = re.compile(
    r"(?:(?:from|upon|after|on|based on) (?:\w+ ){0,3}(?:analysis|investigation|review),? )?"
    r"(?:(?:we|our \w+|\w* ?engineers|\w* ?(?:investigation|analysis)) (?:have |has )?"
    r"(?:determined|identified|found|discovered|confirmed|indicates|showed|revealed) that )?",
    re.IGNORECASE,
)
_MOMENT = (
    r"(?:on|at|by|between|from|starting|beginning|around|approximately|about|and|to|of|the|@|UTC|GMT"
    r"|[PECM][SD]?T|US/Pacific|[ap]m|\d[\d:/-]*(?:st|nd|rd|th)?|[a-z]{3,6}day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)"
)
_WHEN = re.compile(
    rf"(?=(?:on|at|by|between|from|starting|beginning|around)\b|\d)(?:{_MOMENT},? )*"
    r"(?:UTC|GMT|[PECM][SD]?T|US/Pacific|20\d\d|\d+:\d\d(?! [ap]m))(?: time)?(?:,| [-–—]|:)? ",
    re.IGNORECASE,
)
# A list of names, a list's entry with no subject, a cut bracket, or a template not filled in.
_NO_SENTENCE = re.compile(
    r"^(?:(?:[A-Z][\w/()-]*|and|others?)[,. ]+)+$|^(?:Experienced|Were(?! \w+ly)|Was|Observed|Saw) "
    r"|\([^)]*$| got\.$|\{[A-Z]+ |<[A-Z]+/[A-Z]+>"
)
_FEWEST_WORDS = 4


def plain(text: str) -> str:
    """On one line, without links and footnote marks."""
    return " ".join(_CLUTTER.sub("", text).split())


def without_long_lists(text: str) -> str:
    return _LONG_LIST.sub(lambda found: f"{found[1]} and other{'' if found[2] else 's'}", text)


def as_sentence(text: str) -> str:
    """Plain, with a capital, a full stop, and no quotation left open."""
    text = plain(text).rstrip(" ,;:")
    if not words_of(text):
        return ""
    if re.match(r"[a-z'’]+[.,]?(?: |$)", text):
        text = text[0].upper() + text[1:]
    text += "" if text[-1] in '.!?"”' else "."
    return text + "”" * (text.count("“") > text.count("”")) + '"' * (text.count('"') % 2)


def without_opening(answer: str) -> str:
    """A cause or a fix without a leading time, and without "We determined that"."""
    for opening in (_PREFACE, _WHEN, _FINDING):
        if (match := opening.match(answer)) and answer[match.end() :][:1] not in "(":
            answer = answer[match.end() :]
    return as_sentence(answer)


def as_statement(symptom: str) -> str:
    """A symptom without the status phrase around it. A lead-in to a list gives nothing."""
    if symptom.endswith(":"):
        return ""
    while preface := _PREFACE.match(symptom):
        symptom = symptom[preface.end() :]
    symptom = _ADDRESSED.sub(r"customers\1", symptom)
    return as_sentence(without_long_lists(_STILL.sub("", without_status(symptom))))


def without_status(text: str) -> str:
    """Of "We are investigating slow pushes", "We are seeing slow pushes"."""
    status = _STATUS.match(text)
    return ("" if status[1] else "We are seeing ") + text[status.end() :] if status else text


def is_statement(sentence: str, *, has_verb: bool = False) -> bool:
    """Whether it is a whole sentence that does not speak of the response."""
    is_whole = len(sentence.split()) >= _FEWEST_WORDS and (has_verb or bool(_VERB.search(sentence)))
    return is_whole and not (_NO_SENTENCE.search(sentence) or speaks_of_response(sentence))


def speaks_of_response(text: str) -> bool:
    return bool(_NEWS_OF_RESPONSE.search(re.sub('["“].*?["”]', "", text)))
