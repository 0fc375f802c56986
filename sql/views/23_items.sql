-- One question of the benchmark: an event and a task.
-- item_id: A hash of the source, the event and the task; it outlives changes to the text.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- input: All that a model is told of the incident, title included.
-- reference: The vendor's answer, as the case gives it.
-- tier: The tier of the case that gave the reference.
-- split: pool (70%, the examples for in-context learning) or test; only a merge moves an item, to test.
-- provisional: True until the vendor's final report is in, or 21 days have passed.
-- started_at: When the incident began.
-- failure_type: configuration, dependency, cascading_failure, resource_exhaustion, software_bug, infrastructure or other.
CREATE OR REPLACE VIEW items AS
SELECT
    item_id, source, incident_id, task, input, reference,
    tier, split, provisional, started_at, failure_type
FROM internal.current_items;
