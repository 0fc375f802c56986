-- The signature in force for each metric. `release` is '' for the current data.
CREATE TABLE internal.metrics (
    release TEXT NOT NULL,
    metric TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (release, metric)
);

CREATE TABLE internal.pair_scores (
    answer_hash TEXT NOT NULL,
    reference_hash TEXT NOT NULL,
    signature TEXT NOT NULL,
    score DOUBLE NOT NULL,
    PRIMARY KEY (answer_hash, reference_hash, signature)
);

-- A reading of one answer to one item version. `kind` is judge or person, and `verdict` is NULL
-- when a judge's reply could not be understood.
CREATE TABLE internal.verdicts (
    version TEXT NOT NULL,
    answer_hash TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    verdict TEXT,
    reason TEXT,
    judged_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (version, answer_hash, kind, author)
);
