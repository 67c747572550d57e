"""Write the summary that ends a run: one screen, which closes with what to do next."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.analysis.blanks import BLANKS
from crossneedle.analysis.findings import State
from crossneedle.analysis.gate import CONFOUNDED, HIDDEN_BY_UNJUDGED, NO_FACT, UNCHECKED
from crossneedle.domain.factors import PROMPT
from crossneedle.report.contents import DECISIONS, QUESTIONS, answers_of, main_topic
from crossneedle.report.evidence import Evidence
from crossneedle.report.gate import why_undecided
from crossneedle.report.judge_offer import JUDGE_LINE
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import NO_CLAIM, NO_CLAIM_MEANS
from crossneedle.report.topics.cures import best_cure
from crossneedle.report.topics.gate import NO_VERDICT, gate_outcome
from crossneedle.report.topics.models import cured_model
from crossneedle.report.words import listed, one_line

# A screen has 24 lines. One is left for the empty line before the summary, and one for the shell's prompt.
_LINES, _COLUMNS = 22, 80
_CURES = ("per_document", "warned", "translate_first")
_SET_A_LIMIT = "set a limit such as `gate: {max_gap: 0.2}`"
# These cautions can undo a result, the gravest first.
_GRAVE = (
    *("values look swapped", "rival in controls", "confounded", "unjudged", "misread", "poor retrieval"),
    *(
        "reading not shown",
        "memory favours a value",
        "failed",
        "refused",
        "cut off",
        "overflow",
        "unanswered",
    ),
)


@dataclass(frozen=True, eq=False)
class _Entry:
    """A paragraph of the summary, cut to `most_lines`. If not all fit, those of a low `rank` are kept."""

    text: str
    most_lines: int
    # 0 is always shown. All such entries together fit the screen.
    rank: int = 0
    # An entry of a lower rank, without which this one makes no sense.
    continues: "_Entry | None" = None

    @property
    def lines(self) -> list[str]:
        """Return its lines on the screen."""
        return _wrapped(self.text, self.most_lines)


def summary_text(reading: Reading) -> str:
    """Return the summary. It always has the gate's verdict and names every kind of warning."""
    warnings = dict(_warnings(reading))
    opening, answers, ending = list(_opening(reading)), list(_answers(reading)), list(_ending(reading))
    entries = [*opening, *answers, *warnings.values(), *ending]
    shown = {entry for entry in entries if not entry.rank}

    def groups(chosen: set[_Entry]) -> list[list[str]]:
        named = [label for label, entry in warnings.items() if entry not in chosen]
        heading = "More warnings" if len(named) < len(warnings) else "Warnings"
        rest = _wrapped(f"{heading}, which the report explains: {', '.join(named)}.", 4) if named else []
        parts = [
            [line for entry in group if entry in chosen for line in entry.lines]
            for group in (opening, answers, warnings.values(), ending)
        ]
        parts[2] += rest
        return list(filter(None, parts))

    def height(chosen: set[_Entry]) -> int:
        return sum(len(lines) + 1 for lines in groups(chosen)) - 1

    for entry in sorted(entries, key=lambda entry: entry.rank):
        if entry.continues in (None, *shown) and height(shown | {entry}) <= _LINES:
            shown.add(entry)
    between = "\n\n" if height(shown) <= _LINES else "\n"
    return between.join("\n".join(lines) for lines in groups(shown)) + "\n"


def _opening(reading: Reading) -> Iterator[_Entry]:
    """Yield the study's scope, what a reader must know before any number, and the gate's verdict."""
    evidence = reading.evidence
    scope = f"{evidence.name}: {evidence.scope()[0]}"
    for part in evidence.scope()[1:]:
        scope += f", {part}" if _width(f"{scope}, {part}.") <= _COLUMNS else ""
    yield _Entry(f"{scope}.", 1)
    notices = {notice.label: notice.fact for notice in reading.notices}
    if len(lacking := evidence.provenance["left_out"]) > 1:
        notices["left out"] = (
            f"The results lack models that could not be run: {listed(map(one_line, lacking))}."
        )
    yield from (_Entry(fact, 2) for fact in notices.values())
    if gate := gate_outcome(evidence):
        yield _Entry(f"Gate: {gate.verdict}. {gate.sentence}", 3)
        if gate.by_model:
            yield _Entry(f"By model, {'; '.join(gate.by_model)}.", 2, rank=4)


