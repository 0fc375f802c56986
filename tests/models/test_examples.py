"""In-context learning, with the real encoder."""

import json
import subprocess
import sys
from functools import cache
from itertools import islice

import pytest

from cloudir.evaluation import baselines, questions
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import freeze
from cloudir.settings import load_settings
from cloudir.store.live import Store
from cloudir.text import pretrained
from tests.support.answers import add_answers
from tests.support.postmortems import add_postmortems, incident_ids

_load_once = cache(pretrained.load)
LOOKALIKE = "Customers were unable to sign in today."
ANY_AGE = "[evaluation]\nonly_older_examples = false"
NEWEST = next(islice(incident_ids("acme", "test"), 50, None))


@pytest.fixture(autouse=True)
def _share_the_encoder(acme, server, monkeypatch):
    monkeypatch.setattr(pretrained, "load", _load_once)


def requests(name="mine", mode="icl", **selection):
    planner = questions.Planner(load_settings(), ItemFilter(mode=mode, **selection))
    planner.record(plan := planner.plan(name))
    return {(q.item.incident_id, q.mode): q.request for q in plan.questions}


def shown(incident_id, name="mine"):
    """The references in an item's request, as they are sent."""
    [request] = [each for (key, _), each in requests(name).items() if key == incident_id]
    return [message.content for message in request.messages if message.role == "assistant"]


def grow_pool(store, *postmortems):
    new_ids = islice(incident_ids("acme", "pool"), 50, None)
    add_postmortems(store, "acme", dict(zip(new_ids, postmortems, strict=False)))


def test_every_example_began_before_its_item(acme):
    assert set(shown(acme.ids["signin"])) < {*acme.causes.values()} - {acme.causes["login"]}
    assert shown(acme.ids["signin"], "nearest-incident") == shown(acme.ids["signin"])[::-1]


def test_when_later_examples_are_ruled_out_only_the_items_that_had_one_are_asked_again(
    acme, store, server, home, configure, ask, sql
):
    add_postmortems(store, "acme", {NEWEST: (120, "Exports failed.", "A queue was paused.")})
    default = (home / "cloudir.toml").read_text()
    configure(ANY_AGE)
    ask(mode=None)
    grow_pool(store, (0, "Exports failed again.", "The export bucket was read-only."))
    zero_shot = "SELECT item_id FROM predictions WHERE mode = 'zero-shot' AND rank = 1 ORDER BY ALL"
    before, sent = sql(zero_shot), len(server.requests)
    (home / "cloudir.toml").write_text(default)
    ask(mode="icl")
    assert sql(zero_shot) == before
    again = [body["messages"][-1]["content"] for body in server.requests[sent:]]
    assert any("unable to sign in" in text for text in again)
    assert not any("Exports failed" in text for text in again)


def test_five_examples_from_the_pool_come_before_the_item_with_the_nearest_last(acme, configure):
    configure(ANY_AGE)
    assert {incident_id for incident_id, _ in requests()} == {acme.ids["chat"], acme.ids["signin"]}
    examples = shown(acme.ids["signin"])
    assert (len(set(examples)), examples[-1]) == (5, acme.causes["login"])
    assert acme.causes["chat"] not in examples
    assert shown(acme.ids["signin"], "nearest-incident") == examples[::-1]


def test_no_example_is_of_the_same_outage_a_near_copy_or_from_another_source(acme, store):
    grow_pool(
        store,
        (62, LOOKALIKE, "The same outage, in other words."),
        (30, LOOKALIKE, "Session keys were rotated too early again."),
    )
    secret = {next(incident_ids("secret", "pool")): (5, LOOKALIKE, "Hushcorp lost its only key.")}
    add_postmortems(store, "secret", secret, private=True)
    assert set(shown(acme.ids["signin"])) < set(acme.causes.values())
    own = requests("nearest-incident", None)[acme.ids["login"], "zero-shot"]
    assert acme.causes["login"] not in [message.content for message in own.messages]


def test_an_item_keeps_its_examples_until_one_is_unfair(acme, store, configure):
    configure(ANY_AGE)
    signin = acme.ids["signin"]
    before = shown(signin)
    grow_pool(store, (30, LOOKALIKE, "The token service was overloaded."))
    acme.rewrite("login", cause="Nobody renewed the certificate.")
    acme.rewrite("signin", cause="Clocks drifted apart on two machines.")
    assert shown(signin) == before
    with store.transaction() as session:
        merged = {"source": "acme", "event_id": acme.ids["login"], "merged_into": signin}
        session.append("aliases", [merged])
    assert acme.causes["login"] not in shown(signin)


