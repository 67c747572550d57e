"""How often a real model's outcomes through vLLM's server equal those of the offline vllm back end.

Usage: python benchmarks/api_agreement.py VLLM_PYTHON
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "workflow" / "scripts"), str(ROOT / "tests")]

from support.studies import SMALL, Study  # noqa: E402
from support.vllm_server import MODEL, vllm_server  # noqa: E402


def main(python: Path, folder: Path) -> None:
    design = {"prompt_languages": ["eng"], "sizes": [100], "layouts": 24, "vllm_python": python}
    entry = {"name": MODEL, "answer_budget": 48}
    study = Study(folder, SMALL | design)
    with vllm_server(python, folder / "server.log", window=2048) as url:
        catalog = {
            "served": entry | {"backend": "openai", "base_url": url},
            "offline": entry | {"backend": "vllm", "max_model_len": 2048},
        }
        study.run("answers", models=["served"], model_catalog=catalog)
    study.run("answers", "--cores", "1", models=list(catalog))
    served, offline = (study.answers().filter(model=name).sort("query_id") for name in catalog)
    for column in ("prompt_tokens", "status", "outcome", "response"):
        print(f"same {column}: {served[column].eq_missing(offline[column]).sum()} of {len(served)}")
    print(dict(served["outcome"].value_counts().iter_rows()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
