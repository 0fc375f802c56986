"""Generated text in the Latin script, with the stems, synonyms and punctuation that metrics see."""

from hypothesis import strategies as st

_WORDS = (
    "the The a DNS database databases fail failed failure broke error mistake quick fast rolled "
    'back São naïve us-east-1 3.5% 12:30 e.g. can\'t (v2) "quoted" &amp; — . , ! \n'
)
_NOISE = st.text(st.characters(max_codepoint=0x24F), max_size=6)

TEXTS = st.lists(st.sampled_from(_WORDS.split(" ")) | _NOISE, max_size=25).map(" ".join)
