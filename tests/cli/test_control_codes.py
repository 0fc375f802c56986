import json
import re

import pytest

TEXT = "\x1b=Checkout \x1b[2J\x9b2J\x7f\x07 fails\r"
QUERY = f"SELECT '{TEXT}' AS \"a{TEXT}\", ['{TEXT}'] AS list, {{'{TEXT}': 1}} AS struct"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_no_control_code_is_printed(home, cloudir, form):
    shown = cloudir("sql", QUERY, "--format", form).out.replace("\r\n", "\n")
    assert "Checkout" in shown
    assert re.findall(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown) == []


def test_json_loses_nothing(home, cloudir):
    [row] = json.loads(cloudir("sql", QUERY, "--format", "json").out)
    assert row == {f"a{TEXT}": TEXT, "list": [TEXT], "struct": {TEXT: 1}}


def test_a_formula_behind_a_control_code_stays_text(home, cloudir):
    assert cloudir("sql", QUERY, "--format", "csv").out.splitlines()[1].startswith("'=Checkout")
