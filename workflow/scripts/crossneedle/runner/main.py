"""Start the `crossneedle` command, which is also behind `./run`."""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from crossneedle import __version__
from crossneedle.domain.errors import UserError
from crossneedle.io.files import INSTALLED, PROGRAM

_RUN = "run " if INSTALLED else ""
_USAGE = f"""
  {PROGRAM} {_RUN + "[--configfile FILE] [TARGET] [OPTION...]":<45} run a study
  {PROGRAM} {"scan FOLDER":<45} find facts and disagreements in your documents
  {PROGRAM} {"init [FILE]":<45} write a commented config
  {PROGRAM} {"init facts.csv":<45} write an example table of facts (or .tsv, .xlsx)
  {PROGRAM} {"audit [--configfile FILE] QUERY_ID":<45} show a query's prompt, answer and matched values
In a clone, `./run test [OPTION...]` runs the tests, and `./run shell [COMMAND]` enters the environment."""
_TARGETS = (
    *("all", "scan", "plan", "power", "prompts", "answers", "sample", "tables", "posteriors", "report"),
    *("gate", "export", "examples", "draft_needles"),
)
_DETAILS = f"""\
With no --configfile, the study is this folder's crossneedle.yaml, or else the demonstration.
Targets: {", ".join(_TARGETS)}.
--config KEY=VALUE changes a key of the study for this run.
Other options go to Snakemake, such as -n, --cores 4, or --profile profiles/gpu or profiles/slurm."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the subcommand that the arguments name, and print a user's error without a traceback."""
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # `./run` puts `run` before whatever it is given.
    if words[:2] in (["run", "init"], ["run", "audit"], ["run", "test"], ["run", "shell"]):
        del words[0]
    if words[0] == "run":
        words = _as_scan_command(words)
    parser = ArgumentParser(
        PROGRAM, _USAGE, _DETAILS, formatter_class=RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"crossneedle {__version__}")
    parser.add_argument("command", choices=("run", "scan", "init", "audit"))
    chosen, rest = parser.parse_known_args(words)
    try:
        # Only the chosen command's module is loaded.
        resolve_name(f"crossneedle.runner.{chosen.command}:{chosen.command}")(rest)
    except UserError as error:
        sys.exit(str(error))


def _as_scan_command(words: list[str]) -> list[str]:
    """Return the words of `run` as those of the command `scan`, if `scan` is first or has a folder."""
    if "scan" not in words:
        return words
    before, after = words[1 : words.index("scan")], words[words.index("scan") + 1 :]
    following = next(iter(after), "-")
    if following in _TARGETS and not Path(following).is_dir():
        return words
    has_folder = not following.startswith("-") and "=" not in following
    return ["scan", *after, *before] if has_folder or not before else words
