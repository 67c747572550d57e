import re
import tomllib
from pathlib import Path

import pytest
import yaml

from crossneedle.config.catalog import shipped_entries
from crossneedle.config.conflicts import LayoutCounts
from crossneedle.config.entries import dump_entry, parse_entry
from crossneedle.config.load import load_study, read_overrides
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.ntrex import DOCUMENTS, all_files
from crossneedle.design.paper import PaperExperiment
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.io.files import ROOT
from crossneedle.runner.main import main
from crossneedle.runner.run import snakemake_command, take_config_files


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        path = tmp_path / "my-study.yaml"
        path.write_text(text, encoding="utf-8")
        return load_study([path], overrides)

    return load


def test_a_users_file_gets_the_defaults_and_nothing_of_the_demonstration(load):
    study = load("models: [gpt2]")
    assert study.study == "my-study"
    assert (study.corpus.source, study.corpus.path) == ("ntrex", None)
    assert study.languages == study.prompt_languages == ("cmn", "deu", "eng", "rus", "tur")
    assert (study.sizes, study.prompts, study.layouts, study.prior) == (
        (1000,),
        ("name_only",),
        "all",
        "weak",
    )
    assert len(study.haystacks) == 4
    assert (study.seed, study.store, study.budget_usd) == (1, Path("store"), 10)


def test_prompt_languages_follow_languages_even_from_the_command_line(load):
    assert load("models: [gpt2]\nlanguages: [English, de]").prompt_languages == ("deu", "eng")
    assert load("models: [gpt2]\nlanguages: [en, de]", languages=["tr", "ru"]).prompt_languages == (
        "rus",
        "tur",
    )


def test_the_order_of_a_list_matters_only_for_the_models(load):
    one = load("models: [gpt2, simulated]\nsizes: [1000, 2500]\nlanguages: [deu, eng]")
    assert one == load("models: [gpt2, simulated]\nsizes: [2500, 1000]\nlanguages: [eng, deu]")
    assert load("models: [simulated, gpt2]").models == ("simulated", "gpt2")


def test_a_size_with_a_thousands_separator_is_one_size(load):
    assert load("models: [gpt2]\nsizes: [25,000]").sizes == (25000,)


