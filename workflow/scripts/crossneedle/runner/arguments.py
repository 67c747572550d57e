"""Pick our options out of a command line that is otherwise Snakemake's."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.files import expanded

_CONFIG_SUFFIXES = (".yaml", ".yml")


def take_config_files(arguments: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The config files, and all the other arguments."""
    if arguments and not arguments[0].startswith("-") and arguments[0].endswith(_CONFIG_SUFFIXES):
        raise UserError(f"To run the study in {arguments[0]}, write `--configfile {arguments[0]}`.")
    options = ("--configfile", "--configfiles")
    files, rest = _take(arguments, options, "my-study.yaml", lambda word: word.endswith(_CONFIG_SUFFIXES))
    return [expanded(file) for file in files], rest


def take_config_entries(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each KEY=VALUE of `--config`, and all the other arguments."""
    return _take(arguments, ("--config", "-C"), "seed=2", lambda word: "=" in word)


def option_value(arguments: Sequence[str], *options: str) -> str | None:
    """Empty for an option that has no value, and None for one that is not given."""
    uses, _ = _parse(arguments, options)
    return next(iter(uses[-1]), "") if uses else None


def _take(
    arguments: Sequence[str], options: Sequence[str], example: str, is_value: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Snakemake would take a target that follows an option's values for one more of them."""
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
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(*options, dest="uses", nargs="*", action="append", default=[])
    known, rest = parser.parse_known_args(arguments)
    return known.uses, rest
