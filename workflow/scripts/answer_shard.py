"""Usage: python -I answer_shard.py SHARD DONE LOG [PLAN...]

Runs under any interpreter that has the engine. That is why it is no Snakemake script, and why it adds the
crossneedle folder alone: the folder above may be a site-packages whose CPU PyTorch would hide the CUDA one.
"""

import gc
import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def _add_package() -> None:
    # Beside this file in a checkout, and around it in a wheel.
    places = (folder / "crossneedle" / "__init__.py" for folder in Path(__file__).resolve().parents)
    spec = spec_from_file_location("crossneedle", next(place for place in places if place.is_file()))
    assert spec is not None
    assert spec.loader is not None
    sys.modules["crossneedle"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["crossneedle"])


def main(shard: Path, done: Path, log: Path, *plans: Path) -> None:
    # Snakemake gives a job that takes no core these limits, which a user's own function must not inherit.
    for name in [name for name, value in os.environ.items() if name.endswith("_THREADS") and value == "0"]:
        del os.environ[name]
    # The imports make no garbage worth a search. An engine does, so Python looks as usual after them.
    gc.disable()
    _add_package()
    from crossneedle.inference.job import answer_shard
    from crossneedle.inference.shards import Shard
    from crossneedle.io.jobs import output_to, reporting
    from crossneedle.io.notices import also_show_notices_on

    gc.freeze()
    gc.enable()
    # Engines call tools that lie beside their interpreter.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    # PyTorch reads this as it loads. Huge pages spare it a page fault for every 4 kB of a new cache.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    with reporting(log):
        terminal = output_to(log)
        also_show_notices_on(terminal)
        answer_shard(Shard.load(shard), terminal, plans)
        done.touch()


# vLLM's workers import this file again.
if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
