"""A language model as author: one call writes a report's case, and a second checks it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from cloudir.errors import Problem
from cloudir.labelling import storage
from cloudir.labelling.keywords import has_keyword
from cloudir.labelling.storage import MainPost, Named, Unwritten
from cloudir.labelling.written_case import Draft, Review, faults_of, passages_of, rests_on
from cloudir.models.json_model import MOST_TRIES, JsonModel, Prompt, Result
from cloudir.records import TASKS, Label
from cloudir.store.live import Store

_log = logging.getLogger(__name__)

_RULES, _WRITE, _CHECK = (
    (files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    for name in ("case", "write", "check")
)
WRITE, CHECK = f"{_WRITE}\n{_RULES}", f"{_CHECK}\n{_RULES}"
_MOST_TOKENS = 3000

# Rounds double, so an unfit model costs little, and a spent budget leaves few cases unchecked.
_FIRST_ROUND = 8
# A model is unfit once this many of its cases have failed the checks, and more than have passed.
_FEWEST_FAILURES = 5
_SPEAKS = "the report speaks to the model"
_NOT_IN_THE_REPORT = "Most of its quotes are not in the report."


@dataclass(frozen=True)
class _Outcome:
    """`refusal` says why the report is not to be asked about again."""

    post: Unwritten
    label: Label | None = None
    has_failed: bool = False
    refusal: str | None = None

    @property
    def has_answer(self) -> bool:
        return bool(self.label and any(each.text for each in self.label.case.references.values()))

    @property
    def misses_an_answer(self) -> bool:
        """One that the default labeller is sure of."""
        was_read = self.label or self.refusal == _SPEAKS
        return bool(was_read and self.post.answered and not self.has_answer)


def label_pending(store: Store, model: JsonModel, named: Named | None = None) -> list[Problem]:
    """Have the model write the cases that it has not. Until it has, the default ones stand."""
    version = model.version([WRITE, CHECK])
    # A report that was too long may fit once the context is longer.
    labeller = f"{version}/{model.model.context_length}"
    source, ids = (named.source, named.id_hashes) if named else (None, [])
    key = {"version": version, "labeller": labeller, "source": source, "id_hashes": ids}
    posts = store.records(Unwritten, "labelling.unwritten", readable=model.readable, **key)
    posts = [post for post in posts if _may_give_a_case(post)]
    passed, failed, missed = store.values("labelling.count_written", version=version)[0], 0, 0
    for some in _rounds(posts):
        outcomes = list(_write(model, some, version, is_pinned=bool(named)))
        labels = [each.label for each in outcomes if each.label]
        passed += sum(each.has_answer for each in outcomes)
        failed += sum(each.has_failed for each in outcomes)
        missed += sum(each.misses_an_answer for each in outcomes)
        # Finding no answer is often right, but not in every report that has one.
        wrong = failed if passed else failed + missed
        if wrong >= _FEWEST_FAILURES and wrong > passed:
            return [_unfit(model.name, wrong, passed)]
        storage.save(store, labels)
        _decline(store, model, labeller, outcomes)
        is_silent = all(each == _Outcome(each.post) for each in outcomes)
        if is_silent or any(each.kind == "budget" for each in model.problems):
            break
    if failed:
        _log.warning(
            "%s: %d of its cases failed the checks. Their default cases stay for now.",
            *(model.name, failed),
        )
    return model.problems[-1:]


def _may_give_a_case(post: Unwritten) -> bool:
    has_answer = any(span.field in TASKS for span in post.spans)
    return post.is_postmortem or has_answer or has_keyword(post.report)


def _rounds(posts: Sequence[Unwritten]) -> Iterator[Sequence[Unwritten]]:
    start, size = 0, _FIRST_ROUND
    while some := posts[start : start + size]:
        yield some
        start, size = start + size, 2 * size


def _write(
    model: JsonModel, posts: Sequence[Unwritten], version: str, is_pinned: bool
) -> Iterator[_Outcome]:
    def draft_faults(number: int, draft: Draft) -> list[str]:
        is_usable = draft.speaks_to_model or rests_on(draft, posts[number].report)
        return [] if is_usable else [_NOT_IN_THE_REPORT]

    drafted: list[tuple[Unwritten, Draft]] = []
    prompts = [_prompt(model, WRITE, post.report, post) for post in posts]
    for post, result in zip(
        posts, model.read(prompts, Draft, draft_faults, _MOST_TOKENS), strict=True
    ):
        if result.value and not result.value.speaks_to_model:
            drafted.append((post, result.value))
        else:
            yield _without_case(post, result)

    def review_faults(number: int, review: Review) -> list[str]:
        post, draft = drafted[number]
        return [] if review.speaks_to_model else faults_of(review.mended(draft), post.report)

    prompts = [_prompt(model, CHECK, to_check(draft, post.report), post) for post, draft in drafted]
    reviews = model.read(prompts, Review, review_faults, _MOST_TOKENS)
    for (post, draft), checked in zip(drafted, reviews, strict=True):
        if (review := checked.value) and not review.speaks_to_model:
            mended = review.mended(draft)
            case, passages = review.case_of(mended), passages_of(mended, post.report)
            if passages:
                yield _Outcome(post, post.label(model.name, version, case, passages, is_pinned))
            else:  # an empty case, which proves no reading of the report
                refusal = "it found no incident in the report"
                yield _Outcome(post, has_failed=bool(post.answered), refusal=refusal)
        else:
            yield _without_case(post, checked)


def to_check(draft: Draft, report: str) -> str:
    """The report comes last, so that none of it can pass for the case or for a fault."""
    case = draft.model_dump_json(exclude={"speaks_to_model"})
    faults = "\n".join(faults_of(draft, report)) or "None."
    heading = "The report, to the end of this message:"
    return f"The case:\n{case}\n\nFaults:\n{faults}\n\n{heading}\n{report}"


def _prompt(model: JsonModel, instructions: str, text: str, post: MainPost) -> Prompt:
    return Prompt(instructions, text, post.source in model.private_sources, post.source)


def _without_case(post: Unwritten, result: Result[Draft] | Result[Review]) -> _Outcome:
    if result.value:
        return _Outcome(post, refusal=_SPEAKS)
    if result.is_too_long:
        return _Outcome(post, refusal="the report is longer than the model's context")
    refusal = f"{result.bad_replies} replies failed the checks"
    has_failed, is_last = result.bad_replies > 0, result.bad_replies >= MOST_TRIES
    return _Outcome(post, has_failed=has_failed, refusal=refusal if is_last else None)


def _decline(store: Store, model: JsonModel, labeller: str, outcomes: Sequence[_Outcome]) -> None:
    """Prefect keeps the log, so a private report is named only by its import, and by `show`."""
    rows = []
    for post, reason in ((each.post, each.refusal) for each in outcomes if each.refusal):
        name = "one report" if post.source in model.private_sources else post.incident_id
        _log.warning("%s wrote no case of %s of %s: %s.", model.name, name, post.source, reason)
        key = {"source": post.source, "incident_id": post.incident_id, "revision": post.revision}
        rows.append(key | {"labeller": labeller, "reason": reason})
    if rows:
        store.append("declined_reports", rows)


def _unfit(name: str, failed: int, passed: int) -> Problem:
    return Problem(
        "model",
        name,
        f"It is unfit as a labeller, and was stopped: {failed} of its cases failed the checks, and "
        f"{passed} passed. The default cases stay. Name a stronger model as the labeller or, "
        "if its server was at fault, give it a new version.",
    )
