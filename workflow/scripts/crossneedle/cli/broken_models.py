"""Finish a study without the models that failed, so that one broken model holds up no other.

Snakemake builds nothing that a failed job feeds. So the same command runs once more, told which models to
leave out. The results name them, the run still fails, and the next run tries them again.
"""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from crossneedle.cli.arguments import option_value
from crossneedle.config.schema import Study

_VARIABLE = "CROSSNEEDLE_LEFT_OUT"


def left_out() -> dict[str, str]:
    """Each model that this pass leaves out, with the reason."""
    reasons: dict[str, str] = json.loads(os.environ.get(_VARIABLE, "{}"))
    return reasons


def without_left_out(study: Study) -> Study:
    return study.model_copy(update={"models": tuple(name for name in study.models if name not in left_out())})


def close_failed_run(messages: Mapping[Path, str], model_logs: Path, model_ids: Mapping[str, str]) -> None:
    """`messages` has one for the log of each failed job. `model_ids` is by the name of a model's folder."""
    broken: dict[str, str] = {}
    others = []
    for log, message in messages.items():
        if log.parent.parent == model_logs:
            broken.setdefault(model_ids[log.parent.name], message)
        else:
            others.append(message)
    if not others and 0 < len(broken) < len(model_ids) and not left_out():
        _run_again_without(broken)
    named = [f"The model {model} did not finish. {message}" for model, message in broken.items()]
    print("", *dict.fromkeys(named + others), sep="\n", file=sys.stderr, flush=True)


def _run_again_without(broken: Mapping[str, str]) -> None:
    arguments, started_in = sys.orig_argv[1:], None
    if option_value(arguments, "--directory", "-d"):
        # Snakemake has moved there, but the command's other paths start where it was typed.
        end = arguments.index("--") if "--" in arguments else len(arguments)
        arguments, started_in = (
            [*arguments[:end], f"--directory={Path.cwd()}", *arguments[end:]],
            os.getenv("PWD"),
        )
    environment = {**os.environ, _VARIABLE: json.dumps(broken)}
    subprocess.run([sys.executable, *arguments], cwd=started_in, env=environment, check=False)
