"""A back end declares what it can do, and the code outside it asks nothing else."""

import re
import sys
from importlib.util import find_spec

import pytest

from crossneedle.config.entries import ENTRY_TYPES, parse_entry
from crossneedle.domain.calls import (
    AnswerPayload,
    Call,
    ForkSearch,
    KnockoutPayload,
    Limits,
    MarginPayload,
    TranslationPayload,
)
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import Inspector, inspector_of
from crossneedle.inference.protocol import Model, open_backend
from crossneedle.inference.store.keys import Identity
from crossneedle.io.files import PACKAGE, WORKFLOW

_NAME = rf"""["'](?:{"|".join(ENTRY_TYPES)})["']"""
_BACKEND = r"""backend["']?[\])]?"""
_SUBCLASSES = {
    one.__name__ for entry in ENTRY_TYPES.values() for one in entry.__mro__ if one.__name__.endswith("Entry")
} - {"Entry"}
BRANCH_ON_A_BACK_END = re.compile(
    rf"""{_BACKEND}\s*(?:==|!=|(?:not\s+)?in\s*[(\[{{])\s*{_NAME}
    | {_NAME}\s*(?:==|!=)\s*[\w.\["'(]*backend
    | match\s+[\w.]*backend\s*:
    | (?:isinstance|issubclass)\((?:[^()]|\([^()]*\))*?(?:\([^()]*)?\b(?:{"|".join(_SUBCLASSES)})\b
    | case\s+(?:{"|".join(_SUBCLASSES)})\(
    """,
    re.VERBOSE,
)
WAYS = (("Ames",), ("Boyd",))
MARGIN = MarginPayload(WAYS)
KNOCKOUT = KnockoutPayload((), ())
SERVER = {"backend": "openai", "name": "m", "base_url": "http://127.0.0.1:9/v1"}


@pytest.mark.parametrize(
    "code",
    [
        'entry.backend == "openai"',
        'described["backend"] != "python"',
        'identity.backend not in ("vllm", "file")',
        '"simulated" == model.entry.backend',
        "match entry.backend:",
        "isinstance(catalog.get(name), PythonEntry | ApiEntry)",
        "isinstance(\n    entry, (int, DecodingEntry)\n)",
        "case LocalEntry():",
    ],
)
def test_the_search_finds_each_way_to_branch_on_a_back_end(code):
    assert BRANCH_ON_A_BACK_END.search(code)


def test_no_code_outside_the_back_ends_branches_on_which_one_it_has():
    """Declare the property that matters on `Entry` or `Inspector`, and read that."""
    sources = [*PACKAGE.rglob("*.py"), *WORKFLOW.glob("scripts/*.py"), *WORKFLOW.glob("rules/*.smk")]
    outside = [path for path in sources if not path.is_relative_to(PACKAGE / "inference" / "backends")]
    assert PACKAGE / "inference" / "protocol.py" in outside
    found = [
        f"{path.name}: {branch[0]}"
        for path in [*outside, WORKFLOW / "Snakefile"]
        for branch in BRANCH_ON_A_BACK_END.finditer(path.read_text(encoding="utf-8"))
    ]
    assert found == []


@pytest.mark.parametrize("backend", ENTRY_TYPES)
def test_each_entry_names_a_module_and_an_inspector_that_exist(backend):
    entry = parse_entry(SERVER if backend == "openai" else {"backend": backend, "name": "own.py:answer"})
    assert find_spec(f"crossneedle.inference.backends.{entry.module}")
    assert isinstance(inspector_of(entry), Inspector)


@pytest.mark.parametrize(
    ("fields", "payload", "message"),
    [
        (SERVER, MARGIN, "`openai` of m gives no log-probability.*transformers` or `backend: vllm`\\.$"),
        (SERVER, AnswerPayload(ForkSearch(WAYS, (), None)), "gives no log-probability"),
        ({"backend": "vllm", "name": "./none"}, KNOCKOUT, "That takes `backend: transformers`\\.$"),
        ({"name": "./none", "temperature": 0.5}, KNOCKOUT, "needs greedy decoding"),
        (
            {"backend": "file", "name": "none.jsonl"},
            TranslationPayload("Text.", 0, "eng", "deu", " ", ("de",), None),
            "`file` of m cannot translate",
        ),
    ],
)
def test_a_kind_of_call_that_is_not_served_is_refused_before_the_back_end_is_imported(
    tmp_path, monkeypatch, fields, payload, message
):
    entry = parse_entry(fields)
    monkeypatch.setitem(sys.modules, f"crossneedle.inference.backends.{entry.module}", None)
    model = Model("m", entry, Identity("answer", entry.backend, entry.name), tmp_path, "study")
    calls = [Call(str(one), (), "Who?", Limits(8, None), payload=one) for one in (AnswerPayload(), payload)]
    with pytest.raises(UserError, match=message):
        open_backend(model, calls)