def test_only_older_examples_and_leave_one_out(acme, configure):
    configure('[evaluation]\nonly_older_examples = true\nleave_one_out = ["acme"]')
    assert len(requests()) == 8  # the oldest has none to learn from
    assert shown(acme.ids["search"]) == [acme.causes["mail"]]
    assert shown(acme.ids["login"])[-1] == acme.causes["signin"]


def test_a_quiet_night_loads_no_model_and_no_client(ask):
    names = "mine", "nearest-incident", "copy-input"
    for name in names:
        ask(name, None)
    night = f"""
import sys
from cloudir.evaluation import questions
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.settings import load_settings
from cloudir.store.live import Store
import cloudir.models.sending, cloudir.models.backends
settings = load_settings()
for name in {names}:
    plan = questions.Planner(settings, ItemFilter()).plan(name)
    print(questions.pending(Store(settings.home), plan))
print({{"torch", "transformers", "openai"}} & set(sys.modules))
"""
    said = subprocess.run([sys.executable, "-c", night], capture_output=True, text=True).stdout
    assert said.split() == ["[]", "[]", "[]", "set()"]


def test_a_release_asks_the_same_later_and_in_another_home(
    acme, store, server, configure, tmp_path, monkeypatch
):
    def everything(**selection):
        names = "mine", "constant", "copy-input", "nearest-incident"
        return [requests(name, None, **selection) for name in names]

    live = everything()
    add_postmortems(store, "secret", {"one": (5, "Hushcorp was down.", "It was lost.")}, True)
    asking = json.dumps(freeze(load_settings(), store))
    assert "ushcorp" not in asking
    columns = "item_id, version, source, vendor, incident_id, task, tier, split, started_at"
    with store.transaction() as session:
        public = "FROM internal.current_items WHERE NOT private"
        items = (
            session.connection.sql(f"SELECT 'v1' AS release, {columns} {public}").pl().to_dicts()
        )
        texts = session.connection.sql(f"SELECT version, COLUMNS('input|reference') {public}")
        texts = texts.pl().to_dicts()
    elsewhere = Store(tmp_path / "elsewhere")
    for each in (store, elsewhere):
        with each.transaction() as session:
            release = {"release": "v1", "content_hash": "", "asking": asking, "scoring": "{}"}
            session.append("releases", [release])
            session.append("release_items", items)
            session.append("item_versions", texts)

    acme.rewrite("login", summary="Something else went wrong.")
    configure('[evaluation]\nonly_older_examples = false\nprompts.root_cause = "Why? $input"')
    monkeypatch.setitem(baselines.CONSTANT, "root_cause", ("Gremlins.",))
    monkeypatch.setattr(baselines, "copies", lambda text: ("Nothing.",))
    assert everything(release="v1") == live
    (elsewhere.home / "cloudir.toml").write_text(server.entry("mine"))
    monkeypatch.setenv("CLOUDIR_HOME", str(elsewhere.home))
    assert everything(release="v1") == live


def test_answers_under_another_rule_for_examples_share_no_board(home, server, configure, ask, sql):
    configure(f"{server.entry('other')}{ANY_AGE}")
    for mode in ("zero-shot", "icl"):
        ask("other", mode)
    settings = home / "cloudir.toml"
    settings.write_text(settings.read_text().replace(ANY_AGE, ""))
    ask("mine", "icl")
    shown = sql("SELECT DISTINCT model, mode FROM predictions ORDER BY ALL")
    assert shown == [("mine", "icl"), ("other", "zero-shot")]


def test_only_an_item_that_has_an_example_counts_towards_coverage(acme, store, cloudir, sql):
    early = next(each for each in incident_ids("acme", "test") if each not in acme.ids.values())
    add_postmortems(store, "acme", {early: (1, "Maps did not load.", "A tile cache was purged.")})
    assert (early, "icl") not in requests()
    add_answers("lazy", lambda item: ["DNS"] * (item.incident_id == acme.ids["chat"]), mode="icl")
    rows = json.loads(cloudir("leaderboard", "--metric", "rouge_l", "--format", "json").out)
    assert {row["coverage"] for row in rows} == {0.5}
    assert sql("SELECT DISTINCT coverage FROM leaderboard") == [(0.5,)]
