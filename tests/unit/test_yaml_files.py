"""A config's YAML, from its text to the settings and prompts that a study gets."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from snakemake.common.configfile import load_configfile

from crossneedle.config.load import load_study, read_overrides
from crossneedle.design.build import checked_design
from crossneedle.domain.errors import UserError
from crossneedle.io.yaml_files import as_yaml, parse_mapping, read_mapping
from crossneedle.runner.material import read_material
from crossneedle.runner.run import snakemake_command


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "study.yaml").write_bytes(text.encode())
        return path

    return write


@pytest.fixture(params=["./run", "snakemake"])
def load(request, file, tmp_path, monkeypatch):
    """Read a config as the Snakefile does: from what ./run hands over, or from the user's own arguments."""
    monkeypatch.chdir(tmp_path)

    def load(text, *entries):
        path = file(text)
        if request.param == "snakemake":
            return load_study([path], read_overrides(entries))
        command = snakemake_command(["--configfile", str(path), *(["--config", *entries] if entries else [])])
        handed_over = Path(command[command.index("--configfile") + 1])
        assert "models" in load_configfile(handed_over)
        return load_study([handed_over])

    return load


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sizes: [25,000]", [25000]),
        ("sizes: [2,500]", [2500]),
        ("sizes: [1,000, 2,500]", [1000, 2500]),
        ("sizes: [10,000, 22,500]", [10000, 22500]),
        ("sizes: [25 000, 1\u00a0000]", [25000, 1000]),
        ("sizes:\n  - 25,000\n  - 25 000", [25000, 25000]),
        ("sizes: [1000,2500]", [1000, 2500]),
        ('{"sizes":[0,500,1000]}', [0, 500, 1000]),
        ("sizes: [500,1000]", [500, 1000]),
        ("sizes: [100, 250]", [100, 250]),
        ("stop_ids: [1,106]", [1, 106]),
        ("seed: 010", 10),
        ("a: qui\xa0?", "qui\xa0?"),
        ("a: {1.1: x, 1.10: y, true: z}", {"1.1": "x", "1.10": "y", "true": "z"}),
        ("a: [2026-13-45, =]", ["2026-13-45", "="]),
        ("```yaml\na: 1\n```\n", 1),
        ("a: [no, on, 'true', true, FALSE, ~]", ["no", "on", "true", True, False, None]),
        ("a: [1:30, 2026-01-31, 1e-3, 0.5]", ["1:30", "2026-01-31", 0.001, 0.5]),
        ("a: {x: &base {p: 1, q: 2}, y: {<<: *base, q: 3}}", {"x": {"p": 1, "q": 2}, "y": {"p": 1, "q": 3}}),
        ('{\n\t"a": "e\\u0301 \\ud83d\\ude00"\n}', "é 😀"),
    ],
)
def test_yaml_values(file, text, value):
    assert list(read_mapping(file(text)).values()) == [value]


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n"])
def test_empty_yaml(file, text):
    assert read_mapping(file(text)) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nsizes: [100,250]", "line 2: sizes: '100,250' is ambiguous"),
        ("sizes: [0,100,250]", "ambiguous"),
        ("sizes: [1,000,2,500]", "ambiguous"),
        ("sizes: [25.000]", "line 1: sizes: '25.000' is ambiguous"),
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is already set"),
        ("a:\n\tb: 1", "(?s)line 2.*Indent with spaces"),
        ("a: “text”", "line 1.*curly quotes"),
        ("a: 1\nb: [1, 2\nc: 3", "(?s)line 2.*bracket"),
        ('a: "C:\\users"', "single quotes"),
        ("a:\n  - {person} said so", "(?s)line 2.*quotes"),
        ("a: 1\n---\nb: 2", "line 2.*another document"),
        ("- a", "key: value"),
        ("a: &a [*a]", "Circular"),
        ("a: &a {p: 1}\nb:\n  <<: *a\n  q: 1\n  q: 2", "line 5: 'q' is already set"),
        ("a: 1\nb: one\ttwo", "(?s)line 2.*A text with a tab needs quotes"),
        ("a:\n\xa0\xa0b: 1", "line 2.*no-break space"),
        ("a: 1\nb: 'x\x85y'", "line 2.*U\\+0085"),
        ("a:\xa01\nb: 2", "line 1.*no-break space"),
        ("a: 1\nb:\xa02\nc: 3", "line 2.*no-break space"),
        ("a: 1\nb: x\x00", "line 2.*U\\+0000"),
        ("a: !!int x", "not valid YAML"),
        ("a: " + "[" * 600, "not valid YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_faults(file, text, message):
    with pytest.raises(UserError, match=message) as caught:
        read_mapping(file(text))
    assert str(caught.value).count("\n") <= 2


@given(st.text("ab01 ,:-[]{}\"'\n\t&*!|>#%?“", max_size=30))
def test_any_yaml_is_read_or_refused_plainly(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(f"sizes: {text}", encoding="utf-8")
    try:
        result = read_mapping(path)
    except UserError as error:
        result = error
    assert "sizes" in result if isinstance(result, dict) else str(path) in str(result)


def first_messages(study):
    files = {tag: Path(__file__).parents[2] / f"resources/needles/{tag}.yaml" for tag in study.languages}
    design = checked_design(study.design, read_material(study), files)
    return [message.content for message in design.prompt(next(design.trials())).messages]


OWN_PROMPT = """\
models: [simulated]
conflicts: {source: starter, limit: 1}
languages: [de, en]
prompts: [p]
prompt_catalog:
  p:
"""


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("|\n      \tName\tValue\t\n      \t- one  \n", "\tName\tValue\t\n\t- one  \n"),
        ("|\r\n      a\tb\t\r\n      c\r\n", "a\tb\t\nc\n"),
        ('"a\tb\\tc\t"', "a\tb\tc\t"),
        ("'\ta, b:\xa0c,\xa0d\xa0# e\xa0'", "\ta, b:\xa0c,\xa0d\xa0# e\xa0"),
        ('"e\u0301 \u0958 a\u2028b 😀"', "e\u0301 \u0958 a\u2028b 😀"),
    ],
)
def test_a_whole_prompt_reaches_the_model_as_given(load, written, text):
    assert first_messages(load(f"{OWN_PROMPT}    system: {written}"))[0] == text


