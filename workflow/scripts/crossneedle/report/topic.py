"""What a topic of the report declares: its question and answer, its figures, its text and its tables.

A topic is one module of `topics/`, listed in `contents.py`. The page, the summary, figures/ and latex/ are
all made from that list.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from crossneedle.analysis.findings import Conclusion, Finding, State, conclude
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Table
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.phrases import interval_of, name_of, p_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables

NO_CLAIM = "no claim"
NO_CLAIM_MEANS = "“No claim” does not mean no bias."
_VERDICTS = {
    State.SHOWN: "Yes.",
    State.DISPUTED: "The models disagree.",
    State.SUGGESTED: "By estimate, yes.",
    State.NOT_SHOWN: "None shown.",
    State.UNTESTED: "Counted, not tested.",
    State.NOT_MEASURED: "Not measured.",
}


@dataclass(frozen=True)
class Answer(Block):
    """A conclusion in words: a verdict, one short sentence, and the rest as the rows of a small table."""

    conclusion: Conclusion
    sentence: str
    # The finding whose size the sentence gives. No other finding's interval or p-value stands beside it.
    finding: Finding | None = None
    # Further rows, each under a label of a word or two. Empty ones are left out.
    details: Mapping[str, str] = field(default_factory=dict)
    # A few words that stand on their own, to compare conditions by.
    gist: str = ""
    # The answer for the top of the page.
    headline: str = ""
    # The verdict, where the usual word for the state does not fit the question.
    word: str = ""
    # What `finding` is about, where that is not its two languages.
    subject: str = ""
    # The question in this study's own terms, where that is clearer than the topic's.
    question: str = ""

    @property
    def verdict(self) -> str:
        """Return the word or two that open the answer, such as "Yes."."""
        return self.word or _VERDICTS.get(self.conclusion.state, "Not known.")

    @property
    def applies(self) -> bool:
        """Tell whether the study's design can answer the question at all."""
        return self.conclusion.state is not State.NOT_MEASURED

    @property
    def claims(self) -> bool:
        """Tell whether it claims a language bias in a model that was run."""
        return any(finding.row.get("method") == "sign_flip" for finding in self.conclusion.claimed)

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Return the labels and texts that follow the sentence. The p-value names what it belongs to."""
        own = {}
        if self.finding and self.finding.has_value:
            is_change = "difference_in_mean" in self.finding.row
            own["Change, 95% interval" if is_change else "95% interval"] = interval_of(self.finding)
        if self.finding and self.finding.is_claimed:
            subject = self.subject or name_of(self.finding)
            own["Test"] = f"{p_of(self.finding)} for {subject}, allowing for all comparisons"
        return [(label, text) for label, text in {**own, **self.details}.items() if text]


def not_measured(why: str) -> Answer:
    """Return the answer to a question that the study's design does not cover."""
    return Answer(conclude([]), why, gist="not measured")


@dataclass(frozen=True)
class TopicQuestion:
    """The question that heads a topic's section, and the function that answers it for one condition."""

    label: str
    text: str
    answer: Callable[[Reading, Condition], Answer]
    # One of the paper's four, by which conditions are compared at a glance.
    main: bool = False


@dataclass(frozen=True)
class Chart:
    """A kind of figure, which is drawn for each condition."""

    # The start of its files' names, without a hyphen.
    name: str
    caption: str
    # Returns None where there is nothing to draw.
    draw: Callable[[ResultTables, Condition], Canvas | None]
    # One figure covers a condition at all sizes. `draw` is called with the smallest.
    by_size: bool = False
    folded: bool = False
    # False if the topic's `blocks` decide where it stands, with `picture`.
    placed: bool = True


@dataclass(frozen=True)
class Topic:
    """A section of the report. It shows its answer, its charts, its blocks and its tables, in that order."""

    # Names its section, also in `Caution.topics`. Neighbours with one id share the first one's section.
    id: str
    title: str = ""
    # A word or two, for the page's links.
    menu: str = ""
    question: TopicQuestion | None = None
    charts: Sequence[Chart] = ()
    # What only the page shows. It may read single answers and the provenance.
    blocks: Callable[[Reading, Condition], Iterable[Block]] = lambda reading, condition: ()
    # What rests on the result tables alone, and so can be typeset too.
    tables: Sequence[Callable[[ResultTables, Condition], Iterable[Table]]] = ()
    # False for a section on the whole study, which is made once, with the lead condition.
    by_condition: bool = True
    # Methods and diagnostics stay shut until a reader opens them.
    folded: bool = False
    # It rests on no test, interval or fit that is made for a fixed number of facts.
    survives_a_stop: bool = False

    def suits(self, results: ResultTables) -> bool:
        """Tell whether it can be shown. Most topics cannot, if the gate stopped the study early."""
        return self.survives_a_stop or results.stop is None