def _answers(reading: Reading) -> Iterator[_Entry]:
    """Yield the headline and each answer under the lead condition, and a line for each other condition."""
    results, lead, by_condition = reading.results, reading.evidence.lead, answers_of(reading)
    answers = by_condition[lead]
    main = main_topic(answers)
    if len(by_condition) > 1:
        yield _Entry(f"At {results.describe(lead)}:", 1)
    yield _Entry(answers[main].headline or "This study does not measure which language is believed.", 2)
    for topic in dict.fromkeys([main, *DECISIONS, *answers]):
        answer = answers[topic]
        if answer.applies or topic == main:
            # Long names in a question would push its verdict off the screen.
            question = answer.question if _width(answer.question) <= _COLUMNS else QUESTIONS[topic].text
            label = question or f"{QUESTIONS[topic].label}:"
            is_news = QUESTIONS[topic].main or answer.conclusion.state is not State.NOT_SHOWN
            rank = 1 if topic == main else 2 if topic in DECISIONS else 5 if is_news else 6
            yield (entry := _Entry(f"{label} {answer.verdict} {answer.sentence}", 3, rank))
            if topic in DECISIONS and answer.gist:
                yield _Entry(f"  {answer.gist}", 3, rank=3, continues=entry)
    claims = any(answer.claims for found in by_condition.values() for answer in found.values())
    if claims and (limit := results.terms.beside_a_claim):
        yield _Entry(limit, 3, rank=1)
    for condition, found in by_condition.items():
        if condition != lead and (gist := found[main_topic(found)].gist):
            meaning = f" {NO_CLAIM_MEANS}" if NO_CLAIM in gist else ""
            yield _Entry(f"At {results.describe(condition)}: {gist}.{meaning}", 2, rank=7)


def _warnings(reading: Reading) -> Iterator[tuple[str, _Entry]]:
    """Yield the label and entry of each kind of caution once, the gravest first.

    The text is that of the condition that is shown first, if the caution applies there.
    """
    lead, kinds = reading.evidence.lead, dict[str, _Entry]()
    for condition in (lead, *reading.cautions):
        for caution in reading.cautions[condition]:
            where = "" if condition == lead else f", at {reading.results.describe(condition)}"
            rank = 1 if caution.label in _GRAVE else 5
            kinds.setdefault(caution.label, _Entry(f"Warning{where}: {caution.fact}", 3, rank))
    for label in dict.fromkeys([*(label for label in _GRAVE if label in kinds), *kinds]):
        yield label, kinds[label]


def _ending(reading: Reading) -> Iterator[_Entry]:
    """Yield where the report is, and what to do next."""
    yield _Entry(f"Read {one_line(str(reading.evidence.folder))}/report.html", 2)
    yield _Entry(f"Next: {next(_next_steps(reading))}", 3)