def test_an_instruction_keeps_its_tabs_and_loses_only_its_last_line_break(load):
    texts = "    deu: &text |\n      {question}\t\n      \t- Name\tValue\t\n    eng: *text"
    assert first_messages(load(OWN_PROMPT + texts))[0].endswith("?\t\n\t- Name\tValue\t")


@pytest.mark.parametrize(
    "written",
    ["1.1", "1.10", "3", "2026-11-01", "007", "089", "1e3", "1234e56", "12e4567", "0x1F", "1_0", "+1"],
)
def test_a_text_key_keeps_what_looks_like_a_number(load, written):
    entry = f"{{backend: python, name: 'a.py:f', revision: {written}}}"
    in_a_file = load(f"study: {written}\nmodels: [{written}]\nmodel_catalog: {{{written}: {entry}}}")
    in_arguments = load(
        "", f"study={written}", f"models=[{written}]", f"model_catalog={{{written}: {entry}}}"
    )
    for study in (in_a_file, in_arguments):
        assert (study.study, study.models) == (written, (written,))
        assert study.model_catalog[written].keyed_settings(written)["revision"] == written


def test_a_number_stays_a_number_however_it_is_spelt(load):
    arguments = "{a: 0.90, b: 1e-5, c: 010}"
    study = load(
        "models: [m]\nseed: 010\nbudget_usd: 2.50\nshard_tokens: 1,000\n"
        f"model_catalog: {{m: {{name: x, temperature: 0.70, chat_template_kwargs: {arguments}}}}}"
    )
    entry = study.model_catalog["m"]
    assert f"{study.seed} {study.budget_usd} {study.shard_tokens} {entry.temperature}" == "10 2.5 1000 0.7"
    assert json.dumps(entry.chat_template_kwargs) == '{"a": 0.9, "b": 1e-05, "c": 10}'


def test_a_count_with_a_full_stop_is_ambiguous(load):
    with pytest.raises(UserError, match=r"shard_tokens: '25\.000' is ambiguous"):
        load("models: [gpt2]\nshard_tokens: 25.000")


@given(st.text())
def test_any_prompt_survives_the_handover(text):
    settings = {"prompt_catalog": {"p": {"system": text}}}
    assert parse_mapping(as_yaml(settings), "handover") == settings
