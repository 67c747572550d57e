"""`run`: check the user's config, then hand it and every other argument to Snakemake."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from crossneedle.config.load import load_study, read_overrides, read_settings
from crossneedle.domain.hashing import text_digest
from crossneedle.io.files import ROOT, own_or_shipped, write_text
from crossneedle.io.yaml_files import as_yaml
from crossneedle.runner.arguments import option_value, take_config_entries, take_config_files
from crossneedle.runner.inputs import protect_inputs

_SETS_CORES = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor")
_WANTS_DETAIL = ("--dry-run", "--dryrun", "-n", "--verbose", "--printshellcmds", "-p", "--lint", "--debug")


def run(arguments: Sequence[str]) -> NoReturn:
    command = snakemake_command(arguments)
    os.execv(command[0], command)


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    files, rest = take_config_files(arguments)
    entries, rest = take_config_entries(rest)
    overrides = read_overrides(entries)
    workdir = Path(option_value(rest, "--directory", "-d") or ".")
    protect_inputs(load_study(files, overrides), files, workdir)
    # Snakemake gets JSON, which it cannot misread. It lies where a cluster's jobs can see it too.
    settings = as_yaml(read_settings(files, overrides))
    resolved = workdir.absolute() / ".snakemake" / "crossneedle" / f"{text_digest(settings)[:16]}.json"
    write_text(resolved, settings)

    ours = ["--quiet", "rules", "progress", "host"] if option_value(rest, *_WANTS_DETAIL) is None else []
    ours += ["--cores", "all"] if option_value(rest, *_SETS_CORES) is None else []
    # --snakefile comes last because it takes one value, and so cannot swallow a target.
    ours += ["--configfile", str(resolved), "--snakefile", str(ROOT / "Snakefile")]
    if profile := option_value(rest, "--profile"):
        found = str(own_or_shipped(Path(profile)))
        rest = [{profile: found, f"--profile={profile}": f"--profile={found}"}.get(one, one) for one in rest]
    return [sys.executable, "-m", "snakemake", *ours, *rest]
