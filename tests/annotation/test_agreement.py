import math
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from cloudir.annotation.work import Report, Work, differences, ratings, tidy
from cloudir.records import Span

COLUMNS = "field", "by_first", "by_second", "units"


def report_of(text):
    unknown = dict.fromkeys(("url", "started_at", "ended_at"))
    return Report(
        source="s", incident_id="i", revision=1, title="", report=text, updates=(), **unknown
    )


def rows_of(subject, cells, is_blank=False):
    shared = {"subject": subject, "source": "s", "is_blank": is_blank}
    return [shared | dict(zip(COLUMNS, cell, strict=True)) for cell in cells]


@pytest.mark.parametrize(
    ("first", "second", "kappa", "raw"),
    [
        ("network network network", "network network network", None, 1),
        ("config config load load dns dns", "config config load load load load", 0.5, 2 / 3),
        ("a a", "b b", 0, 0),
    ],
)
def test_kappa_where_it_is_undefined_or_its_table_is_not_square(
    store, sql, first, second, kappa, raw
):
    pairs = Counter(zip(first.split(), second.split(), strict=True))
    with store.transaction() as session:
        session.append("ratings", rows_of("one", (("f", *pair, n) for pair, n in pairs.items())))
    assert sql("SELECT kappa, raw_agreement FROM agreement") == [(kappa, pytest.approx(raw))]


def test_kappa_over_words_is_scikit_learns(store, sql):
    chance = random.Random(7)
    fields = "summary", "root_cause", "mitigation", "leak"
    rows, votes = [], {}
    for number in range(40):
        text = " ".join(chance.choices(["naïve", "cache", "🔥x", "failed."], k=60))
        words = list(re.finditer(r"\S+", text))
        is_blank, works = number % 2 == 0, [[], []]
        for field in fields:
            start = chance.randrange(45)
            for rater in 0, 1:
                first = start + chance.randrange(5)
                last = first + chance.randrange(10)
                works[rater].append(Span(field, words[first].start(), words[last].end()))
                marks = [first <= word <= last for word in range(60)]
                key = field, "blank" if is_blank else "prefilled"
                votes.setdefault(key, ([], []))[rater].extend(marks)
        cells = ratings(*(Work(spans=spans) for spans in works), report_of(text))
        rows += rows_of(str(number), cells, is_blank)
    with store.transaction() as session:
        session.append("ratings", rows)
    ours = {row[:2]: row[2] for row in sql("SELECT field, shown, kappa FROM agreement")}
    assert len(votes) == 8
    for key, both in votes.items():
        assert math.isclose(ours[key], cohen_kappa_score(*both), abs_tol=1e-12)


def test_marking_another_copy_of_a_repeated_sentence_is_no_disagreement():
    report = report_of("A disk filled. A disk filled. A fan broke.")
    bounds = (0, 14), (15, 28), (30, 42)
    one, copy, other = (Work(spans=[Span("root_cause", *each)]) for each in bounds)
    assert differences(one, copy, report) == []
    assert differences(one, other, report) == ["root_cause"]


@given(
    st.text("a🔥 \n", min_size=20, max_size=20),
    st.lists(
        st.builds(Span, st.sampled_from(["impact", "leak"]), st.integers(0, 9), st.integers(10, 20))
        | st.integers(0, 17).map(lambda start: Span("impact", start, start + 3))
    ),
)
def test_tidying_marks_each_character_once_and_is_final(text, spans):
    def marked(some):
        places = ((span.field, at) for span in some for at in range(span.start, span.end))
        return sorted(place for place in places if text[place[1]].strip())

    tidied = tidy(spans, text)
    assert marked(tidied) == sorted(set(marked(spans)))
    assert tidy(tidied, text) == tidied
