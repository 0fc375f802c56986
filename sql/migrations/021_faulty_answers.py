"""Forget the stored answers that a faulty setup gave, so that they are asked again.

It is in Python so that they are told by the rules that keep such answers out today.
"""

from duckdb import DuckDBPyConnection

from cloudir.models.request import Answer
from cloudir.models.screening import is_usable
from cloudir.models.thinking import holds_more_than_an_answer
from cloudir.store.engine import run

# The tokens for thinking that a model with no thinking_tokens was found to need.
_ROOMS = "CREATE TABLE internal.rooms (configuration TEXT PRIMARY KEY, tokens INTEGER NOT NULL)"
# A seal is for ever, and neither a baseline nor an imported file is a server's fault.
_BOUGHT = """
SELECT request, list(text)
FROM (
    SELECT request, text FROM internal.answers
    UNION ALL SELECT request, text FROM internal.unranked_answers
)
ANTI JOIN internal.seals USING (request)
ANTI JOIN (
    SELECT request FROM internal.questions LEFT JOIN internal.models USING (model)
    WHERE is_baseline OR setup = 'imported'
) USING (request)
-- Nor are the few refusals of a model that otherwise answers.
ANTI JOIN (
    SELECT request FROM (
        SELECT model, request, bool_and(outcome IN ('refused', 'filtered')) AS is_refused,
            bool_or(outcome = 'ok') AS is_answered
        FROM internal.questions JOIN internal.answers USING (request)
        GROUP BY ALL
    )
    WINDOW own AS (PARTITION BY model)
    QUALIFY is_refused AND count_if(is_refused) OVER own < least(5, count_if(is_answered) OVER own)
) USING (request)
GROUP BY ALL
"""
_FORGET = "DELETE FROM internal.{} WHERE request IN (SELECT unnest($requests::TEXT[]))"


def migrate(connection: DuckDBPyConnection) -> None:
    run(connection, _ROOMS)
    requests = [
        request
        for request, texts in connection.sql(_BOUGHT).fetchall()
        if not is_usable([*map(Answer, texts)]) or any(map(holds_more_than_an_answer, texts))
    ]
    for table in ("answers", "unranked_answers"):
        run(connection, _FORGET.format(table), {"requests": requests})
