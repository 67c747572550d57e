"""Measure which language an LLM believes when its sources disagree.

    results = crossneedle.run("my.yaml", target="tables")
    results.table("claims")

The names in `__all__` are public, and docs/reference/commands.md describes them. The subpackages are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Results", "UserError", "answer", "choices", "load_results", "run", "score"]

if TYPE_CHECKING:
    from crossneedle.domain.errors import UserError
    from crossneedle.runner.answer import answer
    from crossneedle.runner.judge_answers import choices
    from crossneedle.runner.library import Results, load_results, run
    from crossneedle.scoring.answers import score
else:
    # On first use, because every job imports this package, some of them where there is no polars.
    _MODULES = {
        "Results": "runner.library",
        "UserError": "domain.errors",
        "answer": "runner.answer",
        "choices": "runner.judge_answers",
        "load_results": "runner.library",
        "run": "runner.library",
        "score": "scoring.answers",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'crossneedle' has no attribute '{name}'")
        return getattr(import_module(f"crossneedle.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
