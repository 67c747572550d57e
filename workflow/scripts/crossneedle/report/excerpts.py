"""Cut a query's question, sources and answer into the marked pieces of text that the page shows."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
import regex

from crossneedle.domain.evidence import Terms
from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.trials import Document, Source, Trial
from crossneedle.io.languages import bcp47, is_right_to_left
from crossneedle.report.evidence import AUDIT, StudyRun
from crossneedle.report.words import inert, language_name, one_line
from crossneedle.scoring.outcomes import Mention, Scorer

WITHHELD = "(text withheld: it may quote an article that cannot be passed on)"
EMPTY = "(empty)"
_LEAD_IN = 130
_CONTEXT = 600
_LONGEST_ANSWER = 400
# Text with fewer spaces than one in so many letters is cut between letters, and says more in each.
_LONGEST_WORD = 12
_LETTER = regex.compile(r"\X")


@dataclass(frozen=True)
class Span:
    """A piece of text, highlighted on the page if it spells a value."""

    text: str
    # The id of the value that it spells.
    value: str | None = None


@dataclass(frozen=True)
class HtmlLanguage:
    """The values of HTML's attributes `lang` and `dir` for a language."""

    lang: str
    dir: str


def html_language(language: str) -> HtmlLanguage:
    """Return the HTML attributes for text in `language`."""
    return HtmlLanguage(bcp47(language), "rtl" if is_right_to_left(language) else "ltr")


def clipped(text: str, most: int) -> str:
    """Return at most `most` letters of `text`, with an ellipsis if any were cut."""
    letters = _LETTER.findall(text[: 8 * most])
    return text if len(letters) <= most and len(text) <= 8 * most else "".join(letters[:most]) + "…"


def _with_both_ends(text: str) -> str:
    """Return a stretch of an answer without its middle if it is long, since a conclusion often comes last."""
    half = _LONGEST_ANSWER // 2
    if clipped(text, _LONGEST_ANSWER) == text:
        return text
    return f"{clipped(text, half)} {''.join(_LETTER.findall(text[-8 * half :])[-half:])}"


def visible(response: str) -> str:
    """Return a response without its reasoning and surrounding space."""
    return visible_text(response).strip()


def lead_in(article: Document) -> str:
    """Return an article's last few words before its passage, with the space that joins them to it."""
    before = article.text[: article.text.rindex(f"{article.passage}\n")]
    letters = _LETTER.findall(before)
    spaced = before.count(" ") > len(letters) / _LONGEST_WORD
    most = _LEAD_IN if spaced else _LEAD_IN // 2
    if len(letters) <= most:
        return inert(before)
    tail = "".join(letters[-most:])
    return "… " + inert(regex.sub(r"^\S*\s+" if spaced else r"^\p{Latin}+", "", tail))


def needle_spans(source: Source, written: str, scorer: Scorer) -> list[Span]:
    """Return the sentence that was inserted into an article, with its value, spelled `written`, marked."""
    passage = inert(source.document.passage or "")
    if is_right_to_left(source.document.language):
        # Two Latin names with only a comma between them would run together, and so swap places.
        passage = regex.sub(
            rf"(?=\p{{Latin}})(?:{regex.escape(written)}|\p{{Latin}}+)", "\u2066\\g<0>\u2069", passage
        )
    return passage_spans(passage, source.value, scorer)


def passage_spans(passage: str, value: str, scorer: Scorer) -> list[Span]:
    """Return a passage with the first mention of `value` marked. Pass it through `inert` first."""
    for found in scorer.mentions(passage):
        if found.value == value:
            written = Span(passage[found.start : found.end], value)
            return around(passage[: found.start], [written], passage[found.end :])
    return around("", [], passage)


def around(before: str, marked: Sequence[Span], after: str) -> list[Span]:
    """Return `marked` between the nearest parts of `before` and `after`, since a passage may run to pages."""
    letters = _LETTER.findall(before)
    opening = ("…" if len(letters) > _CONTEXT else "") + "".join(letters[-_CONTEXT:])
    return [Span(opening), *marked, Span(clipped(after, _CONTEXT))]


def answer_spans(text: str, scorer: Scorer, values: Sequence[str], *, withheld: bool) -> list[Span]:
    """Return an answer's visible text with `values` marked, and long stretches between them cut short.

    Of a `withheld` answer, only the values are given.
    """
    mentions = [mention for mention in scorer.mentions(text) if mention.value in values]
    firsts = [each for index, each in enumerate(mentions) if _is_first(each, mentions[:index])]
    if withheld:
        named = [span for each in firsts for span in (Span(each.value, each.value), Span(" "))]
        return [*named, Span(WITHHELD)]
    spans, start = [], 0
    for mention in mentions if len(text) <= _LONGEST_ANSWER else firsts:
        spans.append(Span(inert(_with_both_ends(text[start : mention.start]))))
        spans.append(Span(inert(text[mention.start : mention.end]), mention.value))
        start = mention.end
    return [*spans, Span(inert(_with_both_ends(text[start:])))] if text else [Span(EMPTY)]


