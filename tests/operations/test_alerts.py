import pytest

from cloudir.errors import Problem
from cloudir.tasks.alerts import send_alerts
from tests.support.chat_server import ChatServer

DOWN = Problem("source", "acme", "status.acme.example answered 503.")
STALE = Problem("stale", "other", "Nothing new for 200 days.", failed=False)


@pytest.fixture
def hook(configure, store):
    """A webhook, and `night(*problems)`, which gives the alerts that it got and the warnings."""
    store.publish()
    with ChatServer(lambda body: (server.status, {})) as server:
        configure(f'[alerts]\nwebhook = "{server.url}/secret"')

        def night(*problems):
            server.requests.clear()
            warnings = send_alerts.fn(store.home, problems)
            return [(each["subject"], each["text"]) for each in server.requests], warnings

        server.status, server.night = 200, night
        yield server


def test_each_problem_is_told_once_until_it_has_gone(hook):
    down = "CloudIR Live: the source acme is failing", DOWN.message
    assert hook.night() == ([], [])
    assert hook.night(DOWN) == ([down], [])
    assert hook.night(DOWN, STALE) == (
        [("CloudIR Live: the source other is stale", STALE.message)],
        [],
    )
    assert hook.night(STALE) == ([], [])
    assert hook.night(DOWN, STALE) == ([down], [])


def test_an_alert_that_was_not_taken_is_sent_again_and_its_address_stays_secret(hook):
    hook.status = 500
    _, [warning] = hook.night(DOWN)
    assert (warning.subject, "secret" in warning.message) == ("webhook", False)
    hook.status = 200
    assert len(hook.night(DOWN)[0]) == 1


def test_a_kill_is_told_once_the_channel_is_back_and_status_fails_until_then(hook, cloudir):
    hook.status = 500
    hook.night(Problem("killed", "refresh of Monday", "Out of memory."))
    result = cloudir("status")
    assert (result.code, "alerts (webhook): failing" in result.err) == (1, True)
    hook.status = 200
    assert hook.night()[0] == [("CloudIR Live: the refresh of Monday was killed", "Out of memory.")]
    assert (hook.night(), cloudir("status").code) == (([], []), 0)


def test_a_saved_block_gets_the_alert(configure, store, hook, recorded):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    payload = {"subject": "saved", "text": "{{body}}"}
    block = CustomWebhookNotificationBlock(name="saved", url=hook.url, json_data=payload)
    block.save("cloudir-test", overwrite=True)
    configure('blocks = ["custom-webhook/cloudir-test"]')
    send_alerts.fn(store.home, [DOWN])
    assert {"subject": "saved", "text": DOWN.message} in hook.requests
