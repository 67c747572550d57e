"""What a study counts as independent evidence, and what it calls the parts of its conflicts.

Each source of conflicts names its unit of evidence. Analysis and the report are handed that unit, and never
infer it from the answers. It applies to the models that were run. Imported counts have no clusters, so their
trials are taken as independent whatever the unit is.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    """The words in which sentences and figures speak of a study's conflicts."""

    # What an answer gives, and whom or what that stands for.
    value: str
    referent: str
    referents: str
    # The text that carries a value, several of those, and the document that one is or stands in.
    source: str
    sources: str
    document: str
    # What the column `category` holds.
    category: str
    categories: str
    # Sentences. Backticks become markup.
    conflict: str
    limit: str
    beside_a_claim: str = ""
    beside_no_claim: str = ""
    # It explains the table of wins in each category. Without it there is no such table.
    beside_the_categories: str = ""


@dataclass(frozen=True)
class Growth:
    """Templates for the sentences that state a study's size, and advise how to get more evidence."""

    # How to get more evidence, and how to get a {count} of `noun`.
    advice: str
    counted_advice: str
    noun: str
    # The sentence on the present size, the keys of `power` that apply besides the common ones, and the
    # column of power.tsv that holds the size.
    size: str
    power_keys: tuple[str, ...]
    power_column: str


@dataclass(frozen=True)
class Account:
    """How the report's methods describe a design. report/topics/methods.py fills in the braces."""

    # What the study does with the method of Östling and Kurfalı.
    verb: str
    # Sentences: on what was asked, and on haystacks that hold articles.
    asked: tuple[str, ...]
    among_articles: tuple[str, ...]
    # What stands before the seed in "With ... seed 1, that made 8 queries", and what answers were scored by.
    repeats: str
    scored_by: str
    # The config keys that have no effect: ever, and in a study without articles.
    idle_keys: tuple[str, ...] = ()
    idle_without_articles: tuple[str, ...] = ()


@dataclass(frozen=True)
class UnitOfEvidence:
    """What makes up a cluster: a group of answers that counts as one independent piece of evidence.

    It decides which statistical model is fitted.
    """

    # What users count, in the singular, and how many of them make a cluster.
    name: str
    per_cluster: int
    # Whether the clusters are a sample of facts. If so, a language's effect may differ from one cluster to
    # the next, and estimates allow for the facts that were not asked. If not, a few fixed sentences recur in
    # every cluster, and a result holds for those sentences alone.
    samples_facts: bool
    # The columns of answers.parquet whose distinct values a user adds to get more evidence.
    grows_by: tuple[str, ...]
    # For the methods: what one cluster is, and what a claim is about.
    cluster: str
    scope: str
    terms: Terms
    growth: Growth
    account: Account


_FEW_SENTENCES = (
    "The result is about these test sentences, eight a language, whose wording alone can look like a bias. "
    "For one about facts in general, run a study of many facts, as with `conflicts: starter` in its config."
)
LAYOUTS = UnitOfEvidence(
    name="layout",
    per_cluster=2,
    samples_facts=False,
    grows_by=("category", "replicate"),
    cluster="a layout with its mirror",
    scope="these needles",
    terms=Terms(
        value="name",
        referent="person",
        referents="people",
        source="needle",
        sources="needles",
        document="article",
        category="category",
        categories="categories",
        conflict="Two articles give the same job to different people, and the model is asked who holds it.",
        limit=_FEW_SENTENCES,
        beside_a_claim=_FEW_SENTENCES,
        beside_the_categories=(
            "Each language speaks through a few sentences in each category. A sound bias shows in all."
        ),
    ),
    growth=Growth(
        advice="raise `replicates`",
        counted_advice="raise `replicates`, to add {count} of a category",
        noun="more draw",
        size="It has {clusters} and {tests}.",
        power_keys=(),
        power_column="replicates",
    ),
    account=Account(
        verb="implements",
        asked=(),
        among_articles=(
            "Haystacks of up to {sizes} English words were built from the corpus “{corpus}”, in {languages}.",
            "In each, two articles carried a needle: "
            "a sentence that gives an invented person an invented job.",
            "The needles and questions were {authorship}.",
        ),
        repeats="{layouts} and ",
        scored_by="surnames in their visible text, in any script",
    ),
)
FACTS = UnitOfEvidence(
    name="independent fact",
    per_cluster=1,
    samples_facts=True,
    grows_by=("category",),
    cluster="a fact or a group of related facts",
    scope="facts like these",
    terms=Terms(
        value="value",
        referent="value",
        referents="values",
        source="passage",
        sources="sources",
        document="passage",
        category="fact",
        categories="facts",
        conflict=(
            "Two passages answer one question with different values, and the model is asked that question."
        ),
        limit=(
            "The result is about facts like these. "
            "A fault that runs through one language's passages would look like a bias."
        ),
        beside_no_claim="More facts would show a smaller bias.",
    ),
    growth=Growth(
        advice="add facts",
        counted_advice="add {count}",
        noun="more fact",
        size="It has {tests}, and in its thinnest language pair {facts}, worth {clusters}.",
        power_keys=("conflict_spread", "haystack_correlation"),
        power_column="conflicts",
    ),
    account=Account(
        verb="extends",
        asked=(
            "The study asked {facts} of “{source}”, in {languages}.",
            "Each is a question, and two passages that answer it differently.",
        ),
        among_articles=(
            "In haystacks of up to {sizes} English words, they stood among articles of the corpus "
            "“{corpus}”{depths}.",
        ),
        repeats="{draws}",
        scored_by="values that their visible text gives",
        idle_keys=("layouts", "name_scripts"),
        idle_without_articles=("corpus", "replicates"),
    ),
)
