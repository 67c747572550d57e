"""Rate, memory and SIMULATED cost of gpt-5.2 in flex mode, against the fake API on loopback.

Usage: python benchmarks/api_fake.py NTREX_FOLDER SIZE

The fake counts tokens with OpenAI's o200k_base, so this needs `pip install tiktoken`.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "workflow" / "scripts"), str(ROOT / "tests")]

import polars as pl  # noqa: E402
import tiktoken  # noqa: E402

from support.fake_openai import FakeOpenAI  # noqa: E402
from support.fake_openai_billing import PRICES, Billing  # noqa: E402
from support.studies import Study  # noqa: E402

ENCODING = tiktoken.get_encoding("o200k_base")


@cache
def article_tokens(text: str) -> int:
    return len(ENCODING.encode(text + "\n\n"))


def tokens(text: str) -> int:
    *articles, rest = text.split("\n\n")
    return sum(map(article_tokens, articles)) + article_tokens(rest)


def main(ntrex: Path, size: int, folder: Path) -> None:
    settings = {"corpus": {"source": "ntrex", "path": ntrex}, "sizes": [size], "budget_usd": 1000}
    study = Study(folder, settings | {"models": ["gpt-5.2"], "model_catalog": {"gpt-5.2": {"mode": "flex"}}})
    shards = Path("results/study/work/models/gpt-5.2/plan")
    study.run("plan", str(shards))
    plan = pl.read_csv(study.results / "plan.tsv", separator="\t").row(0, named=True)

    with FakeOpenAI(lambda prompt: "John Delcroft", billing=Billing(tokens), keep_prompts=False) as fake:
        environment = os.environ | {"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": "fake"}
        script = ROOT / "workflow" / "scripts" / "answer_shard.py"
        command = [sys.executable, "-I", script, *(folder / shards).glob("shards/*"), "done", "log"]
        start = time.monotonic()
        job = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(job.pid, 0)
        seconds = time.monotonic() - start
    if status:
        sys.exit((folder / "log").read_text())

    records = study.records()
    read, written = (sum(record[name] for record in records) for name in ("prompt_tokens", "answer_tokens"))
    plain = (read * PRICES["gpt-5.2"][0] + written * PRICES["gpt-5.2"][-1]) / 1e6
    print(f"{len(fake.calls):,} requests at {size:,} words, load average {os.getloadavg()[0]:.1f}")
    print(f"{len(records) / seconds:.0f} a second with start-up; peak memory {usage.ru_maxrss / 1024:.0f} MB")
    print(f"processor time: {1000 * (usage.ru_utime + usage.ru_stime) / len(records):.1f} ms a request")
    print(f"prompt tokens {read:,}; plan estimated {plan['prompt_tokens'] / read - 1:+.1%}")
    print(f"simulated bill USD {fake.bill:.2f}; uncached USD {plain:.2f}, {plain / fake.bill:.2f} times it")
    print(f"plan predicted USD {plan['usd_flex']:.2f} ({plan['usd_flex'] / fake.bill - 1:+.1%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).absolute(), int(sys.argv[2]), Path(temporary))
