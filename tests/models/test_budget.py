"""One budget, divided among models that spend it side by side."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from cloudir.models.budget import Ledger


def spend(dollars, models, items=200, answered=()):
    """`models` gives each one's greatest and true cost. Returns the items that each reached."""
    budget, reached = Ledger(dollars), {name: [] for name in models}
    for name, (most, _) in models.items():
        budget.set_order({f"{name} {item}": item for item in range(items)})
        pending = range(dict(answered).get(name, 0), items)
        budget.expect(name, {f"{name} {item}": most for item in pending})

    def ask(name):
        while models[name][1] and (share := budget.share(name, lambda: None)):
            spent, unsent = 0, dict(share.requests)
            for key, most in share.requests.items():
                if spent + most > share.dollars + 1e-9:
                    break
                spent += models[name][1]
                reached[name].append(int(key.split()[1]))
                del unsent[key]
            budget.charge(share, spent)
            budget.release(share, unsent)
        budget.leave(name)

    with ThreadPoolExecutor(len(models)) as threads:
        list(threads.map(ask, models))
    return reached


@pytest.mark.parametrize("seed", range(20))
def test_it_is_never_passed_is_nearly_used_and_takes_all_equally_far(seed):
    dice = random.Random(seed)
    greatest = {name: 10 ** dice.uniform(-4, -2) for name in "abcd"} | {"e": 0.01}
    models = {name: (most, most * dice.uniform(0.1, 1)) for name, most in greatest.items()}
    reached = spend(0.20, models)
    spent = sum(len(reached[name]) * cost for name, (_, cost) in models.items())
    assert 0.20 - sum(greatest.values()) < spent <= 0.20
    assert all(items == list(range(len(items))) for items in reached.values())
    assert max(map(len, reached.values())) - min(map(len, reached.values())) <= 2


def test_a_model_that_was_billed_beyond_its_cap_gets_no_share_that_it_would_pass():
    budget = Ledger(13)
    budget.expect("thinker", dict.fromkeys("abcd", 2))
    budget.charge(share := budget.share("thinker", pytest.fail), 10)
    budget.release(share, unsent="cd")
    assert budget.share("thinker", pytest.fail) is None


def test_a_model_that_is_behind_catches_up_first():
    reached = spend(30, {"old": (1, 1), "new": (1, 1)}, answered={"old": 20})
    assert (reached["old"], reached["new"]) == (list(range(20, 25)), list(range(25)))


def test_the_part_of_a_model_that_fails_or_is_too_dear_goes_to_the_others():
    reached = spend(30, {"dead": (1, 0), "dear": (31, 31), "good": (1, 1)})
    assert {name: len(items) for name, items in reached.items()} == {
        "dead": 0,
        "dear": 0,
        "good": 30,
    }


def test_with_enough_for_all_nobody_waits_for_a_slow_model():
    budget = Ledger(10)
    for name in ("slow", "quick"):
        budget.expect(name, {f"{name} {item}": 1 for item in range(4)})
    shares = [budget.share(name, pytest.fail) for name in ("slow", "quick")]
    assert [(len(share.requests), share.dollars) for share in shares] == [(4, 5), (4, 5)]
