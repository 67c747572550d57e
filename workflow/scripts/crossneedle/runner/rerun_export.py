"""Add to an export what lets a colleague run the study again with no model: its calls, and a config."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.analysis.schemas import PROPERTIES
from crossneedle.analysis.tsv import read_result
from crossneedle.config.entries import parse_entry
from crossneedle.config.explain import BUILT_IN, FERTILITY
from crossneedle.config.load import check_study
from crossneedle.config.local import ADAPTER
from crossneedle.config.schema import Study
from crossneedle.corpus.covariates import read_covariates
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.inference.models import declared_identity
from crossneedle.inference.protocol import Model
from crossneedle.inference.settings import folder_name
from crossneedle.inference.stages.loop import Details, copy_records, exported_works
from crossneedle.inference.stages.work import StageInputs
from crossneedle.inference.store.revisions import remember
from crossneedle.io.files import read_json, write_text
from crossneedle.io.notices import notice
from crossneedle.io.tsv import write_tsv
from crossneedle.io.yaml_files import parse_mapping
from crossneedle.report.export.folder import NO_REASON
from crossneedle.report.export.texts import restricted_articles
from crossneedle.report.public import short_paths
from crossneedle.runner.material import read_material
from crossneedle.scoring.labels import labelled_rows

_CONFIG, _STORE = "study.yaml", "store"
_RERUN = f"""
{_CONFIG}            The study, for this folder. It makes the tables and the report again, with no model:
                        cd THIS_FOLDER && crossneedle run --configfile {_CONFIG}
                      With a clone of Crossneedle, type PATH/TO/CLONE/run for `crossneedle run`.
store/                The model calls of this study, and of no other. Every model is frozen, so none is asked.
"""
_CHECKED, _COVARIATES = "checked.tsv", "covariates.tsv"
_LABELS = f"""\
{_CHECKED}           The labels that overrule our choices. The target `sample` puts them beside answers.
"""
_TOKENIZERS = """
A rerun counts fertility again, with each model's tokenizer. Where it cannot have one, it fits that model's
other properties without fertility, and their effects differ from those here.
"""
# Keys that name things on the exporting machine.
_OWN_COPY = ("path", "licence")
_LOCAL = (
    "corpus",
    "needles",
    "translations",
    "translator",
    "writer",
    "vllm_python",
    "checked",
    "fine_tuning",
)


def add_rerun(config: Mapping[str, Any], as_given: Path, export: Path) -> None:
    """Add the study's stored calls and a config to an export, or a note on why it cannot be run again.

    `config` has the study's whole settings, of which the export gets the public ones.
    """
    public, inputs = read_json(export.with_name("provenance.json"))["config"], StageInputs(export.parent)
    # Without the models that did not finish.
    inputs.study = Study.model_validate(config).model_copy(update={"models": tuple(public["models"])})
    design, queries = inputs.design, inputs.queries
    if restricted_articles(design.corpus) or not design.corpus.conflicts.shareable:
        return _give_up(export, "its prompts hold texts that may not be passed on.")
    works = exported_works(inputs)
    entries = {one.model_id: _frozen_entry(one.model, public["model_catalog"][one.model_id]) for one in works}
    settings = _exported_settings(public, design, Corpus.load(as_given), export) | {"model_catalog": entries}
    if not _gives_the_same_queries(settings, config, queries, export):
        return _give_up(export, "its texts, read from the export, would not give the very same queries.")
    store = export / _STORE
    for model in {work.model_id: work.model for work in works}.values():
        _remember_revision(_exported_model(model, entries, store))
    for work in works:
        copy_records(work, lambda model: _exported_model(model, entries, store), _public_details)
    if config["checked"]:
        settings["checked"] = _write_labels(Path(config["checked"]), export)
    if inputs.study.covariate_tables:
        settings["explain"] = _write_covariates(inputs.study, export)
    write_text(export / _CONFIG, _as_yaml(settings | {"counts": _copy_counts(config["counts"], export)}))
    _add_to_readme(export, _RERUN + (_LABELS if config["checked"] else ""))
    if FERTILITY in config["explain"]:
        _add_to_readme(export, _TOKENIZERS)
    return None


def _frozen_entry(model: Model, public: Mapping[str, Any]) -> dict[str, Any]:
    """Return a model's entry that only replays stored answers, and names nothing to call or load."""
    # Under the model's id, so that two files of one name stay apart.
    folder = f"./{folder_name(model.id)}"
    return {**public, "frozen": True} | model.entry.fields_for_export(folder, model.identity.revision)


