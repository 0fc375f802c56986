"""Train the model of clause roles, or measure it on vendors that it has not seen.

clause_roles.csv has the model-labelled sentences as places in reports. "S0 C41" says that a
sentence gives a symptom and then, from its character 41, a cause. The reports are read from
$CLOUDIR_HOME, which must hold the sources that the file names. invented_roles.txt adds invented
reports: short notices, and teams' own postmortems.
"""

import argparse
import csv
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

from cloudir.labelling import roles
from cloudir.labelling.outline import title_of, updates_of
from cloudir.records import text_hash
from cloudir.settings import load_settings
from cloudir.settings.evaluation import ENCODER
from cloudir.store.live import Store
from cloudir.text import pretrained
from cloudir.text.embeddings import embed

LABELS = Path(__file__).with_suffix(".csv")
INVENTED = Path(__file__).with_name("invented_roles.txt")
# In the order of `roles.Roles`.
LETTERS = "STCEVFPWN"
SYMPTOMS, ANSWERS = [0, 1], [2, 3, 5]
# Each group is left out in turn.
GROUPS = (
    ("github", "oracle_cloud", "slack", "jenkins", "netlify", "reddit", "twilio", "openai"),
    ("google_cloud", "google_workspace", "cloudflare", "adobe_aem", "anthropic", "datadog"),
    ("azure", "atlassian", "aws", "datocms", "vercel", "sentry", "baseten", "dropbox"),
)
COMMON_WORDS, DIMENSIONS, FILTERS, HIDDEN = 14_000, 128, 192, 96
EPOCHS, RUN, RUNS_IN_BATCH = 18, 8, 8
WINDOW = 2 * roles.NEIGHBOURS + 1
NETWORK_SHARE = 0.55
TELLING = 0.8
# The invented reports show what is rare in the recording, so each counts several times.
INVENTED_WEIGHT = 3

Arrays = dict[str, NDArray[Any]]
Key = tuple[str, str]


@dataclass(frozen=True)
class Example:
    """`window` is a clause's tokens amid those of its neighbours, empty where there is none."""

    source: str
    window: list[tuple[str, ...]]
    position: list[str]
    role: int

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.window[roles.NEIGHBOURS]

    @property
    def terms(self) -> list[str]:
        return roles.terms_of(self.tokens) + self.position


