-- An event that waits for people to label it.
-- position: Its place in the queue, from 1.
-- source: The source's name.
-- incident_id: The event's first post.
-- title: The vendor's title.
-- reason: held (for a leak), doubtful, second_opinion, revised, new, screened_out or disagreement.
CREATE OR REPLACE VIEW annotation_queue AS
SELECT position, source, event_id AS incident_id, title, reason
FROM internal.open_cases
ORDER BY position;