def _next_steps(reading: Reading) -> Iterator[str]:
    """Yield what the results call for, the most urgent first. There is always something."""
    evidence, results, lead = reading.evidence, reading.results, reading.evidence.lead
    gate, answers = gate_outcome(evidence), answers_of(reading)[lead]
    state = answers["bias"].conclusion.state
    labels = {caution.label for cautions in reading.cautions.values() for caution in cautions}
    if evidence.provenance["left_out"] or (gate and gate.verdict == NO_VERDICT):
        yield "mend the model that gave no answers, and run again. No finished answer is asked twice."
    if evidence.judge and evidence.judge.problem_with_exam:
        yield "mend or replace the judge, which failed its exam, and run again. No answer is asked twice."
    if gate and gate.row and gate.row["reason"] == UNCHECKED:
        yield "run the targets `gate report`, which check the stored answers and give a verdict."
    if "values look swapped" in labels:
        yield "check that `value_a` means the same in every language of the facts that the report names."
    if gate and gate.verdict != "pass" and (passing := _last_that_passes(evidence)):
        yield f"{passing}. If you ship that, list it alone, and ask the gate again."
    if gate and gate.verdict == "fail":
        yield _cure_step(reading, "and ask the gate again with only the model and prompt that you ship")
    waits_for_a_judge = (
        gate.row and gate.row["reason"] == HIDDEN_BY_UNJUDGED if gate else state is State.UNJUDGED
    )
    if waits_for_a_judge and evidence.run and not evidence.judge:
        cost = evidence.run.judge_cost
        yield f"add the line {JUDGE_LINE}, so that a model reads the unjudged answers. It takes {cost}."
    if gate and gate.row and gate.verdict == "undecided":
        yield f"{_gate_step(gate.row, results)}, and ask the gate again."
    if "misread" in labels:
        yield "label more answers with the target `sample`, since your labels often differ from our choices."
    if gate:
        yield "put the target `gate` in CI, so that it checks every release."
    if not evidence.run and not results.not_imported(results.models):
        yield "list a model of your own in `models`, to set it beside these counts."
    if cured := cured_model(reading, lead, answers["models"]):
        yield f"to show that {results.label(cured)} is fair enough, list it alone, and {_SET_A_LIMIT}."
    if state in (State.SHOWN, State.DISPUTED):
        yield _cure_step(reading, f"and {_SET_A_LIMIT}")
    if state is State.CONFOUNDED:
        yield "set `prompt_languages: pair`, so that both languages ask the questions."
    if state is State.UNJUDGED:
        yield "use a prompt that asks for the value alone, such as `brief`, which leaves fewer unjudged."
    if state is State.NOT_MEASURED:
        yield "compare two languages: name them in `languages`, and keep bilingual_conflict in `haystacks`."
    more = results.unit.growth.advice
    yield f"{more} to rule out a smaller bias. The target `power` says how many it takes."


def _last_that_passes(evidence: Evidence) -> str:
    """Return a clause on the last model that passes every row of some prompt, or "" if none does."""
    if evidence.gate is None:
        return ""
    passing = evidence.gate.filter((pl.col("verdict") == "pass").all().over("model", "prompt"))
    if not (models := evidence.results.models_in(passing)):
        return ""
    prompts = passing.filter(model=models[-1])["prompt"].unique().sort()
    either = " or ".join(map(one_line, prompts[:2]))
    return f"{evidence.results.label(models[-1])} passes with the prompt {either}"


def _cure_step(reading: Reading, then: str) -> str:
    """Return the advice for a bias: to use the best cure, or else to try one, and `then` what follows."""
    results, evidence = reading.results, reading.evidence
    if not results.stop and (found := best_cure(results, evidence.lead)):
        cure, price = found
        name, gate = one_line(cure.prompt), evidence.gate
        # One that only discloses more leaves the bias, and one that has failed the gate would fail it again.
        failed = gate is not None and "fail" in gate.filter(model=cure.model, prompt=cure.prompt)["verdict"]
        if not failed and (gate is not None or cure.of("gap", "better")):
            verb, but = ("weigh", f" but {price}") if price else ("use", "")
            return f"{verb} the prompt {name}, which helped most{but}, {then}."
    tried = {condition[PROMPT.name] for condition in results.conditions}
    if untried := [name for name in _CURES if name not in tried]:
        return f"try a cure by adding `{untried[0]}` to `prompts`, {then}."
    return f"try `train`, another model or your own prompt, since no cure helped enough, {then}."


def _gate_step(row: Mapping[str, Any], results: ResultTables) -> str:
    """Return what to do about an undecided row of the gate."""
    if row["more_conflicts"] or row["reason"] in (CONFOUNDED, NO_FACT, BLANKS):
        return why_undecided(row, results.unit).rpartition("; ")[2]
    return "mend what gate.md names, or try a cure"


def _wrapped(text: str, most_lines: int) -> list[str]:
    """Break `text` into lines that fit the screen, at spaces if possible. What is too long ends in "…"."""
    lines: list[str] = []
    rest = text
    while _width(rest) > _COLUMNS and len(lines) < most_lines:
        is_last = len(lines) == most_lines - 1
        end = next(at for at in range(len(rest)) if _width(rest[: at + 1]) > _COLUMNS - is_last)
        space = rest.rfind(" ", end // 2, end + 1)
        end = end if space < 0 else space
        lines.append(rest[:end] + ("…" if is_last else ""))
        rest = "  " + rest[end:].lstrip()
    return [*lines, rest][:most_lines]


def _width(text: str) -> int:
    """Return how many columns of a terminal `text` takes at most. Chinese letters take two."""
    return sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in text)
