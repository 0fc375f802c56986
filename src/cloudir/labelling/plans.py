"""Part what will be done from what was."""

from cloudir.labelling.causes import Evidence
from cloudir.labelling.cues.causes import BECAUSE
from cloudir.labelling.cues.fixes import (
    DONE_SINCE,
    ENDED,
    ENDED_BY,
    FUTURE,
    ONGOING,
    PLANS,
    WE_UNDID,
)
from cloudir.labelling.cues.symptoms import RECOVERY
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.outline import Sentence
from cloudir.labelling.reading import Reading


def set_plans_aside(reading: Reading, sentences: list[Sentence]) -> list[Sentence]:
    """Move what is planned to `prevention`, and return the rest."""
    history: list[Sentence] = []
    is_mended = has_recovered = is_over = False
    for sentence in sentences:
        text = sentence.text
        cues = [FUTURE, PLANS, ONGOING] if reading.is_write_up else [FUTURE]
        starts = [plan.start() for cue in cues if (plan := cue.search(text))]
        is_follow_up = is_mended and sentence.section != "mitigation" and DONE_SINCE.match(text)
        if sentence.section == "impact" or not (starts or is_follow_up or is_over):
            is_history = True
        else:
            # "We reverted it, and will add a test" is still the remedy.
            opening = text[: min(starts, default=len(text))]
            is_afterthought = is_mended or (DONE_SINCE.match(text) and FUTURE.search(text))
            least = Evidence.STATED if is_afterthought else Evidence.IMPLIED
            tells_past = evidence_of_fix(opening) >= least or BECAUSE.search(opening)
            tells_past = tells_past or (ENDED_BY.search(text) and ENDED.search(opening))
            is_announced = sentence.section == "mitigation" and not is_mended
            is_undoing = is_announced and WE_UNDID.search(text)
            is_history = bool(tells_past or is_undoing) and not (is_over and sentence.is_bullet)
        if not is_history:
            reading.fields["prevention"].append(sentence)
            # Once a write-up has reported the recovery and begun on plans, the rest is plans.
            is_over |= (
                has_recovered and sentence.section != "mitigation" and bool(FUTURE.search(text))
            )
            continue
        if reading.is_write_up and history:
            is_mended |= evidence_of_fix(text) >= Evidence.IMPLIED and not BECAUSE.search(text)
            has_recovered |= is_mended or bool(RECOVERY.search(text))
        history.append(sentence)
    return history
