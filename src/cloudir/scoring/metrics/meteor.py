"""METEOR: nltk's, on lower-cased words, with WordNet 3.0."""

from functools import lru_cache
from types import SimpleNamespace

from cloudir.scoring.metrics import Scorer
from cloudir.settings.evaluation import ScoringSettings

_WORDS_REMEMBERED = 50_000
_TEXTS_REMEMBERED = 4096


def signature(settings: ScoringSettings) -> str:
    return "meteor|case:lower|wordnet:3.0"


def scorer(settings: ScoringSettings) -> Scorer:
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

    def meteor(answer: str, reference: str) -> float:
        score = single_meteor_score(
            words(reference), words(answer), stemmer=stemmer, wordnet=synonyms
        )
        return 100 * float(score)

    return lambda answers, references: map(meteor, answers, references)
