"""The `crossneedle` command, which is also behind `./run`."""

import sys
from collections.abc import Sequence

from crossneedle import __version__
from crossneedle.core.errors import UserError, suggestion
from crossneedle.core.paths import INSTALLED, PROGRAM

_COMMANDS = {
    f"{'run ' if INSTALLED else ''}[--configfile FILE] [TARGET] [OPTION...]": "run a study",
    "init [FILE]": "write a commented config",
    "audit [--configfile FILE] QUERY_ID": "show a query's prompt, answer and matched names",
} | ({} if INSTALLED else {"test [OPTION...]": "run the tests", "shell [COMMAND]": "enter the environment"})
_USAGE = "\n".join(
    [
        "Usage:",
        *(f"  {PROGRAM} {form:<45} {purpose}" for form, purpose in _COMMANDS.items()),
        "",
        "With no --configfile, the study is this folder's crossneedle.yaml, or else the demonstration.",
        "Targets: all, plan, answers, tables, posteriors, report, export, draft_needles.",
        "Options go to Snakemake, such as -n, --cores 4, --profile profiles/gpu or --profile profiles/slurm.",
    ]
)


def main(arguments: Sequence[str] | None = None) -> None:
    command, *rest = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command == "run" and rest[:1] in (["init"], ["audit"], ["test"], ["shell"], ["--version"]):
        command, *rest = rest
    try:
        if {command, *rest} & {"--help", "-h"}:
            print(_USAGE)
        else:
            _dispatch(command, rest)
    except UserError as error:
        sys.exit(str(error))


def _dispatch(command: str, arguments: list[str]) -> None:
    if command == "--version":
        print(f"crossneedle {__version__}")
    elif command == "run":
        from crossneedle.cli.run import run

        run(arguments)
    elif command == "init":
        from crossneedle.cli.init import init

        init(arguments, PROGRAM)
    elif command == "audit":
        from crossneedle.cli.audit import audit

        audit(arguments)
    elif command in ("test", "shell"):
        raise UserError(f"`{command}` needs the repository. In a clone of it, type `./run {command}`.")
    else:
        raise UserError(
            f"There is no command '{command}'.{suggestion(command, ('run', 'init', 'audit'))}\n{_USAGE}"
        )
