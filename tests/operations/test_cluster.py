import os
import signal
import time

import pytest
from prefect import flow

from cloudir.errors import CloudirError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.flows.evaluate import evaluate
from cloudir.models.backends import openai
from cloudir.scoring.pairs import Answers
from cloudir.settings import load_settings
from cloudir.tasks.score import judge_answers
from cloudir.tasks.step import step
from cloudir.tasks.workers import run_work
from tests.support.accounts import REPORT, add_reports, curate
from tests.support.answers import add_answers
from tests.support.chat_server import ChatServer, choice
from tests.support.cluster import two_workers


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with two_workers(tmp_path_factory.mktemp("cluster"), gpus=(0, 1)) as running:
        yield running


@pytest.fixture
def settings(configure, cluster, recorded):
    return configure(f'[operations]\ndask_scheduler = "{cluster[0]}"')


def process_of(settings, **where):
    saved = []
    run_work(settings, lambda deliver: deliver([os.getpid()]), saved.extend, name="where", **where)
    return saved


def test_gpu_work_goes_to_the_gpu_worker_and_private_work_stays_here(settings, cluster):
    assert process_of(settings, needs_gpu=True) == [cluster[1][1].pid]
    assert process_of(settings, needs_gpu=True, stays_here=True) == [os.getpid()]


def test_an_error_on_a_worker_keeps_its_words_and_what_came_before(settings):
    def work(deliver):
        deliver([1])
        raise CloudirError("no credit")

    saved = []
    with pytest.raises(CloudirError, match="no credit"):
        run_work(settings, work, saved.extend, name="failing", needs_gpu=True)
    assert saved == [1]


def test_a_labeller_and_a_judge_are_asked_from_workers(
    settings, configure, store, sql, monkeypatch
):
    monkeypatch.delattr(openai, "generate")  # so that only another process can send a request
    add_reports(store, {"one": REPORT})
    with ChatServer(lambda _: [choice("{}")]) as server:
        parts = '[labelling]\nlabeller = "reader"'
        settings = configure(server.entry("reader") + parts)
        assert curate(settings) == []
        add_answers("agent", lambda item: ["DNS"])
        assert judge_answers.fn(settings, "reader", Answers(ItemFilter())) == []
    assert sql("SELECT purpose FROM costs WHERE model = 'reader' ORDER BY 1") == [
        ("judge",),
        ("label",),
    ]


def test_an_evaluation_asks_its_models_from_workers(settings, configure, store, sql, monkeypatch):
    monkeypatch.delattr(openai, "generate")
    monkeypatch.setattr("cloudir.flows.evaluate.METRICS", ["rouge_l"])
    add_reports(store, {"one": REPORT})
    curate(settings)
    with ChatServer() as server:
        configure(server.entry("first") + server.entry("second"))
        assert evaluate(task="root_cause", mode="zero-shot") == []
    assert {("first",), ("second",)} <= set(sql("SELECT model FROM scores"))


def test_a_worker_stops_once_its_run_has(settings, tmp_path):
    def work(deliver):
        try:
            deliver([1])
            for _ in range(600):
                time.sleep(0.1)
                deliver([])
        except CloudirError:
            (tmp_path / "stopped").touch()

    def interrupt(batch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_work(settings, work, interrupt, name="endless", needs_gpu=False)
    assert process_of(settings, needs_gpu=True)  # the cluster goes on working
    assert any((tmp_path / "stopped").exists() or time.sleep(0.1) for _ in range(300))


def test_a_dead_workers_work_goes_on_elsewhere_from_where_it_stopped(settings):
    saved = {}

    def save(batch):
        [(number, pid)] = batch
        assert number not in saved
        saved[number] = pid
        if number == 1:
            os.kill(pid, signal.SIGKILL)

    @step("count")
    def count():
        pending = [number for number in range(4) if number not in saved]

        def work(deliver):
            for number in pending:
                deliver([(number, os.getpid())])
                time.sleep(30 if number == 1 else 0)

        run_work(load_settings(), work, save, name="count", needs_gpu=False)

    flow(lambda: count(), name="counting")()
    assert saved[0] == saved[1] != saved[2] == saved[3]
