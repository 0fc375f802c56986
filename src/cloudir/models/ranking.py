"""Order a request's answers, most trusted first."""

from statistics import fmean

from cloudir.models.request import Reply
from cloudir.text.rouge_l import rouge_l


def ranked(reply: Reply) -> tuple[str, list[int]]:
    """The method, and the answers' indices from first to last. Ties go to the earlier sample."""
    texts = [answer.text for answer in reply.answers]
    confidences = [answer.confidence for answer in reply.answers]
    if reply.is_ranked or len(texts) == 1:
        return "order", list(range(len(texts)))
    if any(confidence is not None for confidence in confidences):
        method, merits = "logprob", [float("-inf") if c is None else c for c in confidences]
    else:
        method, merits = "agreement", [_agreement(texts, index) for index in range(len(texts))]
    return method, sorted(range(len(texts)), key=lambda index: -merits[index])


def _agreement(texts: list[str], index: int) -> float:
    return fmean(rouge_l(texts[index], other) for other in texts[:index] + texts[index + 1 :])
