"""The entry point behind `./run`."""

import sys
from collections.abc import Sequence

from crossneedle.core.errors import UserError

_USAGE = """\
Usage:
  ./run [--configfile FILE] [TARGET] [SNAKEMAKE OPTIONS]   run a study; by default, the demonstration
  ./run audit [--configfile FILE] QUERY_ID                 show a query's prompt, answer and matched names
  ./run test [PYTEST OPTIONS]                              run the tests
  ./run shell [COMMAND]                                    enter the environment, or run a command in it

Targets: all, plan, answers, tables, posteriors, report, export, draft_needles.
config/README.md describes a study's file. `./run shell snakemake --help` lists Snakemake's options.
"""


def main(arguments: Sequence[str] | None = None) -> None:
    command, *rest = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        if {command, *rest} & {"--help", "-h"}:
            print(_USAGE, end="")
        elif command == "run":
            from crossneedle.cli.run import run

            run(rest)
        elif command == "audit":
            from crossneedle.cli.audit import audit

            audit(rest)
        else:
            raise UserError(f"There is no command '{command}'.\n{_USAGE}")
    except UserError as error:
        sys.exit(str(error))
