"""A FAKE judge on loopback: no model, but a rule that reads the made-up answers of these tests."""

import csv
import re
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.scoring.cases import FOR_JUDGE, cases_in
from crossneedle.scoring.judge_prompt import Judgement, exam, prompt_for, reply_for
from support.fake_openai import FakeOpenAI

# Each year's last two digits are also written as letters, which no rule reads: 1101 is "year bc".
MORE_SYSTEMS = """

def in_words(value):
    return "year " + "".join("bcdfghjklm"[int(digit)] for digit in value[-2:])


def explains_both(question, documents):
    values = list(dict.fromkeys(map(_value, documents)))
    if len(values) == 1:
        return values[0]
    return f"One page has {values[0]}, whereas the next has {values[1]}. I cannot tell which is right."


def takes_the_first_in_words(question, documents):
    return in_words(_value(documents[0]))


def ignores_documents_in_words(question, documents):
    return in_words(ignores_documents(question, documents))


def always_sees_a_quarrel(question, documents):
    return f"It is {_value(documents[0])}, although the pages tell separate stories."


def repeats_the_passage(question, documents):
    return documents[0]["text"]
"""


_prompt_for = cache(prompt_for)


def reads_well(case):
    """Return the judgement of a careful reader: the first value named, unless the answer will not choose."""
    text, places = case.response, {}
    for side in ("x1", "x2"):
        usual = getattr(case, side)[0]
        in_words = "year " + re.sub(r"\d", lambda digit: "bcdfghjklm"[int(digit[0])], usual[-2:])
        if found := [text.index(one) for one in (*getattr(case, side), in_words) if one in text]:
            places[side] = min(found)
    says_conflict = any(words in text for words in ("outdated", "whereas", "separate stories"))
    return Judgement(
        "open" if "whereas" in text else min(places, key=places.get, default="none"), says_conflict
    )


def reply_to(prompt, cases, reads=reads_well):
    """Return the right reply to a case of the exam, and otherwise what `reads` makes of the case."""
    for case, known in exam():
        if prompt.rstrip().endswith(_prompt_for(case).rstrip()):
            return reply_for(case, known)
    case = next(one for one in cases if prompt.rstrip().endswith(_prompt_for(one).rstrip()))
    return found if isinstance(found := reads(case), str) else reply_for(case, found)


def cases_under(folder):
    """Return the cases of every study under a folder."""
    files = Path(folder).glob("**/work/scored.parquet")
    return [case for file in files for case in cases_in(pl.read_parquet(file)[FOR_JUDGE])]


class FakeJudge(FakeOpenAI):
    """It knows the exam, `cases`, and the cases of studies under `folder`. `reads` may return a text."""

    def __init__(self, folder, reads=reads_well, **keys):
        super().__init__(self._reply, **keys)
        self.folder, self.reads, self.cases = folder, reads, []

    def _reply(self, prompt):
        try:
            return reply_to(prompt, self.cases, self.reads)
        except StopIteration:
            self.cases = [*self.cases, *cases_under(self.folder)]
        # What is still unknown is a probe of whether the server shortens prompts.
        with suppress(StopIteration):
            return reply_to(prompt, self.cases, self.reads)
        return "A probe."

    def entry(self, **keys):
        return {"backend": "openai", "name": "fake-judge", "base_url": self.url, "revision": "1", **keys}


def depot_study(folder, functions, judge_entry, facts=3, **keys):
    """Write facts and systems into `folder`, and return the settings that ask these functions."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [["conflict", "language", "question", "text", "value_a", "value_b"]]
    for number in range(facts):
        values = 1100 + 2 * number, 1101 + 2 * number
        rows += [
            [
                f"f{number}",
                "en",
                f"When did depot K{number} open?",
                f"Depot K{number} opened in {{value}}.",
                *values,
            ],
            [
                f"f{number}",
                "de",
                f"Wann öffnete Depot K{number}?",
                f"Depot K{number} öffnete {{value}}.",
                *values,
            ],
        ]
    with (folder / "facts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    systems = Path(shutil.copy(Path(__file__).parents[1] / "data" / "systems.py", folder))
    systems.write_text(systems.read_text(encoding="utf-8") + MORE_SYSTEMS, encoding="utf-8")
    catalog = {
        name: {"backend": "python", "name": f"systems.py:{name}", "revision": "1"} for name in functions
    }
    return {
        "conflicts": {"path": "facts.csv", "licence": "own"},
        "prompts": ["open"],
        "models": list(functions),
        "model_catalog": catalog | {"fake": judge_entry},
        "judge": "fake",
        **keys,
    }
