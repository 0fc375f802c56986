import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.validation.language import is_english

ENGLISH = "Some customers could not sign in, because a certificate had expired. "
JAPANESE = "証明書の期限が切れたため、一部のお客様がサインインできませんでした。"


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (ENGLISH, True),
        ("DB down", True),
        ("Slow lookups in Kuala Lumpur, Malaysia. We see failures in Kuala Lumpur.", True),
        (ENGLISH * 6 + "The page said 'Zugriff wurde verweigert'.", True),
        (JAPANESE, False),
        (f"{JAPANESE} | {ENGLISH}", False),
        ("Certains clients ne pouvaient pas se connecter, car un certificat avait expiré.", False),
    ],
)
def test_a_report_is_english_unless_much_of_it_is_not(report, expected):
    assert is_english(report) is expected


@given(st.text())
def test_any_text_gets_an_answer(text):
    assert is_english(f"{ENGLISH * 50}\x00\x85\ufffe{text}")