def test_an_entry_without_a_name_changes_the_shipped_one_and_one_with_a_name_stands_alone(load):
    def entry(fields):
        return load(f"models: [qwen3-4b]\nmodel_catalog: {{qwen3-4b: {fields}}}").model_catalog["qwen3-4b"]

    changed = entry("{backend: transformers, max_model_len: 999}")
    assert (changed.name, changed.backend, changed.max_model_len) == ("Qwen/Qwen3-4B", "transformers", 999)
    assert changed.chat_template_kwargs == {"enable_thinking": False}
    assert entry("{chat_template_kwargs: {a: 1}}").chat_template_kwargs == {"enable_thinking": False, "a": 1}
    assert entry("{rope_scaling: {type: yarn, factor: 4}}").rope_scaling == {
        "rope_type": "yarn",
        "factor": 4.0,
    }
    assert dump_entry(entry("{name: org/mine}")) == {"backend": "transformers", "name": "org/mine"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("langauges: [deu, eng]", "langauges: there is no such key. Did you mean 'languages'?"),
        ("corpus: {sorce: starter}", "Did you mean 'source'?"),
        ("corpus: starter", "corpus: this should be a mapping"),
        ("models: [qwen3-4]", "no model 'qwen3-4'. Did you mean 'qwen3-4b'?"),
        ("models: [gpt2, gpt2]", "models: 'gpt2' is listed twice"),
        ("models: []", "names no model and no counts"),
        ("languages: [deu, German]", "languages: 'deu' is listed twice"),
        ("languages: [deu, Englsh]", "Englsh"),
        ("languages: [deu]", "at least two languages"),
        ("languages: deu", "at least two languages"),
        ("prompt_languages: []", "the list is empty"),
        ("sizes: [1000, 1000]", "listed twice"),
        ("sizes: [0]", "0 is the sources alone"),
        ("sizes: [large]", "sizes:"),
        ("layouts: 3", "even number"),
        ("layouts: 38", "even number"),
        ("prompts: [opne]", "Did you mean 'open'?"),
        ("haystacks: [bilingual]", "bilingual_conflict"),
        ("prior: strong", "'weak' or 'paper'"),
        ("study: ../elsewhere", "not a path"),
        ("study: /tmp/x", "not a path"),
        ("study: a<i>b", "read <i> as a variable"),
        ("languages: [de, en, fr, es, it, pl, ru, tr]\nreplicates: 1000", "18,432,000 queries for each"),
        ("models: [gpt2, simulated]\nreplicates: 445", "2,002,500 queries for each model, and 4,005,000"),
        ("prompt_catalog: {p: {eng: 'Read {documents}.'}}", "p in eng holds {documents}"),
        ("prompt_catalog: {p: {eng: '{{ context }} {question}'}}", "holds { context }"),
        ("study: ..", "not a path"),
        ("study: a\\b", "not a path"),
        ("model_catalog: {m: {backend: vlm, name: x}}", "Did you mean 'vllm'?"),
        ("model_catalog: {m: {backend: vllm}}", "model_catalog.m.name: this key is needed"),
        ("model_catalog: {m: {name: x, dtyp: auto}}", "Did you mean 'dtype'?"),
        ("model_catalog: {m: {name: x, gpus: 2}}", "needs `backend: vllm`"),
        ("model_catalog: {m: {name: x, answer_budget: {opne: 9}}}", "Did you mean 'open'?"),
        ("model_catalog: {m: {backend: vllm, name: x, engine_args: {dtype: half}}}", "Use dtype"),
        ("model_catalog: {m: {backend: simulated, reader: {langauges: {}}}}", "Did you mean 'languages'?"),
        ("model_catalog: {m: {name: x, rope_scaling: {factor: 4}}}", "give its `rope_type`"),
        ("model_catalog: {m: vllm}", "an entry is a mapping"),
        ("model_catalog: {pooled: {name: x}}", "cannot be a model's id"),
        ("sizes: [1000", "line"),
    ],
)
def test_bad_input_is_explained_in_a_few_lines(load, text, message):
    with pytest.raises(UserError, match=re.escape(message)) as raised:
        load(text if text.startswith("models") else f"models: [gpt2]\n{text}")
    assert "my-study.yaml" in str(raised.value)
    assert len(str(raised.value).splitlines()) <= 4


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.yaml"):
        load_study([tmp_path / "absent.yaml"])


@pytest.mark.parametrize("model_id", sorted(shipped_entries()))
def test_each_shipped_entry_is_valid_and_survives_a_shard_file(model_id):
    entry = parse_entry(shipped_entries()[model_id])
    assert parse_entry(dump_entry(entry)) == entry


def test_the_papers_study_has_twelve_models_three_of_them_eastern():
    study = load_study([ROOT / "config" / "paper.yaml"])
    origins = [study.model_catalog[model].origin for model in study.models]
    assert (len(origins), origins.count("east")) == (12, 3)
    assert all(study.model_catalog[model].rope_scaling for model in ("qwen3-4b", "glm-4-9b"))


@pytest.mark.parametrize(
    ("arguments", "files", "rest"),
    [
        ("--configfile a.yaml tables -n", ["a.yaml"], ["tables", "-n"]),
        ("-R plan --configfile a.yaml tables", ["a.yaml"], ["tables", "-R", "plan"]),
        ("plan --configfile=a.yaml", ["a.yaml"], ["plan"]),
        ("--configfiles a.yaml b.yml report", ["a.yaml", "b.yml"], ["report"]),
    ],
)
def test_a_target_is_not_taken_for_a_config_file(arguments, files, rest):
    assert take_config_files(arguments.split()) == ([Path(file) for file in files], rest)


