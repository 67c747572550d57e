"""The manual agrees with the code. `mkdocs build` checks the links among its own pages."""

import re
import runpy
import subprocess

from crossneedle.analysis.columns import COLUMN_TYPES, ROWS
from crossneedle.config.entries import ENTRY_TYPES
from crossneedle.config.load import check_study
from crossneedle.config.schema import Study
from crossneedle.domain.factors import CONDITION
from crossneedle.io.yaml_files import parse_mapping
from support.studies import ROOT

REFERENCE = runpy.run_path(str(ROOT / "docs" / "generate_reference.py"))


def tracked(*patterns):
    listed = subprocess.run(
        ["git", "ls-files", *patterns], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return {ROOT / name: (ROOT / name).read_text(encoding="utf-8") for name in listed.stdout.splitlines()}


def test_the_reference_is_what_the_code_gives():
    for path, text in REFERENCE["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run docs/generate_reference.py."


def test_every_key_is_described():
    page = (ROOT / "docs" / "reference" / "keys.md").read_text(encoding="utf-8")
    models = [Study, *ENTRY_TYPES.values(), *REFERENCE["_NESTED"].values(), *REFERENCE["_ENTRIES"].values()]
    assert [key for model in models for key in model.model_fields if f"| `{key}`" not in page] == []


def test_every_file_and_column_is_described_and_no_other():
    assert ROWS.keys() == REFERENCE["FILES"].keys()
    assert {name for names in REFERENCE["FILES"].values() for name in names} - set(CONDITION) == set(
        COLUMN_TYPES
    )


def test_links_from_outside_the_site_and_pages_that_messages_name_exist():
    missing = []
    for path, text in tracked(
        "*.md", "*.py", "*.smk", "*.yaml", "*.rst", "*Snakefile", ":!tests/data"
    ).items():
        missing += [one for one in re.findall(r"\bdocs/[\w/-]+\.md", text) if not (ROOT / one).exists()]
        links = re.findall(r"\]\((?!https:|#)([^)#]+)", text) if path.suffix == ".md" else []
        missing += [f"{path}: {link}" for link in links if not (path.parent / link).exists()]
    assert missing == []


def test_its_configs_are_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.csv").write_bytes((ROOT / "resources" / "conflicts" / "example.tsv").read_bytes())
    blocks = re.findall(
        r"^```yaml\n(\w.*?)^```", "".join(tracked("docs/*.md").values()), re.MULTILINE | re.DOTALL
    )
    assert len(blocks) > 10
    base = {"study": "s", "conflicts": "starter", "languages": ["deu", "eng"], "models": ["granite-4.0-350m"]}
    for block in blocks:
        check_study(base | parse_mapping(block, "The manual"), block)
