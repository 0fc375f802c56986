"""Learn the labeller's plain weights of words: a cause's failure type, and which words tell.

    python -m benchmarks.labeller.fit_words

examples.py says which reports it needs.
"""

import json
from collections import Counter
from statistics import fmean

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.labeller import examples
from benchmarks.labeller.examples import LEFT_OUT
from cloudir import core
from cloudir.labelling import linear
from cloudir.labelling.words import content_words


def failure_types() -> dict:
    causes = [(c["root_cause"], c["failure_type"]) for c in core.cases() if c["root_cause"]]
    by_kind = json.loads((examples.HERE / "causes.json").read_bytes())
    causes += [(text, kind) for kind, texts in by_kind.items() for text in texts]
    texts, kinds = zip(*causes, strict=True)
    terms = CountVectorizer(analyzer=linear.terms_of, min_df=2)
    model, rows = LogisticRegression(C=2, max_iter=500), terms.fit_transform(texts)
    print(f"failure type, in five folds: {fmean(cross_val_score(model, rows, kinds)):.2f}")
    weights = dict(zip(terms.get_feature_names_out(), model.fit(rows, kinds).coef_.T, strict=True))
    weights[""] = weights[""] + model.intercept_
    kept = {
        term: each.round(2).tolist() for term, each in weights.items() if abs(each).max() > 0.05
    }
    return {"kinds": model.classes_.tolist(), "failure_type": kept}


def telling() -> list[str]:
    seen = [e for e in examples.real_examples() if "C" in e.roles and e.source not in LEFT_OUT]
    for name in ("reports.txt", "sentences.txt"):
        seen += examples.invented_examples(name)
    said = {"SA": Counter(), "CF": Counter()}
    marked = {(s.text[a:b], role) for e in seen for s, own in e.marks.items() for role, a, b in own}
    for text, role in marked:
        for letters, counts in said.items():
            counts.update(content_words(text) if role in letters else ())
    return sorted(word for word, n in said["CF"].items() if n >= 2 and n > 3 * said["SA"][word])


if __name__ == "__main__":
    weights = failure_types() | {"telling": telling()}
    linear.WEIGHTS.write_text(json.dumps(weights, separators=(",", ":"), sort_keys=True) + "\n")
