"""Pick our options out of a command line that is otherwise Snakemake's."""

from collections.abc import Sequence
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.core.paths import expanded

_CONFIG_OPTIONS = ("--configfile", "--configfiles")
_CONFIG_SUFFIXES = (".yaml", ".yml")


def take_config_files(arguments: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The config files, and all the other arguments. A target after a file is not taken for a second file."""
    files: list[Path] = []
    rest: list[str] = []
    waiting = list(arguments)
    while waiting:
        argument = waiting.pop(0)
        option, joined, value = argument.partition("=")
        if option not in _CONFIG_OPTIONS:
            if argument.endswith(_CONFIG_SUFFIXES) and not rest:
                raise UserError(f"To run the study in {argument}, write `--configfile {argument}`.")
            rest.append(argument)
            continue
        if not joined and waiting and not waiting[0].startswith("-"):
            value = waiting.pop(0)
        if not value:
            raise UserError(f"{option} needs a file after it, as in `{option} my-study.yaml`.")
        files.append(expanded(value))
        while waiting and waiting[0].endswith(_CONFIG_SUFFIXES) and not waiting[0].startswith("-"):
            files.append(expanded(waiting.pop(0)))
    return files, rest


def option_value(arguments: Sequence[str], *options: str) -> str | None:
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        option, joined, value = argument.partition("=")
        if option in options:
            return value if joined else following
    return None
