"""`init`: write a commented config to start from."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from crossneedle.config.load import OWN_STUDY
from crossneedle.core.errors import UserError
from crossneedle.core.paths import ROOT


def init(arguments: Sequence[str], program: str) -> None:
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        raise UserError(f"Usage: {program} init [FILE]")
    path = Path(arguments[0]) if arguments else OWN_STUDY
    try:
        with path.open("xb") as file:
            file.write((ROOT / "config" / "template.yaml").read_bytes())
    except FileExistsError:
        raise UserError(
            f"{path} exists, and was left as it is. Name another file: {program} init other.yaml"
        ) from None
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Name a file in a folder of yours.") from None
    run = program if program == "./run" else f"{program} run"
    option = "" if path == OWN_STUDY else f" --configfile {shlex.quote(str(path))}"
    print(f"Wrote {path}. Edit it if you like, then: {run}{option}")
