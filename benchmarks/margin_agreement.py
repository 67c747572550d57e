"""How far each back end's margin lies from a plain float32 forward pass, with names in both scripts."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import answers_in, options, run_study

from crossneedle.design.study import Design

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.forward_pass import PlainModel, plain_margins


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--dtypes", nargs="+", default=["float32"])
    chosen = parser.parse_args()
    catalog = {
        f"{backend}-{dtype}": {"backend": backend, "name": chosen.model, "dtype": dtype, "answer_budget": 1}
        for backend in ("transformers", "vllm")
        for dtype in chosen.dtypes
    }
    settings = {
        "corpus": {"source": "starter"},
        "sizes": [100],
        "languages": ["eng", "rus"],
        "name_scripts": ["latin", "native"],
        "haystacks": ["bilingual_conflict"],
        "layouts": 2,
        "margin": True,
        "models": list(catalog),
        "model_catalog": catalog,
        "vllm_python": chosen.vllm_python.absolute(),
    }
    with tempfile.TemporaryDirectory() as scratch:
        run_study(Path(scratch), settings, "answers")
        answers = answers_in(Path(scratch))
        design = Design.load(Path(scratch, "results/study/work/design.json"))
    plain = pl.Series(
        plain_margins(PlainModel(chosen.model), design, answers.filter(model=next(iter(catalog))))
    )
    print(f"{len(plain)} margins of {chosen.model}, from {plain.min():.2f} to {plain.max():.2f}")
    for model in catalog:
        print(f"{model}: largest gap {(answers.filter(model=model)['margin'] - plain).abs().max():.2g}")


if __name__ == "__main__":
    main()
