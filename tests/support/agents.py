"""Cases with findings, and a model that investigates them."""

from cloudir.records import Finding
from tests.support.chat_server import choice
from tests.support.postmortems import add_postmortems, incident_ids

FINDINGS = (
    Finding("changes", "A new relay was put into service."),
    Finding("logs", "Handshakes were refused."),
    Finding("logs", "The relay named an old certificate."),
)
ANSWER = "The certificate had expired."
STEPS = ("Let me see.\n**Look:** Logs", "SEARCH: mail delayed", "LOOK: logs")


def add_cases(store):
    """Two test cases of acme with findings, on days 40 and 60, and one of the private hush."""
    pool, test = incident_ids("acme", "pool"), incident_ids("acme", "test")
    past = {
        next(pool): (0, "Outgoing mail was delayed.", "A relay was on a block list."),
        next(pool): (50, "Incoming mail was delayed.", "A spam filter had hung."),
    }
    add_postmortems(store, "acme", past, findings=FINDINGS[:2], hours=1)
    lasting = {next(pool): (30, "Some mail was delayed for weeks.", "A queue was stuck.")}
    add_postmortems(store, "acme", lasting, hours=24 * 15)
    asked = {
        next(test): (40, "Chat messages arrived late.", ANSWER),
        next(test): (60, "Customers could not sign in.", "Session keys were rotated."),
    }
    add_postmortems(store, "acme", asked, findings=FINDINGS, hours=1)
    secret = {next(incident_ids("hush", "pool")): (1, "Hush mail was delayed.", "A hushbug.")}
    add_postmortems(store, "hush", secret, private=True, hours=1)
    own = {next(incident_ids("hush", "test")): (20, "The hushledger was down.", "A cron job.")}
    hidden = (*FINDINGS, Finding("alerts", "The hushpager rang."))
    add_postmortems(store, "hush", own, private=True, findings=hidden, hours=1)


def turn_of(body):
    return len(body["messages"]) // 2


def investigate(body):
    if "LOOK: topic" not in body["messages"][0]["content"]:
        return [choice(ANSWER, -1)] * body.get("n", 1)
    return [choice((*STEPS, ANSWER)[turn_of(body)])]
