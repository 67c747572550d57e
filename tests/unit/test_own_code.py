"""Which of a user's files key a function's answers, and how a function inside a package is found."""

from pathlib import Path

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.function.inspector import FunctionInspector
from crossneedle.io.files import file_digest, write_text
from support.stages import Stages

ANSWER = "def answer(question, documents):\n    {lazy}\n    return documents[{which}]['text']\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        write_text(Path(name), text)


def revision(name):
    return FunctionInspector(parse_entry({"backend": "python", "name": name})).files_digest(Path("store"))


@pytest.mark.parametrize(
    ("name", "statement", "others"),
    [
        ("app/search.py:answer", "from .pick import WHICH", {"app/__init__.py": ""}),
        ("app/search.py:answer", "from app.pick import WHICH", {"app/__init__.py": ""}),
        ("app/search.py:answer", "from .pick import WHICH", {}),
        ("app/search.py:answer", "from middle import WHICH", {"app/middle.py": "from pick import *"}),
        ("app.search:answer", "from . import WHICH", {"app/__init__.py": "from .pick import WHICH"}),
        ("app.search:answer", "WHICH = __import__('importlib').import_module('app.pick').WHICH", {}),
        ("app.search:answer", "import sys; sys.path.append('app'); from pick import WHICH", {}),
    ],
)
def test_an_edit_to_an_imported_file_gives_new_answers(name, statement, others):
    write({"app/search.py": ANSWER.format(lazy=statement, which="WHICH"), **others})
    stages = Stages(Path(), {"backend": "python", "name": name})
    for which, outcome in enumerate(("x1", "x2")):
        write({"app/pick.py": f"WHICH = {which}"})
        before = revision(name)
        assert stages.run()["outcome"].to_list() == [outcome] * 16
        assert revision(name) == before


def test_a_function_that_imports_only_libraries_keeps_the_key_of_its_file():
    code = ANSWER.format(lazy="import json, os.path, polars, crossneedle, not_installed", which=0)
    write({"app/search.py": code, "app/__init__.py": "VERSION = 1", "app/unused.py": ""})
    assert revision("app/search.py:answer") == file_digest(Path("app/search.py"))


def test_the_key_follows_imports_in_a_circle_and_no_other_file():
    write({"a.py": "import b", "b.py": "import a\nfrom lib import c", "lib/c.py": "", "lib/d.py": ""})
    first = revision("a.py:answer")
    write({"lib/d.py": "X = 1"})
    assert revision("a.py:answer") == first
    write({"lib/c.py": "X = 1"})
    assert revision("a.py:answer") != first


def test_a_module_that_is_not_there_is_named():
    write({"app/__init__.py": ""})
    with pytest.raises(UserError, match=r"There is no module app\.search"):
        revision("app.search:answer")
