"""Check the user's config, and hand it to Snakemake with all other arguments. This is the command `run`."""

import os
import runpy
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from crossneedle.config.load import load_study, read_overrides, read_settings
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.io.files import ROOT, expanded, own_or_shipped, write_text
from crossneedle.io.jobs import collect_garbage_rarely
from crossneedle.io.yaml_files import as_yaml
from crossneedle.runner.inputs import protect_inputs

_SETS_CORES = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor")
_WANTS_DETAIL = ("--dry-run", "--dryrun", "-n", "--verbose", "--printshellcmds", "-p", "--lint", "--debug")
_CONFIG_SUFFIXES = (".yaml", ".yml")


def run(arguments: Sequence[str]) -> None:
    """Run a study, and exit with Snakemake's status."""
    collect_garbage_rarely()
    start(snakemake_command(arguments))


def start(command: list[str]) -> None:
    """Run Snakemake's command line, and exit with its status. It runs in this process, to start sooner."""
    # Snakemake imports numpy, whose threads would spin unused. It sets this anew for each job.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.argv = command
    runpy.run_module("snakemake", run_name="__main__")


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Check the config, write it out resolved, and return Snakemake's command line for it."""
    files, rest = take_config_files(arguments)
    entries, rest = take_config_entries(rest)
    overrides = read_overrides(entries)
    protect_inputs(load_study(files, overrides), files, workdir_of(rest))
    return command_for(read_settings(files, overrides), rest)


def workdir_of(options: Sequence[str]) -> Path:
    """Return the folder in which Snakemake works with these options."""
    return Path(option_value(options, "--directory", "-d") or ".")


def command_for(given: Mapping[str, Any], rest: Sequence[str]) -> list[str]:
    """Return Snakemake's command line for the keys that the user set, with all other arguments."""
    # Snakemake gets JSON, which it cannot misread. It lies where a cluster's jobs can see it too.
    settings, workdir = as_yaml(given), workdir_of(rest)
    resolved = workdir.absolute() / ".snakemake" / "crossneedle" / f"{text_digest(settings)[:16]}.json"
    write_text(resolved, settings)

    ours = ["--quiet", "rules", "progress", "host"] if option_value(rest, *_WANTS_DETAIL) is None else []
    ours += ["--cores", "all"] if option_value(rest, *_SETS_CORES) is None else []
    # --snakefile comes last because it takes one value, and so cannot swallow a target.
    ours += ["--configfile", str(resolved), "--snakefile", str(ROOT / "Snakefile")]
    if profile := option_value(rest, "--profile"):
        found = str(own_or_shipped(Path(profile)))
        rest = [{profile: found, f"--profile={profile}": f"--profile={found}"}.get(one, one) for one in rest]
    return ["snakemake", *ours, *rest]


def take_config_files(arguments: Sequence[str]) -> tuple[list[Path], list[str]]:
    """Return the config files of a command line, and all its other arguments."""
    if arguments and not arguments[0].startswith("-") and arguments[0].endswith(_CONFIG_SUFFIXES):
        raise UserError(f"To run the study in {arguments[0]}, write `--configfile {arguments[0]}`.")
    options = ("--configfile", "--configfiles")
    files, rest = _take(arguments, options, "my-study.yaml", lambda word: word.endswith(_CONFIG_SUFFIXES))
    return [expanded(file) for file in files], rest


def take_config_entries(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return each KEY=VALUE that follows `--config`, and all the other arguments."""
    return _take(arguments, ("--config", "-C"), "seed=2", lambda word: "=" in word)


def option_value(arguments: Sequence[str], *options: str) -> str | None:
    """Return the last value of one of `options`: "" if it has none, and None if none is given."""
    uses, _ = _parse(arguments, options)
    return next(iter(uses[-1]), "") if uses else None


def _take(
    arguments: Sequence[str], options: Sequence[str], example: str, is_value: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Return the values of `options`, and all the other arguments.

    Snakemake would take a target that follows an option's values for one more of them, so `is_value` tells
    which words belong to it.
    """
    uses, rest = _parse(arguments, options)
    values: list[str] = []
    for words in uses:
        if not words or not words[0]:
            raise UserError(f"{options[0]} needs a value after it, as in `{options[0]} {example}`.")
        own = [words[0], *takewhile(is_value, words[1:])]
        values += own
        rest = [*words[len(own) :], *rest]
    return values, rest


def _parse(arguments: Sequence[str], options: Sequence[str]) -> tuple[list[list[str]], list[str]]:
    """Return the words after each use of `options`, and all the other arguments."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(*options, dest="uses", nargs="*", action="append", default=[])
    known, rest = parser.parse_known_args(arguments)
    return known.uses, rest
