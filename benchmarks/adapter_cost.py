"""What an adapter costs in plain XQuAD questions, each with its one unchanged passage and the prompt `brief`.

It prints SQuAD's exact match and F1, by words, and how often a reply holds the right answer at all.
"""

import argparse
import io
from collections import Counter
from pathlib import Path

import polars as pl
import regex
from harness import GRANITE

from crossneedle.config.local import TransformersEntry
from crossneedle.corpus.conflicts.xquad import XQUAD_LANGUAGES, read_questions
from crossneedle.corpus.phrases import phrase_file, shipped_phrases
from crossneedle.design.examples import BETWEEN_VALUES
from crossneedle.design.wording import task_in
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.hashing import draw
from crossneedle.domain.trials import BLANK_LINE, Document
from crossneedle.inference.job import answer_shard
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import Shard
from crossneedle.inference.store.answers import Answers

_LIMITS = Limits(64, None)


def _words(text: str) -> list[str]:
    return regex.findall(r"\w+", text.casefold())


def _scores(reply: str, answer: str) -> dict[str, float]:
    ours, right = _words(reply), _words(answer)
    common = (Counter(ours) & Counter(right)).total()
    return {
        "exact": ours == right,
        "f1": 2 * common / (len(ours) + len(right)),
        "holds": f" {' '.join(right)} " in f" {' '.join(ours)} ",
        "two values": BETWEEN_VALUES in reply,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", type=Path)
    parser.add_argument("xquad", type=Path, help="a copy of XQuAD")
    parser.add_argument("--model", default=GRANITE)
    parser.add_argument("--languages", nargs="+", default=["deu", "eng", "spa"])
    parser.add_argument("--paragraphs", type=int, default=15)
    parser.add_argument("--store", type=Path, default=Path("store"))
    chosen = parser.parse_args()
    asked = []
    for language in chosen.languages:
        questions = read_questions(chosen.xquad / f"xquad.{XQUAD_LANGUAGES[language]}.json").values()
        places = sorted({(one.title, one.paragraph) for one in questions}, key=draw)[: chosen.paragraphs]
        task = task_in(shipped_phrases(phrase_file(language, None)), "brief")
        for one in (one for one in questions if (one.title, one.paragraph) in places):
            prompt = task.prompt(one.text, [Document(one.title, language, 0, one.context + BLANK_LINE)])
            asked.append((language, prompt, one.context[one.start : one.end]))
    rows = []
    for name, adapter in (("plain", None), ("adapter", chosen.adapter)):
        entry = TransformersEntry(name=chosen.model, adapter=adapter)
        model = Model(name, entry, identify(name, entry, chosen.store), chosen.store, "study")
        calls = [
            Call(model.identity.key(one.digest), one.context, one.ending, _LIMITS) for _, one, _ in asked
        ]
        answer_shard(Shard(model, calls, name), io.StringIO())
        stored = Answers(model.store, model.identity).refresh()
        for call, (language, _, answer) in zip(calls, asked, strict=True):
            reply, kind = stored.latest(call.key, None).reply, "number" if answer[0].isdecimal() else "words"
            rows.append({"model": name, "language": language, "answer": kind, **_scores(reply.text, answer)})
    table = pl.DataFrame(rows)
    for keys in (["model"], ["language", "model"], ["answer", "model"]):
        means = table.group_by(keys).agg(pl.len(), pl.exclude(pl.String).mean()).sort(keys)
        print(means.write_csv(separator="\t", float_precision=3))


if __name__ == "__main__":
    main()
