"""How often vllm and transformers give one model's queries the same token ids, answers and outcomes."""

import tempfile
from collections import defaultdict
from pathlib import Path

import polars as pl
from harness import answers_in, ntrex_corpus, options, records_in, run_study


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--layouts", type=int, default=4)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--store", type=Path, help="a store that may already hold some of the answers")
    chosen = parser.parse_args()
    backends = ("transformers", "vllm")
    with tempfile.TemporaryDirectory() as scratch:
        store = (chosen.store or Path(scratch, "store")).absolute()
        settings = {
            "corpus": ntrex_corpus(chosen.ntrex),
            "store": store,
            "languages": ["deu", "eng"],
            "layouts": chosen.layouts,
            "models": backends,
            "model_catalog": {
                backend: {"backend": backend, "name": chosen.model, "dtype": chosen.dtype}
                for backend in backends
            },
            "vllm_python": chosen.vllm_python.absolute(),
        }
        run_study(Path(scratch), settings, "answers")
        answers = answers_in(Path(scratch)).with_columns(pl.col("outcome").fill_null(pl.col("status")))
        sent = defaultdict(set)
        for record in records_in(store):
            sent[record["backend"]].add(record["details"].get("token_digest"))
    one, other = (answers.filter(model=backend) for backend in backends)
    print(f"Of {len(one)} queries, the same token ids: {len(sent['transformers'] & sent['vllm'])}")
    for language in ("deu", "eng"):
        asked = one["prompt_language"] == language
        same = {
            column: (one[column] == other[column]).filter(asked).sum() for column in ("outcome", "response")
        }
        print(f"{asked.sum()} in {language}: same outcome {same['outcome']}, same text {same['response']}")


if __name__ == "__main__":
    main()