def _exported_model(model: Model, entries: Mapping[str, Any], store: Path) -> Model:
    """Return the model as a rerun of the export will know it."""
    entry, kind, revision = parse_entry(entries[model.id]), model.identity.kind, model.identity.revision
    identity = declared_identity(model.id, entry, kind)
    settings = {**identity.settings, ADAPTER: model.identity.settings.get(ADAPTER)}
    identity = replace(identity, revision=revision, settings=settings)
    translator = model.translator and _exported_model(model.translator, entries, store)
    return replace(model, entry=entry, identity=identity, store=store, translator=translator)


def _remember_revision(model: Model) -> None:
    """Store the commit of a model's weights, so that its keys are found with no hub and after any push."""
    if model.entry.has_weights and model.identity.revision:
        remember(model.store, model.entry.name, model.entry.stated_revision, model.identity.revision)
    if adapter := model.entry.adapter_folder:
        remember(model.store, str(adapter), None, model.identity.settings[ADAPTER])


def _public_details(details: Details) -> Details:
    """Return a record's details without the text of an error or a local path."""
    public = dict(details)
    if "error" in public:
        public["error"] = NO_REASON
    if "served_model" in public:
        public["served_model"] = short_paths(public["served_model"])
    return public


def _exported_settings(
    config: Mapping[str, Any], design: Design, as_given: Corpus, export: Path
) -> dict[str, Any]:
    """Return the config for the export's folder, which names the export's own files or shipped data."""
    corpus = design.corpus
    settings = {key: value for key, value in config.items() if key not in _LOCAL and value is not None}
    settings["store"] = _STORE
    if settings.get("baseline_model") not in config["models"]:
        settings.pop("baseline_model", None)
    if design.settings.translates_first and config["translator"]:
        settings["translator"] = config["translator"]
    if (export / "needles").is_dir():
        settings["needles"] = "needles"
    if design.settings.conflict_source.needs_path or corpus.conflicts != as_given.conflicts:
        settings["conflicts"] = {"path": "conflicts.tsv", "licence": corpus.conflicts.licence}
    else:
        settings["conflicts"] = {key: one for key, one in config["conflicts"].items() if key not in _OWN_COPY}
    if corpus.articles:
        # A folder's reader makes double spaces single, which NTREX has.
        is_shipped = config["corpus"]["source"] != "folder" and corpus.articles == as_given.articles
        own = {"source": "folder", "path": "corpus"}
        settings["corpus"] = {"source": config["corpus"]["source"]} if is_shipped else own
    return settings


def _as_yaml(settings: Mapping[str, Any]) -> str:
    """Return the settings as JSON, which is YAML in which no text can be taken for a number, or is folded."""
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _gives_the_same_queries(
    settings: Mapping[str, Any], config: Mapping[str, Any], queries: pl.DataFrame, export: Path
) -> bool:
    """Tell whether the export's texts give the study's prompts, without which no answer would be found."""
    try:
        here = parse_mapping(_as_yaml({**settings, "counts": [], "explain": []}), _CONFIG)
        # What the colleague downloads is read from this machine's copy.
        for key in ("corpus", "conflicts"):
            if key in here and "path" not in here[key] and config[key]["path"]:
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


def _copy_counts(counts: Sequence[str], export: Path) -> list[str]:
    """Copy the files of imported counts into the export, and return their paths there."""
    names = [f"counts/{number}-{Path(path).name}" for number, path in enumerate(counts, start=1)]
    for path, name in zip(counts, names, strict=True):
        (export / "counts").mkdir(exist_ok=True)
        shutil.copyfile(path, export / name)
    return names


def _write_covariates(study: Study, export: Path) -> list[str]:
    """Write what was read from the user's tables of properties, and return the export's `explain`."""
    built_in = [name for name in study.explain if name in BUILT_IN]
    languages = sorted({*study.languages, *read_result(export, PROPERTIES)["language"]})
    columns = {
        name: [values[tag] for tag in languages]
        for name, values in read_covariates(study.explain, languages).items()
    }
    if not columns:
        return built_in
    write_tsv(export / _COVARIATES, pl.DataFrame({"language": languages, **columns}))
    return [*built_in, _COVARIATES]


def _write_labels(checked: Path, export: Path) -> str:
    """Write the user's labels without the sheet's texts and notes, and return the file's name."""
    labels = [row.cells for row in labelled_rows(checked)]
    write_tsv(export / _CHECKED, pl.DataFrame(labels, {"id": pl.String, "choice": pl.String}))
    return _CHECKED


def _give_up(export: Path, why: str) -> None:
    """Say in the terminal and in the export's README why it cannot be run again."""
    message = f"The export cannot be run again, and holds none of the store: {why}"
    notice(message)
    _add_to_readme(export, f"\n{message}\n")


def _add_to_readme(export: Path, text: str) -> None:
    with (export / "README.txt").open("a", encoding="utf-8") as readme:
        readme.write(text)
