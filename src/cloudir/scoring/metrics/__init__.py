"""The metrics. Each module here is one: it has a `DECLARATION`, and a function `scorer`."""

from importlib import import_module
from pkgutil import iter_modules

from cloudir.scoring.scorer import JUDGE, Declaration, Scorer
from cloudir.settings.evaluation import ScoringSettings

PAPER_METRICS = ("bleu4", "rouge_l", "meteor", "bertscore")
# Those that every evaluation scores by. A judge costs money, and runs only when asked.
METRICS = tuple(dict.fromkeys([*PAPER_METRICS, *(each.name for each in iter_modules(__path__))]))
DECLARED: dict[str, Declaration] = {
    **{name: import_module(f"{__name__}.{name}").DECLARATION for name in METRICS},
    JUDGE: Declaration(
        "Judge",
        "is the grade that another language model, the judge, gives the answer",
        scale="A correct answer gets 100, a correct but imprecise one 50, and any other 0.",
        least_correct=50,
        command="cloudir judge MODEL",
    ),
}


def metric(name: str, settings: ScoringSettings) -> Scorer:
    scorer: Scorer = import_module(f"{__name__}.{name}").scorer(settings)
    return scorer


def family_of(name: str) -> str:
    return DECLARED[name].family or name


def ranking_order(rank_by: str) -> list[str]:
    """A board ranks by the first of these that has scored anything. ROUGE-L needs no download."""
    return list(dict.fromkeys([rank_by, ScoringSettings().rank_by, "rouge_l"]))


def in_order_shown(first: str) -> list[str]:
    return list(dict.fromkeys([first, ScoringSettings().rank_by, *DECLARED]))


def grading_metric(rank_by: str) -> tuple[str, float]:
    """The metric to set against a judge's verdicts, and where its "correct" begins."""
    return next(
        (name, least)
        for name in ranking_order(rank_by)
        if name != JUDGE and (least := DECLARED[name].least_correct) is not None
    )
