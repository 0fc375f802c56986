"""METEOR: nltk's, on lower-cased words, with WordNet 3.0."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import SimpleNamespace

from cloudir.scoring.scorer import PAPER_FAMILY, Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings

_WORDS_REMEMBERED = 50_000
_TEXTS_REMEMBERED = 4096

DECLARATION = Declaration(
    "METEOR",
    "counts words and synonyms shared with the vendor's answer, not correctness",
    family=PAPER_FAMILY,
)


def scorer(settings: ScoringSettings) -> Scorer:
    return Scorer("meteor", "meteor|case:lower|wordnet:3.0", _score)


def _score(pairs: Sequence[Pair]) -> Iterator[Score]:
    from nltk.corpus import wordnet
    from nltk.stem import PorterStemmer
    from nltk.tokenize import PunktSentenceTokenizer, word_tokenize
    from nltk.translate.meteor_score import single_meteor_score

    from cloudir.scoring.wordnet import install_wordnet

    install_wordnet()
    splitter = PunktSentenceTokenizer()  # untrained, because the trained one is a download
    stemmer = SimpleNamespace(stem=lru_cache(_WORDS_REMEMBERED)(PorterStemmer().stem))
    synonyms = SimpleNamespace(synsets=lru_cache(_WORDS_REMEMBERED)(wordnet.synsets))

    @lru_cache(_TEXTS_REMEMBERED)
    def words(text: str) -> list[str]:
        sentences = splitter.tokenize(text.lower())
        return [word for each in sentences for word in word_tokenize(each, preserve_line=True)]

    for pair in pairs:
        texts = words(pair.reference), words(pair.answer)
        yield bounded(100 * single_meteor_score(*texts, stemmer=stemmer, wordnet=synonyms))
