import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from cloudir import core
from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption, options_of, takes_filter
from cloudir.cli.output import Format, complain, note, reported, show_rows
from cloudir.errors import BadInputError, Problem, raise_if_failed
from cloudir.evaluation.endpoint import as_entry, check_endpoint, endpoint, name_on_boards
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.selection import why_nothing_is_chosen
from cloudir.records import ALL, LIVE, Mode
from cloudir.scoring.scorer import JUDGE
from cloudir.settings import Settings, load_settings
from cloudir.settings.models import MOST_ANSWERS
from cloudir.settings.section import heading
from cloudir.store.holding import close_all
from cloudir.store.live import Store
from cloudir.store.session import Session


@app.command(rich_help_panel=RUN)
@takes_filter
def evaluate(
    chosen: ItemFilter,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Only this model and the baselines; may be repeated."),
    ] = None,
    base_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Ask this OpenAI-compatible server for the --model."),
    ] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="VAR", help="The variable that holds that server's key.")
    ] = None,
    answers: Annotated[
        int | None, typer.Option(min=1, max=MOST_ANSWERS, help="Answers an item, in place of ten.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Have this model judge the answers, and rank by that."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print requests, tokens and dollars; send nothing.")
    ] = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="Stay until the batches have ended; up to a day.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Ask the models what they have not yet answered, and score the answers."""
    from cloudir.scoring.judge import judge_of_run

    settings, typed = load_settings(), chosen
    judge = judge_of_run(settings, judge)
    if base_url is not None:
        settings, models = _with_endpoint(settings, base_url, models, api_key_env, chosen.mode)
    elif api_key_env:
        raise BadInputError("--api-key-env goes with --base-url. An entry names its own key.")
    entries = {n: m for n, m in settings.chosen_models(models).items() if m.backend != "baseline"}
    if answers:
        own = {name: each.model_copy(update={"answers": answers}) for name, each in entries.items()}
        settings = settings.with_models(own)
    with ExitStack() as scratch:
        if dry_run and not Store(settings.home).live_path.exists():  # it must not make one
            folder = Path(scratch.enter_context(TemporaryDirectory()))
            scratch.callback(close_all)
            settings = settings.model_copy(update={"home": folder})
        with Store(settings.home).transaction() as session:
            chosen = chosen.or_release(session)
            chosen = _public(session, chosen) if base_url else chosen
        if reason := why_nothing_is_chosen(settings, chosen):
            note(reason)
            if form == "json":
                show_rows([], form)
        elif dry_run:
            _show_costs(settings, models, judge, chosen, form)
    if not (reason or dry_run):
        named = list(entries) if models else []
        shown = settings.with_scoring(judge=judge, rank_by=JUDGE) if judge else settings
        run = _Run(shown, chosen, named, form, is_endpoint=bool(base_url))
        from cloudir.deployments.launch import launch
        from cloudir.flows.evaluate import evaluation_with

        flow = evaluation_with(settings, run.announce)
        with reported(problems := launch(settings, flow, chosen, models, judge, wait)):
            run.conclude(problems, f"cloudir report report.html{options_of(typed.boards)}")


@dataclass
class _Run:
    """What is printed of a run. `named` are the models that were named, without the baselines."""

    settings: Settings
    chosen: ItemFilter
    named: list[str]
    form: Format
    is_endpoint: bool
    has_ended: bool = False
    printed: set[str] = field(default_factory=set)

    def announce(self, problems: list[Problem]) -> None:
        if not self._show_own_scores(is_final=False) and self.is_endpoint:
            self.has_ended = any(problem.failed for problem in problems)
            raise_if_failed(problems)  # a wrong key or name is told before any download

    def conclude(self, problems: list[Problem], next_command: str) -> None:
        if self.is_endpoint and any(problem.subject in self.named for problem in problems):
            entry = as_entry(self.named[0], self.settings.models[self.named[0]])
            note(f"To give it settings, put this in cloudir.toml. It keeps its answers.\n{entry}")
        if self.has_ended:
            return
        show_leaderboard(self.settings, self.form, self.chosen)
        if self.named and self._show_own_scores(is_final=True):
            note(f"Next, read each answer: {next_command}")

    def _show_own_scores(self, is_final: bool) -> bool:
        from cloudir.cli.own_scores import own_scores

        lines = own_scores(self.settings, self.chosen, self.named, is_final)
        for line in (line for line in lines if line not in self.printed):
            print(line, file=sys.stdout if self.form == "table" else sys.stderr, flush=True)
        self.printed.update(lines)
        return bool(lines)


def _with_endpoint(
    settings: Settings, url: str, names: list[str] | None, key_env: str | None, mode: Mode | None
) -> tuple[Settings, list[str]]:
    if not names or len(names) > 1:
        raise BadInputError("--base-url needs one --model: the name that the server has for it.")
    model = endpoint(url, names[0], key_env, mode)
    check_endpoint(model)
    if (name := name_on_boards(settings, model)) != model.model:
        note(f"On the boards, {model.model} at this address is named {name}.")
    return settings.with_models({name: model}), [name]


def _public(session: Session, chosen: ItemFilter) -> ItemFilter:
    private = {row["source"] for row in session.rows("answers.sources") if row["private"]}
    is_live = chosen.release == LIVE
    if is_live and (private & {*chosen.sources} or not ItemFilter(sources=(ALL,)).choose(session)):
        raise BadInputError(
            "A server that --base-url names reads no private source. Give the model an entry in "
            f"the settings, and name that in allow_models; or add --release {core.NAME}."
        )
    return replace(chosen, sources=chosen.sources or (ALL,))


def _show_costs(
    settings: Settings,
    models: list[str] | None,
    judge: str | None,
    chosen: ItemFilter,
    form: Format,
) -> None:
    from cloudir.evaluation.cost_estimate import estimate_costs
    from cloudir.models.prices import assumption
    from cloudir.scoring.judge_costs import estimate_judging

    estimates = estimate_costs(settings, settings.chosen_models(models), chosen)
    if judge:
        estimates.append(estimate_judging(settings, judge, chosen, models))
        note(f"The last row is for the verdicts of {judge}.")
    show_rows([asdict(each) for each in estimates], form)
    total, budget = sum(each.dollars or 0 for each in estimates), settings.evaluation.budget
    last = "last items of the draw" if chosen.sample else "oldest items"
    rest = f", so the {last} would wait for later runs" if total > budget else ""
    note(f"Nothing was sent. This comes to about ${total:.2f}; the budget is ${budget:g}{rest}.")
    for each in estimates:
        if each.requests and (assumed := assumption(each.model, settings.models[each.model])):
            complain("Warning", assumed)
        elif each.requests and each.dollars is None:
            advice = f"If it costs money, set prices under {heading('models', each.model)}"
            complain("Warning", f"The budget counts no model without a key or prices. {advice}.")
