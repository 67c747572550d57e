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


@dataclass(frozen=True)
class UnitOfEvidence:
    """What a study's clusters are made of. It chooses the statistical model."""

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
)
