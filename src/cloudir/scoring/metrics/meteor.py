"""METEOR: nltk's, on lower-cased words, with WordNet 3.0."""

from cloudir.scoring.metrics import Scorer
from cloudir.settings.scoring import ScoringSettings


def signature(settings: ScoringSettings) -> str:
    return "meteor|case:lower|wordnet:3.0"


def scorer(settings: ScoringSettings) -> Scorer:
    from nltk.tokenize import PunktSentenceTokenizer, word_tokenize
    from nltk.translate.meteor_score import single_meteor_score

    from cloudir.scoring.wordnet import install_wordnet

    install_wordnet()
    splitter = PunktSentenceTokenizer()

    def words(text: str) -> list[str]:
        sentences = splitter.tokenize(text.lower())
        return [word for each in sentences for word in word_tokenize(each, preserve_line=True)]

    return lambda answers, references: [
        100 * single_meteor_score(words(reference), words(answer))
        for answer, reference in zip(answers, references, strict=True)
    ]
