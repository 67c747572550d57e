"""Add to an export what lets a colleague run the study again with no model: its calls, and a config."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.load import check_study
from crossneedle.config.systems import SystemEntry
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design
from crossneedle.design.queries import query_table
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.inference.copying import answer_lines, copy_records
from crossneedle.inference.plans import Plan
from crossneedle.io.files import read_json, write_text
from crossneedle.io.notices import notice
from crossneedle.io.yaml_files import parse_mapping
from crossneedle.report.export.articles import restricted_articles
from crossneedle.runner.material import read_material
from crossneedle.runner.models import folder_name

_CONFIG = "study.yaml"
_RERUN = f"""
{_CONFIG}            The study, for this folder. It makes the tables and the report again, with no model:
                        cd THIS_FOLDER && crossneedle run --configfile {_CONFIG}
                      With a clone of Crossneedle, type PATH/TO/CLONE/run for `crossneedle run`.
store/                The model calls of this study, and of no other. An own system's are in systems/.
"""
_FAILED = (
    "{model} has failed queries: {count:,}. A rerun of the export asks them again, and leaves the model "
    "out if it cannot. To avoid that, run the study again until none fails, and then export it."
)
# Keys that name things on the exporting machine.
_LOCAL = ("corpus", "needles", "translations", "translator", "vllm_python")


def add_rerun(provenance: Path, as_given: Path, export: Path) -> None:
    recorded, work = read_json(provenance), provenance.with_name("work")
    config = recorded["config"]
    design, queries = Design.load(work / "design.json"), pl.read_parquet(work / "queries.parquet", glob=False)
    models = [Plan(work / "models" / folder_name(name) / "plan").model for name in config["models"]]
    systems = [model for model in models if isinstance(model.entry, SystemEntry)]
    settings, conflicts = _settings(config, design, Corpus.load(as_given), export), design.corpus.conflicts
    if restricted_articles(design.corpus) or (conflicts and not conflicts.shareable):
        return _give_up(export, "its prompts hold texts that may not be passed on.")
    if systems and design.settings.translates_first:
        return _give_up(
            export, "your own system's answers under `translate_first` cannot be given as a file."
        )
    if not _gives_the_same_queries(settings, config, queries, export):
        return _give_up(export, "its texts, read from the export, would not give the very same queries.")
    for model in models:
        if model in systems:
            name = f"systems/{folder_name(model.id)}.jsonl"
            write_text(
                export / name, "".join(json.dumps(line) + "\n" for line in answer_lines(model, design))
            )
            own = {"backend": "file", "name": name, "margin": False, "attention": False}
            settings["model_catalog"][model.id] = own | {"origin": model.entry.origin}
        else:
            probed = config["attention"] and model.entry.attention
            copy_records(model, design, queries, export / "store", probed=probed)
    settings["counts"] = _copied(config["counts"], export)
    write_text(export / _CONFIG, _written(settings))
    _add_to_readme(export, _RERUN)
    for model in models:
        if model not in systems and (failed := recorded["models"][model.id].get("failed")):
            _tell(export, _FAILED.format(count=failed, model=model.id))
    return None


def _settings(config: Mapping[str, Any], design: Design, as_given: Corpus, export: Path) -> dict[str, Any]:
    corpus = design.corpus
    settings = {key: value for key, value in config.items() if key not in _LOCAL and value is not None}
    # Should a call be missing after all, nothing is paid for it.
    settings |= {"store": "store", "budget_usd": 0, "model_catalog": dict(config["model_catalog"])}
    if settings.get("baseline_model") not in config["models"]:
        settings.pop("baseline_model", None)
    if design.settings.translates_first and config["translator"]:
        settings["translator"] = config["translator"]
    if (export / "needles").is_dir():
        settings["needles"] = "needles"
    if corpus.conflicts:
        settings["conflicts"] = {"path": "conflicts.tsv", "licence": corpus.conflicts.licence}
        if config["conflicts"]["source"] != "file" and corpus.conflicts == as_given.conflicts:
            settings["conflicts"] = {key: config["conflicts"][key] for key in ("source", "limit")}
    if corpus.articles:
        # A folder's reader makes double spaces single, which NTREX has.
        is_shipped = config["corpus"]["source"] != "folder" and corpus.articles == as_given.articles
        own = {"source": "folder", "path": "corpus"}
        settings["corpus"] = {"source": config["corpus"]["source"]} if is_shipped else own
    return settings


def _written(settings: Mapping[str, Any]) -> str:
    """JSON is YAML in which no text can be taken for a number, or is folded."""
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _gives_the_same_queries(
    settings: Mapping[str, Any], config: Mapping[str, Any], queries: pl.DataFrame, export: Path
) -> bool:
    """Otherwise the colleague's run would ask a model after all."""
    try:
        here = parse_mapping(_written({**settings, "counts": []}), _CONFIG)
        # What the colleague downloads is read from this machine's copy.
        for key in ("corpus", "conflicts"):
            if here.get(key, {}).get("source") in ("ntrex", "xquad") and config[key]["path"]:
                here[key]["path"] = Path(config[key]["path"]).absolute()
        with chdir(export):
            study = check_study(here, _CONFIG)
            found = {
                tag: phrase_file(tag, study.needles) for tag in (*study.languages, *study.question_languages)
            }
            files = {tag: file for tag, file in found.items() if file}
            again = query_table(checked_design(study.design, read_material(study), files))
    except UserError:
        return False
    # The spellings of a value are part of a key only for margins and probes.
    compared = pl.all() if study.margin or study.attention else pl.exclude("^(names|others).$")
    return again.select(compared).sort("query").equals(queries.select(compared).sort("query"))


def _copied(counts: Sequence[str], export: Path) -> list[str]:
    names = [f"counts/{number}-{Path(path).name}" for number, path in enumerate(counts, start=1)]
    for path, name in zip(counts, names, strict=True):
        (export / "counts").mkdir(exist_ok=True)
        shutil.copyfile(path, export / name)
    return names


def _give_up(export: Path, why: str) -> None:
    _tell(export, f"The export cannot be run again, and holds none of the store: {why}")


def _tell(export: Path, message: str) -> None:
    notice(message)
    _add_to_readme(export, f"\n{message}\n")


def _add_to_readme(export: Path, text: str) -> None:
    with (export / "README.txt").open("a", encoding="utf-8") as readme:
        readme.write(text)
