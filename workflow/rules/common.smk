# The study's settings, and the names that every rule file uses.

import os
import sys
from pathlib import Path

# For this process and its jobs, the package beside the rules comes before any installed one.
SCRIPTS = str(Path(str(workflow.current_basedir)).resolve().parent / "scripts")
sys.path.insert(0, SCRIPTS)
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [SCRIPTS, os.getenv("PYTHONPATH")])))

from crossneedle.cli import code_digest as code
from crossneedle.cli import broken_models, wiring
from crossneedle.cli.resources import ShardNeeds
from crossneedle.config.load import load_study
from crossneedle.config.local import needs_gpu_environment
from crossneedle.core.cards import visible_cards
from crossneedle.core.errors import UserError
from crossneedle.core.files import read_json
from crossneedle.core.hashing import canonical_json, file_digest
from crossneedle.core.paths import ROOT, WORKFLOW
from crossneedle.corpus.needles import needle_file

try:
    # From the files themselves, not from `config`: Snakemake's YAML reads 25,000 as two numbers.
    SETTINGS = load_study(workflow.config_settings.configfiles, workflow.config_settings.config)
except UserError as error:
    sys.exit(str(error))
SETTINGS = broken_models.without_left_out(SETTINGS)

RESULTS = f"results/{SETTINGS.study}"
WORK = f"{RESULTS}/work"
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = str(ROOT / "environment.yml")

CORPUS = f"{WORK}/corpus.json"
DESIGN = f"{WORK}/design.json"
ENGINES = f"{WORK}/engines.json"
QUERIES = f"{WORK}/queries.parquet"
ANSWERS = f"{RESULTS}/answers.parquet" if SETTINGS.models else []
PROVENANCE = f"{RESULTS}/provenance.json"

MODEL_FOLDER = f"{WORK}/models/{{model}}"
MODEL_LOGS = f"{LOGS}/models/{{model}}"
MODEL_IDS = {wiring.folder_name(model_id): model_id for model_id in SETTINGS.models}
# Every target asks for these too. Snakemake does not rebuild a missing intermediate file for a result that
# exists, so after a failed run it would take the results of an older config for up to date.
UPSTREAM = (
    [
        f"{WORK}/corpus_as_given.json",
        CORPUS,
        DESIGN,
        *expand(f"{MODEL_FOLDER}/responses.parquet", model=MODEL_IDS),
        ANSWERS,
    ]
    if SETTINGS.models
    else []
)
NEEDLE_LANGUAGES = sorted({*SETTINGS.languages, *SETTINGS.question_languages})

# Snakemake chooses its executor only after parsing, but only a remote one keeps a number of --jobs.
ON_CLUSTER = workflow.resource_settings.nodes is not None
RETRIES = 2 if ON_CLUSTER else None


wildcard_constraints:
    model="[^/]+",
    shard="[0-9a-f]+",


def settings_json(*keys):
    """A rule's slice of the settings. Snakemake notices a change in a string, but not in an object."""
    text = canonical_json(SETTINGS.model_dump(mode="json", include=set(keys) or None))
    # From a function, or Snakemake would look for wildcards in its braces.
    return lambda wildcards: text


def code_digest(script):
    return code.code_digest(WORKFLOW / "scripts" / f"{script}.py")


def as_inputs(paths):
    """Users' files. Snakemake takes braces for a wildcard, so give `contents_of` them as a param too."""
    return [str(path) for path in paths if not set(str(path)) & set("{}")]


def contents_of(paths):
    """Snakemake goes by dates, and so misses a file that was replaced with an older one."""
    return [file_digest(Path(path)) for path in paths]


def needle_files(wildcards):
    try:
        return [str(needle_file(language, SETTINGS.needles)) for language in NEEDLE_LANGUAGES]
    except UserError as error:
        sys.exit(str(error))


def needle_inputs(wildcards):
    return as_inputs(needle_files(wildcards))


def needle_settings(wildcards):
    files = needle_files(wildcards)
    return canonical_json({"files": dict(zip(NEEDLE_LANGUAGES, files)), "contents": contents_of(files)})


def entry_of(wildcards):
    return SETTINGS.model_catalog[MODEL_IDS[wildcards.model]]


def model_settings(wildcards):
    return canonical_json(wiring.model_settings(SETTINGS, MODEL_IDS[wildcards.model]))


def finished_shards(wildcards):
    plan = Path(checkpoints.plan_shards.get(model=wildcards.model).output.plan)
    place = "api" if entry_of(wildcards).backend == "openai" else "shard"
    shards = read_json(plan / "plan.json")["shards"]
    marks = [f"{WORK}/models/{wildcards.model}/answered/{shard}.{place}" for shard in shards]
    if not all(map(os.path.exists, marks)):
        # No model loads in a study that cannot finish. As a shard's input, this would rerun every finished
        # shard when a model is added; and with ancient(), Snakemake can drop a shard that has yet to run.
        checkpoints.prepare_engines.get()
    return marks


def interpreter(wildcards):
    if needs_gpu_environment(entry_of(wildcards)) and Path(ENGINES).exists():
        return read_json(Path(ENGINES))["gpu_python"] or sys.executable
    return sys.executable


def shard_needs(wildcards, input):
    return ShardNeeds.read(entry_of(wildcards), Path(input.plan), wildcards.shard, Path(input.fetched))


def shard_threads(wildcards):
    """On one machine an engine takes every core, so that one shard runs at a time unless a profile differs."""
    entry = entry_of(wildcards)
    if entry.backend == "simulated":
        return 1
    return workflow.cores if workflow.local_exec else 4 * max(1, entry.gpus_needed)
