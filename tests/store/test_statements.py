"""Every named statement is valid and used, and every one that the source names exists."""

import ast
import re
from pathlib import Path

import duckdb
import pytest

from cloudir.store.engine import run
from cloudir.store.live import Store
from cloudir.store.session import statement

ROOT = Path(__file__).parents[2]
DEFINED = [
    f"{path.stem}.{name}"
    for path in sorted((ROOT / "sql" / "statements").glob("*.sql"))
    for name in re.findall(r"^-- name: (.*)", path.read_text(), flags=re.MULTILINE)
]
FILES = {name.partition(".")[0] for name in DEFINED}
RUNNERS = ("execute", "frame", "records", "rows", "statement", "values")


@pytest.fixture(scope="module")
def source():
    folders = ("src", "deployments", "flows", "tasks")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def strings(nodes):
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def error_of(session, name):
    try:
        for part in duckdb.extract_statements(statement(name)):
            if part.type == duckdb.StatementType.CREATE:  # cannot be prepared, so it is run
                run(session.connection, part.query, dict.fromkeys(part.named_parameters))
            else:
                run(session.connection, f"PREPARE prepared AS {part.query}")
    except duckdb.Error as error:
        return str(error)
    return None


def test_every_statement_prepares_on_a_new_store_or_vault(tmp_path):
    store = Store(tmp_path)
    # Those that make temporary tables go first, because others read those tables.
    names = sorted(DEFINED, key=lambda name: "CREATE " not in statement(name))
    with store.transaction() as live, store.vault() as vault:
        for session in (live, vault):
            session.connection.commit()  # in a transaction, one error would fail all that follow
        failed = {name: error for name in names if (error := error_of(live, name))}
        failed = {name: error for name, error in failed.items() if error_of(vault, name)}
        for session in (live, vault):
            session.connection.begin()
    assert failed == {}


def test_no_name_is_defined_twice():
    assert sorted(DEFINED) == sorted(set(DEFINED))


def test_every_statement_is_used(source):
    written = strings(source)
    # The source may also give a name in two parts, as f"validation.{suite}" and "items".
    prefixes = strings(node.values[0] for node in source if isinstance(node, ast.JoinedStr))
    composed = {file + "." + name for file in FILES if f"{file}." in prefixes for name in written}
    assert set(DEFINED) - written - composed == set()


def test_every_statement_that_the_source_names_exists(source):
    calls = (node for node in source if isinstance(node, ast.Call))
    named = {
        text
        for call in calls
        for argument in call.args
        if ast.unparse(call.func).rpartition(".")[2] in RUNNERS
        for text in strings(ast.walk(argument))
        if re.fullmatch(r"\w+\.\w+", text)
    }
    assert len(named) > len(DEFINED) / 2
    assert named - set(DEFINED) == set()
