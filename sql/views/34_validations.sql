-- One expectation in one run of a suite. A suite runs whenever its rows have changed.
-- suite: incidents (the new revisions), sources (each site against its history), items or scores.
-- validated_at: When the suite ran.
-- expectation: What must hold.
-- checked: How many rows the suite saw.
-- failed: How many of them missed the expectation.
CREATE OR REPLACE VIEW validations AS
SELECT suite, validated_at, expectation, checked, failed FROM internal.validations;
