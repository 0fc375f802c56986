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
