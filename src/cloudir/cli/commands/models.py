import time
from typing import Annotated, Any

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import note, show_rows, show_table
from cloudir.models.requirements import unmet_requirements
from cloudir.settings import Settings, load_settings
from cloudir.settings.evaluation import VLLM_INSTALLATION
from cloudir.settings.section import heading
from cloudir.store.snapshot import reading

models = typer.Typer()
app.add_typer(models, name="models", rich_help_panel=RUN)

_COUNTS = ("answered", "cut_off", "refused", "filtered", "too_long", "empty")
_PRICES = ("input_price", "output_price")


@models.callback(invoke_without_command=True)
def list_models(context: typer.Context, form: FormatOption = "table") -> None:
    """List the models, what each still needs, and how its answers came out."""
    if context.invoked_subcommand:
        return None
    rows = _rows(load_settings())
    if form != "table":
        return show_rows(rows, form)
    for row in rows:
        row["on"] = "yes" if row["enabled"] else ""
        row["$/M"] = "/".join(f"{row[p]:g}" for p in _PRICES if row[p] is not None)
    show_table(rows, ["model", "backend", "on", "cutoff", "$/M", "needs"])
    if answered := [row for row in rows if row["answered"]]:
        print()
        show_table(answered, ["model", *_COUNTS], "Requests answered, and answers that went wrong")
    note("\n$/M is the price of a million tokens read/written.")
    note('A line such as [models."gpt-6.1-terra"] in cloudir.toml turns a model on.')
    if any("vLLM" in row["needs"] for row in rows):
        note(f"To install vLLM: {VLLM_INSTALLATION}")
    return None


@models.command()
def check(
    name: Annotated[str, typer.Argument(help="A model, as cloudir models lists it.")],
    form: FormatOption = "table",
) -> None:
    """Try a model on one item, and say what came back."""
    from cloudir.evaluation.model_check import check_model
    from cloudir.models.prices import dollars
    from cloudir.models.storage import ranked_rows

    settings = load_settings()
    model = settings.chosen_models([name])[name]
    began = time.monotonic()
    request, replies = check_model(settings, name)
    seconds = time.monotonic() - began
    rows = ranked_rows(replies[-1])
    for row in rows:
        row["thinking_words"] = len(replies[-1].answers[row["sample"] - 1].thinking.split())
    if model.backend != "baseline":
        note(f"Asked:\n{request.messages[-1].content}\n")
    columns = ["rank", "outcome", "confidence", "thinking_words", "text"]
    show_rows([{column: row[column] for column in columns} for row in rows], form)
    used = [reply.usage for reply in replies if reply.usage]
    note(
        f"\n{len(rows)} answers, ranked by {rows[0]['ranked_by']}, in {seconds:.1f} s. "
        f"Calls: {len(used)}. Tokens: {sum(usage.prompt_tokens for usage in used):,} read, "
        f"{sum(usage.completion_tokens for usage in used):,} written. "
        f"Cost: ${sum(dollars(model.prices, usage) for usage in used):.4f}."
    )
    if any(row["thinking_words"] and not row["text"] for row in rows):
        note(
            "Thinking left no room for an answer. Raise thinking_tokens under "
            f"{heading('models', name)}."
        )


def _rows(settings: Settings) -> list[dict[str, Any]]:
    with reading(settings.home) as session:
        totals = {row.pop("model"): row for row in session.rows("answers.totals")}
        stored = {row["model"]: row for row in session.rows("questions.models")}
    rows = []
    for name in {**settings.models, **stored}:
        model = settings.models.get(name)
        prices = model.prices if model else None
        rows.append(
            {
                "model": name,
                "backend": model.backend if model else "stored",
                "enabled": bool(model and model.enabled),
                "cutoff": model.cutoff if model else stored[name]["cutoff"],
                "input_price": prices.input if prices else None,
                "output_price": prices.output if prices else None,
                "needs": ", ".join(unmet_requirements(settings, name)) if model else "",
                **totals.get(name, dict.fromkeys(_COUNTS, 0)),
            }
        )
    return rows
