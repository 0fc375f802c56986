"""The words of a text, and a piece of one as a sentence."""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"https?://\S+")
_PAGE = r"<?https?://[^\s/]+/[^\s)>]*[^\s)>.,]>?"
_LINK = re.compile(rf" ?\[\d+\]| ?\((?:\S+ ){{0,2}}{_PAGE}\)|(?::| (?:on|at|via))? ?{_PAGE}")
_FILLER = re.compile(r"\d|\w{4,}ly$")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|es|e|s|ments?)$")
# Neither a cause nor an action: grammar, and the vocabulary of incidents as such.
_EMPTY_WORDS = frozenset(
    """
    a about above across after again against all also although an and another any approximately are
    around as at be because been before being below between both but by can cannot could did do does
    due during each either few for from further had has have having he here how however i if in
    including into is it its itself just least less ll many may might more most much multiple no nor
    not now of off on once one only onto or other others our out over own per re roughly s same
    several shortly should since so some still such t than that the their them then there these they
    this those though through throughout to too two under until up upon us ve very via was we well
    were what when where whether which while who whose why will with within without would yet you
    3rd ability able additional affect affected affecting analysis appear appears available back
    backend beginning believe brief broad case cause caused causes causing certain cloud company
    complete completed component components condition confirm confirmed continue continued continues
    continuing contributed current currently customer customers degradation degraded dependencies
    dependency dependent detected determined disruption disruptions downstream earlier elevated end
    engineer engineering engineers environment event events expect expected experience experienced
    experiences experiencing external facing fault feature features fix fixed fixes following found
    full fully functionality general global identified identify impact impacted impacting impacts
    implemented incident incidents increased infrastructure initial internal investigate
    investigating investigation issue issues known large likely limited longer major minor mitigate
    mitigated mitigation mitigations model models monitor monitoring nature new normal normally
    number observed observing occurred ongoing operation operational operations order part partial
    partner party percent percentage performance period platform portion possible potential
    preliminary previous problem problems product products progress provider providers recent
    recently recover recovered recovering recovery region regional regions related remain remaining
    repeat report reported reports request requests resolution resolve resolved restore restored
    result resulted resulting results root scope see seeing seen service services side significant
    site sites situation small solution soon source specific started starting status subset system
    systems team teams technical temporarily temporary third time times today transient underlying
    unexpected unforeseen unknown upstream use used user users using various vendor wider widespread
    work working your
    am pm utc pt pst pdt pacific est edt minute minutes hour hours day days duration
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday
    """.split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def stem(word: str) -> str:
    return _ENDING.sub("", word)


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """Stems, without grammar, numbers, adverbs and what every report says."""
    words = words_of(_ADDRESS.sub("", text))
    kept = (word for word in words if word not in _EMPTY_WORDS and not _FILLER.match(word))
    return frozenset(map(stem, kept))


def as_sentence(text: str) -> str:
    """On one line, with a capital and a full stop, and with no link and no quotation left open."""
    text = " ".join(_LINK.sub("", text).split()).removeprefix("- ").rstrip(" ,;:")
    if not words_of(text):
        return ""
    if re.match(r"[a-z'’-]+[.,]?(?: |$)", text):
        text = text[0].upper() + text[1:]
    text += "" if text[-1] in '.!?"”' else "."
    return text + "”" * (text.count("“") > text.count("”")) + '"' * (text.count('"') % 2)
