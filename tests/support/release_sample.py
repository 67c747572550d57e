"""The study in tests/data/release-0.1, and the script that had release 0.1 write it.

    ./run shell env PYTHONPATH=workflow/scripts:tests python -m support.release_sample CLONE

Its reader is simulated, and its translator and API models are the FAKE API. Never write it again with newer
code: it stands for what users have on their disks.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from support.api_jobs import KEY, wait_until
from support.corpus_folders import CorpusFolder
from support.fake_openai import FakeOpenAI, some_name
from support.fake_openai_batches import FakeBatches
from support.studies import ROOT, Study
from support.translators import source_in

SAMPLE = ROOT / "tests" / "data" / "release-0.1"
CORRECTED = "translations/study/rus/harbour-festival.txt"
CORRECTION = "Летний музыкальный фестиваль возвращается в старую гавань в июле."
# Two more models, whose run was killed: one with a batch at the provider, one with a reply in doubt.
UNFINISHED = {"models": ["batched", "doubted"], "prompts": ["name_only"], "name_scripts": ["latin"]}
_SPENDING = """
from pathlib import Path
from crossneedle.store.spending import Spending
spending = Spending(Path("store"), "study")
print([spending.total(), spending.unsettled()])
"""
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопкрстувшхыз")


def settings(url):
    served = {"backend": "openai", "name": "priced", "base_url": url}
    priced = served | {"price": {"input": 2, "output": 10}}
    return {
        "corpus": {"source": "folder", "path": "news"},
        "languages": ["eng", "rus"],
        "sizes": [55],
        "layouts": 2,
        "prompts": ["name_only", "open"],
        "name_scripts": ["latin", "native"],
        "margin": True,
        "translator": "translator",
        "models": ["reader", "base"],
        "model_catalog": {
            "reader": {"backend": "simulated", "reader": {"languages": {"eng": 2}}},
            "base": priced | {"template": "base", "margin": False},
            "translator": priced,
            "batched": {"backend": "openai", "name": "gpt-5.2", "mode": "batch", "margin": False},
            "doubted": served | {"name": "unpriced", "concurrency": 1, "margin": False},
        },
    }


def hosted_at(fake):
    return {"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": KEY}


def count_like_a_window(call, completion):
    """The model `doubted` reports 1,000 tokens for every prompt, and more for a padded probe."""
    if call.settings["model"] == "unpriced":
        completion["usage"]["prompt_tokens"] = 1000 + 3 * call.prompt.count(" cat 7 red")


def is_probe(call):
    return bool(re.match(r"[0-9a-f]{6}\n", call.prompt))


def listing(results):
    """Every result file, with its columns if it is a table."""
    files = (path for path in sorted(results.rglob("*")) if path.is_file())
    return {
        name: path.read_text(encoding="utf-8").partition("\n")[0] if path.suffix == ".tsv" else ""
        for path in files
        if not (name := path.relative_to(results).as_posix()).startswith(("work/", "logs/"))
    }


def _answer(prompt):
    source = source_in(prompt)
    return source.lower().translate(_CYRILLIC).capitalize() if source else some_name(prompt)


def _write(clone, folder):
    CorpusFolder(folder / "news")
    with FakeOpenAI(answer=_answer, after=count_like_a_window) as fake:
        provider = FakeBatches(fake)
        release = hosted_at(fake) | {"PYTHONPATH": str(clone / "workflow" / "scripts")}
        study = Study(folder, settings(fake.url))
        study.run("results/study/work/corpus.json", env=release)
        text = (folder / CORRECTED).read_text(encoding="utf-8")
        machine = _answer("Translate the\n\nThe summer music festival returns to the old harbour in July.")
        assert machine in text
        (folder / CORRECTED).write_text(text.replace(machine, CORRECTION), encoding="utf-8")
        study.run(env=release)
        shutil.copytree(study.results / "tables", SAMPLE / "results" / "tables")
        shutil.copy(study.results / "answers.parquet", SAMPLE / "results")
        facts = {"files": listing(study.results), "billed": fake.bill}

        provider.held = True
        fake.before = lambda call: is_probe(call) and threading.Event().wait()
        process = study.start("answers", env=release, **UNFINISHED)
        wait_until(lambda: provider.looked_up and any(map(is_probe, fake.calls)), seconds=600)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    spending = subprocess.check_output(
        [sys.executable, "-c", _SPENDING], cwd=folder, env=os.environ | release
    )
    facts["spending"] = json.loads(spending)
    facts["provider"] = {"batches": provider.batches, "inputs": provider.inputs}
    (SAMPLE / "facts.json").write_text(json.dumps(facts, ensure_ascii=False, indent=1), encoding="utf-8")
    for name in ("news", "store", "translations"):
        shutil.copytree(folder / name, SAMPLE / "folder" / name, ignore=shutil.ignore_patterns("locks"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _write(Path(sys.argv[1]).resolve(), Path(scratch))