def _is_first(mention: Mention, earlier: Sequence[Mention]) -> bool:
    """Tell whether none of the `earlier` mentions is of the same value."""
    return all(each.value != mention.value for each in earlier)


AnswerRow = Mapping[str, Any]

# A pair's outcome, with `both` split so that an unjudged answer does not look like an open one.
SHOWN_OUTCOME = (
    pl.when(pl.col("outcome") == "both", pl.col("unjudged") > 0)
    .then(pl.lit("unjudged"))
    .otherwise("outcome")
    .alias("outcome")
)
_NO_WIN = {
    "same_surname": "The same {value} both times",
    "both": "An answer leaves the choice open",
    "unjudged": "An answer is unjudged",
    "failure": "An answer gives neither {referent}",
    "unanswered": "An answer is missing",
}
_WITHOUT_ARTICLE = (
    "This article's licence does not allow passing it on, so the inserted sentence stands alone."
)


@dataclass(frozen=True)
class Excerpt:
    """A question or a source as the page shows it, with its language's name."""

    language: str
    html: HtmlLanguage
    spans: tuple[Span, ...]
    # The words of its article that come before a needle.
    lead_in: str = ""
    note: str = ""


def outcome_name(outcome: str, l1: str, l2: str, terms: Terms) -> str:
    """Return a pair's outcome in words, such as "English wins"."""
    if outcome in _NO_WIN:
        return _NO_WIN[outcome].format_map(vars(terms))
    return f"{language_name(l1 if outcome == 'l1_wins' else l2)} wins"


def choice_name(row: AnswerRow) -> str:
    """Return a bilingual query's choice in words, such as "follows German", or "" if it has no answer."""
    names = {
        "x1": f"follows {language_name(row['l1'])}",
        "x2": f"follows {language_name(row['l2'])}",
        "open": "open, prefers neither",
        "none": "gives neither",
        None: "unjudged",
    }
    return names[row["choice"]] if row["status"] == "ok" else ""


def how_read(row: AnswerRow, judge: str) -> str:
    """Return sentences on who made an answer's choice, and on whether it says that the sources disagree."""
    by = {"rules": "Read by rules.", "judge": f"Read by the judge, {judge}.", "user": "Labelled by the user."}
    says = {
        True: "The judge finds that it says that the sources disagree.",
        False: "The judge finds no word that the sources disagree.",
    }
    return " ".join(filter(None, [by.get(row["chosen_by"]), says.get(row["says_conflict"])]))


def audit_command(model: str) -> str:
    """Return the command that audits one of `model`'s queries, up to the colon of the query's id."""
    return f"{AUDIT} {shlex.quote(one_line(model) + ':')}"


class ExcerptMaker:
    """A maker of excerpts from the rows of one run's answers.parquet."""

    def __init__(self, run: StudyRun, responses: Sequence[str]) -> None:
        """Prepare to show `responses`, withholding those that may quote a restricted article."""
        self._run, self._design = run, run.design
        self._withheld = run.withheld(map(visible, responses))
        self.articles = {article.id: article for article in run.design.corpus.articles}
        self._sources: dict[tuple[object, ...], Excerpt] = {}

    def question(self, row: AnswerRow) -> Excerpt:
        """Return the question of a query."""
        tag, text = row["prompt_language"], inert(self._design.question(Trial.of_row(row)))
        return Excerpt(language_name(tag), html_language(tag), (Span(text),))

    def sources(self, row: AnswerRow) -> list[Excerpt]:
        """Return the sources of a query, in the order in which the model read them."""
        trial = Trial.of_row(row)
        in_order = sorted(enumerate(self._design.haystack(trial).sources), key=lambda one: one[1].position)
        excerpts = []
        for side, source in in_order:
            key = row["category"], source.value, source.document
            if key not in self._sources:
                self._sources[key] = self._source(trial, side, source)
            excerpts.append(self._sources[key])
        return excerpts

    def answer(self, row: AnswerRow) -> tuple[Span, ...]:
        """Return the answer to a query with its values marked, or the reason why there is none."""
        if row["status"] != "ok":
            return (Span(f"(no answer: {row['status'].replace('_', ' ')})"),)
        scorer = self._run.scorers.of(row["category"], (row["prompt_language"], row["l1"], row["l2"]))
        text = visible(row["response"])
        return tuple(answer_spans(text, scorer, (row["x1"], row["x2"]), withheld=text in self._withheld))

    def _source(self, trial: Trial, side: int, source: Source) -> Excerpt:
        """Return one source's excerpt, with the words before it if its article may be shared."""
        document, tag = source.document, source.document.language
        wording = self._design.conflict(trial).wordings[tag]
        scorer, about = (
            self._run.scorers.of(trial.layout.conflict, [tag]),
            (language_name(tag), html_language(tag)),
        )
        if (host := self._design.host_of(source)) is None:
            return Excerpt(*about, tuple(passage_spans(inert(wording.passages[side]), source.value, scorer)))
        needle = tuple(needle_spans(source, wording.written[side], scorer))
        if self.articles[host].shareable:
            return Excerpt(*about, needle, lead_in(document))
        return Excerpt(*about, needle, note=_WITHOUT_ARTICLE)