def examples_in(source: str, report: str, marks: Mapping[int, str]) -> Iterator[Example]:
    """`marks` has the letter of each labelled character. A clause has that of its middle."""
    for update in [[title_of(report)], *updates_of(report)]:
        middles = [each.start + sum(clause) // 2 for each in update for clause in each.clauses]
        if not any(middle in marks for middle in middles):
            continue
        clauses = [each.text[start:end] for each in update for start, end in each.clauses]
        margin: list[tuple[str, ...]] = [()] * roles.NEIGHBOURS
        tokens = [*margin, *(tuple(roles.tokens_of(clause)) for clause in clauses), *margin]
        for at, position in enumerate(roles.positions(update)):
            if letter := marks.get(middles[at]):
                yield Example(source, tokens[at : at + WINDOW], position, LETTERS.index(letter))


def labelled(reports: Mapping[Key, str]) -> Iterator[Example]:
    marks: dict[Key, dict[int, str]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            key, start, end = (
                (row["source"], row["incident_id"]),
                int(row["start"]),
                int(row["end"]),
            )
            if not text_hash(reports.get(key, "")[start:end]).startswith(row["hash"]):
                sys.exit(f"The home lacks the labelled text of {key}. Crawl every recorded vendor.")
            for mark in row["roles"].split():
                marks[key] |= dict.fromkeys(range(start + int(mark[1:]), end), mark[0])
    for key, each in marks.items():
        yield from examples_in(key[0], reports[key], each)


def invented() -> Iterator[Example]:
    """Reports are separated by an empty line. A line is a heading, or letters and a sentence."""
    for block in INVENTED.read_text(encoding="utf-8").strip().split("\n\n"):
        report, letters, marks = "", {}, {}
        for line in block.splitlines():
            mark, _, text = line.partition(" ")
            if mark == "##":
                report += f"\n{line}\n"
            else:
                letters[len(report)] = mark
                report += f"{text} " if report else f"{text}\n"
        for each in [title_of(report), *(each for update in updates_of(report) for each in update)]:
            # The last letter stands for the remaining clauses.
            for letter, (start, _) in zip(letters.get(each.start, ""), each.clauses, strict=False):
                marks |= dict.fromkeys(range(each.start + start, each.end), letter)
        yield from examples_in("invented", report, marks)


def vocabulary(examples: Sequence[Example]) -> list[str]:
    """The encoder's most common words, and those that the labelled clauses use twice or more."""
    known = pretrained.load(ENCODER)[0].get_vocab()
    common = [word for word in sorted(known, key=known.get) if re.fullmatch("[a-z]+", word)]
    counts = Counter(token for each in examples for token in each.tokens)
    return sorted({*common[:COMMON_WORDS], *(word for word in counts if counts[word] > 1)})


def reduced(embeddings: NDArray[Any]) -> NDArray[Any]:
    """Word vectors in fewer dimensions, after a row of zeros for unknown words."""
    vectors = PCA(DIMENSIONS, random_state=0).fit_transform(embeddings)
    vectors /= np.sqrt(vectors.std(0))
    vectors /= vectors.std()
    return np.vstack([np.zeros(DIMENSIONS), (vectors * 16).round() / 16]).astype(np.float32)


class Network(torch.nn.Module):
    """What `roles.read` computes with NumPy."""

    def __init__(self, words: Sequence[str], vectors: NDArray[Any], terms: Mapping[str, int]):
        super().__init__()
        self.words, self.terms = {word: row for row, word in enumerate(words, 1)}, terms
        self.vectors = torch.from_numpy(vectors)
        self.filters = torch.nn.Linear(3 * DIMENSIONS, FILTERS)
        self.context = torch.nn.Linear(FILTERS, WINDOW * HIDDEN, bias=False)
        self.positions = torch.nn.Parameter(torch.zeros(1 + sum("=" in t for t in terms), HIDDEN))
        self.output = torch.nn.Linear(HIDDEN, len(LETTERS), bias=False)

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        seen = dict.fromkeys([(), *(tokens for each in batch for tokens in each.window)])
        clauses = {tokens: number for number, tokens in enumerate(seen)}
        # All the clauses in one row, with a zero vector between each and the next.
        rows = [0] + [self.words.get(token, 0) for each in clauses for token in (*each, "")]
        owners = [number for each, at in clauses.items() for number in (*[at] * len(each), 0)]
        vectors = self.vectors[rows]
        if self.training:
            vectors = vectors * (torch.rand(len(rows), 1) > 0.1)
        triples = torch.hstack([vectors[:-2], vectors[1:-1], vectors[2:]])
        index = torch.tensor(owners[:-1])[:, None].expand(-1, FILTERS)
        found = torch.zeros(len(clauses), FILTERS).scatter_reduce(
            0, index, self.filters(triples), "amax"
        )
        found = found * (torch.arange(len(clauses)) > 0)[:, None]
        signals = self.context(torch.dropout(found, 0.4, self.training)).view(-1, WINDOW, HIDDEN)
        windows = torch.tensor([[clauses[tokens] for tokens in each.window] for each in batch])
        if self.training:  # so that a clause is judged mainly by its own words
            is_own = torch.arange(WINDOW) == roles.NEIGHBOURS
            windows = windows * (is_own | (torch.rand(windows.shape) > 0.2))
        places = torch.tensor([[self.terms.get(t, 0) for t in each.position] for each in batch])
        hidden = signals[windows, torch.arange(WINDOW)].sum(1) + self.positions[places].sum(1)
        scores: torch.Tensor = self.output(torch.dropout(hidden.relu(), 0.2, self.training))
        return scores


def fit_network(network: Network, examples: Sequence[Example]) -> Network:
    """Batches are made of runs of clauses, which share their neighbours."""
    runs = [examples[start : start + RUN] for start in range(0, len(examples), RUN)]
    steps = range(0, len(runs), RUNS_IN_BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=EPOCHS * len(steps), pct_start=0.15
    )
    for _ in range(EPOCHS):
        order = torch.randperm(len(runs)).tolist()
        for step in steps:
            batch = [each for run in order[step : step + RUNS_IN_BATCH] for each in runs[run]]
            wanted = torch.tensor([each.role for each in batch])
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(network(batch), wanted))
            optimiser.step()
            schedule.step()
    return network.eval()


def term_matrix(examples: Sequence[Example], terms: Mapping[str, int]) -> Any:
    cells = [
        (row, terms[term])
        for row, each in enumerate(examples)
        for term in each.terms
        if term in terms
    ]
    return csr_matrix(([1.0] * len(cells), np.array(cells).T), (len(examples), len(terms) + 1))


def fit(
    examples: Sequence[Example], words: Sequence[str], vectors: NDArray[Any]
) -> tuple[Network, NDArray[Any]]:
    """The network, and each term's scores."""
    torch.manual_seed(0)
    counts = Counter(term for each in examples for term in each.terms)
    # Terms of position come first, since the network has a vector for each of them too.
    kept = sorted((term for term in counts if counts[term] > 1), key=lambda t: ("=" not in t, t))
    terms = {term: row for row, term in enumerate(kept, 1)}
    regression = LogisticRegression(C=1.5, fit_intercept=False, max_iter=200, tol=1e-3)
    regression.fit(term_matrix(examples, terms), [each.role for each in examples])
    return fit_network(Network(words, vectors, terms), examples), regression.coef_.T


def telling(examples: Sequence[Example], words: Sequence[str], vectors: NDArray[Any]) -> Any:
    """Whether each word is far likelier in an answer than in a symptom.

    A rare word is judged by its vector, and a common one by its own counts.
    """
    rows = {word: row for row, word in enumerate(words, 1)}
    counts = np.zeros((len(LETTERS), len(vectors)))
    for each in examples:
        counts[each.role, [rows[token] for token in each.tokens if token in rows]] += 1
    answers, symptoms = counts[ANSWERS].sum(0), counts[SYMPTOMS].sum(0)
    symptoms *= answers.sum() / symptoms.sum()
    seen = answers + symptoms > 0
    by_vector = LogisticRegression(C=0.01).fit(
        np.vstack([vectors[seen]] * 2),
        np.repeat([1, 0], seen.sum()),
        np.sqrt(np.hstack([answers[seen], symptoms[seen]])),
    )
    expected = by_vector.predict_proba(vectors)[:, 1]
    is_telling = (answers + 2 * expected) / (answers + symptoms + 2) >= TELLING
    return is_telling & vectors.any(1)


def write(examples: Sequence[Example], words: Sequence[str], vectors: NDArray[Any]) -> None:
    network, term_scores = fit(examples, words, vectors)
    learnt = {name: each.detach().numpy() for name, each in network.named_parameters()}
    numbers = {
        "word_vectors": vectors,
        "is_telling": telling(examples, words, vectors),
        "term_scores": term_scores * (1 - NETWORK_SHARE),
        "filters": learnt["filters.weight"].T,
        "filter_bias": learnt["filters.bias"],
        "context": learnt["context.weight"].T,
        "position_vectors": learnt["positions"],
        "output": learnt["output.weight"].T * NETWORK_SHARE,
    }
    arrays: dict[str, Any] = {name: each.astype(np.float16) for name, each in numbers.items()}
    for name, names in (("words", words), ("terms", network.terms)):
        arrays[name] = np.frombuffer("\n".join(["", *names]).encode(), np.uint8)
    np.savez_compressed(str(roles.WEIGHTS_FILE), **arrays)


def measure(examples: Sequence[Example], words: Sequence[str], vectors: NDArray[Any]) -> None:
    wanted, found = [], []
    for group in GROUPS:
        unseen = [each for each in examples if each.source in group]
        rest = [each for each in examples if each.source not in group]
        network, term_scores = fit(rest, words, vectors)
        scores = term_matrix(unseen, network.terms) @ term_scores * (1 - NETWORK_SHARE)
        with torch.no_grad():
            scores += network(unseen).numpy() * NETWORK_SHARE
        wanted += [each.role for each in unseen]
        found += scores.argmax(1).tolist()
    print(classification_report(wanted, found, target_names=roles.Roles._fields))
    decisions = {"symptom or notice": SYMPTOMS, "revealing": [2, 3, 4, 5], "explaining": [2, 3]}
    for name, members in decisions.items():
        is_so, is_found = np.isin(wanted, members), np.isin(found, members)
        print(
            f"{name}: precision {is_so[is_found].mean():.2f}, recall {is_found[is_so].mean():.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="train on all, and save the weights")
    action = write if parser.parse_args().write else measure
    with Store(load_settings().home).transaction() as session:
        rows = session.connection.sql(
            "SELECT source, incident_id, report FROM incidents"
        ).fetchall()
    examples = [*labelled({(source, key): report for source, key, report in rows})]
    examples += [*invented()] * INVENTED_WEIGHT
    words = vocabulary(examples)
    action(examples, words, reduced(embed(words)))


if __name__ == "__main__":
    main()