@pytest.mark.parametrize("arguments", [["--configfile"], ["--configfile", "-n"], ["mine.yaml"]])
def test_a_config_file_given_wrongly_does_not_run_the_demonstration(arguments):
    with pytest.raises(UserError, match="--configfile"):
        take_config_files(arguments)


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        ("seed=010", 10),
        ("margin=True", True),
        ("languages=[no,de]", ["no", "de"]),
        ("sizes=[25,000]", [25000]),
        ("sizes=[2,500]", [2500]),
        ("sizes=[100,250]", [100, 250]),
        ("corpus={source: folder, path: a=b}", {"source": "folder", "path": "a=b"}),
        ("translator=", None),
    ],
)
def test_a_value_on_the_command_line_is_read_as_in_a_file(entry, value):
    assert list(read_overrides([entry]).values()) == [value]


def test_a_target_may_follow_config_entries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = snakemake_command(["--config", "seed=2", "study=2027_01_04", "tables", "-n"])
    assert command[-4:] == ["--snakefile", str(ROOT / "Snakefile"), "tables", "-n"]
    study = load_study([Path(command[command.index("--configfile") + 1])])
    assert (study.seed, study.study) == (2, "2027_01_04")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--config tables", "KEY=VALUE"), ("--config", "needs a value"), ("-C sede=2", "Did you mean 'seed'")],
)
def test_a_faulty_config_entry_is_refused_before_snakemake_starts(arguments, message):
    with pytest.raises(UserError, match=message):
        snakemake_command(arguments.split())


def test_the_help_names_every_target_of_the_manual(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    listed = re.search("Targets: (.*)", capsys.readouterr().out)[1]
    rows = (ROOT / "docs" / "reference" / "commands.md").read_text(encoding="utf-8").split("\n## ")[1]
    targets = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", rows, re.MULTILINE)))
    assert set(re.findall(r"\w+", listed)) == set(targets)


def test_braces_that_are_no_placeholder_stay_text(load):
    text = r'{question} Reply as {"name": "..."}, {} or \boxed{name}.'
    study = load(f"models: [gpt2]\nprompt_catalog: {{p: {{eng: '{text}'}}}}")
    assert study.prompt_catalog["p"]["eng"] == text


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "layouts: 4\nreplicates: 2\nsizes: [500, 900]\nprompt_languages: [eng]",
        "pairs: {per_language: 2}\nprompt_languages: pair\nname_scripts: [latin, native]",
        "layouts: 28\nhaystacks: [bilingual_conflict, monolingual_agree]\nprompts: [open, warned]",
    ],
)
def test_queries_are_counted_without_making_them(load, keys):
    study = load(f"models: [gpt2]\n{keys}")
    corpus = Corpus("", "", (), {})
    trials = Design(study, corpus, PaperExperiment(study, corpus, {})).trials()
    assert study.queries_per_model(study.conflict_source.layout_counts(study)) == len(list(trials))


def test_the_limit_on_queries_leaves_room_for_large_studies(load):
    paper = [ROOT / "config" / "paper.yaml"]
    assert load_study(paper).queries_per_model(LayoutCounts(24, 12)) == 22_500
    assert load_study(paper, {"replicates": 74}).replicates == 74
    with pytest.raises(UserError, match="20,250,000 in all"):
        load_study(paper, {"replicates": 75})
    languages = [tag for tag in all_files() if tag != DOCUMENTS][:128]
    sparse = load("models: [gpt2]\npairs: {per_language: 4}\nprompt_languages: pair", languages=languages)
    assert sparse.queries_per_model(LayoutCounts(24, 12)) == 41_472


def test_the_environment_installs_what_the_package_depends_on():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    through_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"][-1]["pip"]
    assert [one for one in dependencies if one not in through_pip and not one.startswith("torch")] == []
