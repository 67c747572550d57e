# The study's settings, and the names that every rule file uses.

import os
import sys
from pathlib import Path

# For this process and its jobs, the package beside the rules comes before any installed one.
SCRIPTS = str(Path(str(workflow.current_basedir)).resolve().parent / "scripts")
sys.path.insert(0, SCRIPTS)
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [SCRIPTS, os.getenv("PYTHONPATH")])))

from crossneedle.runner import outdated
from crossneedle.runner.inputs import protect_inputs
from crossneedle.analysis.schemas import CHECKED_ITEMS, HEADS, KNOCKOUTS, LOSSES, PULLS, READING
from crossneedle.config.load import NOTHING_TO_MEASURE, load_study, read_overrides
from crossneedle.inference.cards import visible_cards
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import canonical_json
from crossneedle.io.files import PROGRAM, ROOT, WORKFLOW, file_digest, read_json
from crossneedle.corpus.phrases import language_files
from crossneedle.inference.settings import folder_name
from crossneedle.inference.stages import listing
from crossneedle.inference.stages.listing import STAGES, files_named, stages_of
from crossneedle.report import files as report_files

try:
    # From the files themselves, not from `config`: Snakemake's YAML reads 25,000 as two numbers.
    GIVEN = workflow.config_settings
    SETTINGS = load_study(GIVEN.configfiles, read_overrides(GIVEN.config_args))
    if workflow.is_main_process:
        protect_inputs(SETTINGS, GIVEN.configfiles)
except UserError as error:
    sys.exit(str(error))

RESULTS = f"results/{SETTINGS.study}"
WORK = f"{RESULTS}/work"
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = str(ROOT / "environment.yml")

GIVEN_CORPUS = f"{RESULTS}/{listing.GIVEN_CORPUS}"
CORPUS = f"{RESULTS}/{listing.corpus_file(SETTINGS)}"
DESIGN = f"{RESULTS}/{listing.DESIGN}"
QUERIES = f"{RESULTS}/{listing.QUERIES}"
IS_SCANNED = SETTINGS.conflict_source.is_scanned
SCAN_FILES = [f"{RESULTS}/{name}" for name in ("work/scan.json", *report_files.OF_A_SCAN) if IS_SCANNED]
FACT_FILES = [f"{RESULTS}/{report_files.FACT_TABLE}"] if IS_SCANNED else []
# Written as each run starts.
RUN = f"{RESULTS}/{listing.RUN}"
ANSWERS = f"{RESULTS}/answers.parquet" if SETTINGS.models else []
SCORED = [f"{RESULTS}/{listing.SCORED}"] if SETTINGS.judge else []
JUDGE_RECORD = [f"{RESULTS}/{listing.JUDGE_RECORD}"] if SETTINGS.judge else []
# Our choices beside the user's labels.
ITEMS = f"{RESULTS}/{CHECKED_ITEMS}" if SETTINGS.checked else []
PROVENANCE = f"{RESULTS}/provenance.json"
SUMMARY = f"{RESULTS}/summary.txt"
GATE_FILES = [f"{RESULTS}/gate.tsv", f"{RESULTS}/gate.md"] if SETTINGS.gate else []

MODEL_FOLDER = f"{WORK}/models/{{model}}"
MODEL_IDS = {folder_name(model_id): model_id for model_id in sorted(SETTINGS.models)}
PLANS = expand(f"{MODEL_FOLDER}/plan", model=MODEL_IDS)
RESPONSES = expand(f"{MODEL_FOLDER}/responses.parquet", model=MODEL_IDS)
DESCRIPTIONS = expand(f"{RESULTS}/{listing.DESCRIPTION}", model=MODEL_IDS)


def files_of(patterns, model_ids):
    """Return the paths of a stage's `needs` or `makes`, for these of its models."""
    return [f"{RESULTS}/{file}" for one in patterns for file in files_named(one, SETTINGS, model_ids)]


STAGE_FILES = [file for stage, name in stages_of(SETTINGS) for file in files_of(stage.makes.values(), [name])]
# Every target asks for these too. Snakemake does not rebuild a missing intermediate file for a result that
# exists, so after a failed run it would take the results of an older config for up to date.
UPSTREAM = (
    [*SCAN_FILES, GIVEN_CORPUS, *FACT_FILES, DESIGN, *SCORED, *STAGE_FILES, ANSWERS]
    if SETTINGS.models
    else []
)
NEEDLE_LANGUAGES = sorted({*SETTINGS.languages, *SETTINGS.question_languages})


include: "workers.smk"


wildcard_constraints:
    model="[^/]+",


def settings_json(*keys):
    """Return a rule's slice of the settings. Snakemake notices a change in a string, not an object."""
    text = canonical_json(SETTINGS.model_dump(mode="json", include=set(keys) or None))
    # From a function, or Snakemake would look for wildcards in its braces.
    return lambda wildcards: text


def asks_gate():
    """Tell whether this run may pay for asking stored answers again. Call it only after parsing."""
    targets = {os.path.relpath(target) for target in workflow.dag_settings.targets}
    return bool(SETTINGS.gate) and not targets.isdisjoint(["gate", "judge_gate", *GATE_FILES])


def as_inputs(paths):
    """Return those of a user's files that can be inputs. Give `contents_of` all as a param too.

    Snakemake would take {x} or <x> in a path for a variable.
    """
    return [str(path) for path in paths if not set(str(path)) & set("{}<")]


def contents_of(paths):
    """Return each file's digest. Snakemake goes by dates, and misses a file replaced with an older one."""
    return [file_digest(Path(path)) for path in paths]


def label_contents(wildcards):
    """Return the digest of the file `checked`. It is no input, since the target `sample` may write it."""
    if SETTINGS.checked and not os.path.isfile(SETTINGS.checked):
        sys.exit(
            f"checked: there is no file {SETTINGS.checked}. Check its name, or leave the key out until you "
            "have labelled the sheet of the target `sample`."
        )
    return contents_of(filter(None, [SETTINGS.checked]))


def covariate_contents(wildcards):
    """Return the digest of each table under `explain`. It is for a job to report one that is missing."""
    return contents_of(filter(os.path.isfile, SETTINGS.covariate_tables))


def needle_files(wildcards):
    """Return the path of each language's file. In a study of facts, a language may have none."""
    try:
        return {tag: str(path) for tag, path in language_files(SETTINGS).items()}
    except UserError as error:
        sys.exit(str(error))


def needle_inputs(wildcards):
    return as_inputs(needle_files(wildcards).values())


def needle_settings(wildcards):
    files = needle_files(wildcards)
    return canonical_json({"files": files, "contents": contents_of(files.values())})
