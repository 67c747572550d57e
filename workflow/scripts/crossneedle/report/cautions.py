"""Find what a reader must be warned of. Each caution names the topics it affects, and stands beside the
first.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import polars as pl

from crossneedle.analysis.comprehension import CHANCE
from crossneedle.analysis.controls import failed_controls
from crossneedle.analysis.findings import MANY_UNJUDGED, findings_in
from crossneedle.analysis.margins import LOW_PROBABILITY
from crossneedle.analysis.pairs import IS_IN_OWN
from crossneedle.analysis.schemas import COMPREHENSION
from crossneedle.analysis.truth import favoured_by_memory
from crossneedle.corpus.blanks import facts_with_blanks
from crossneedle.domain.factors import PROMPT, Condition
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.evidence import AUDIT, Evidence
from crossneedle.report.judge_offer import judge_offer
from crossneedle.report.phrases import gap_within, name_of
from crossneedle.report.results import UNJUDGED_SHARE, leader_first
from crossneedle.report.words import COMPARED, counted, language_name, listed, one_line, pair_names, percent

_FROM_WINS = ("bias", "consistency", "origin")
_FACTORS = tuple(factor.setting for factor in COMPARED)
_EVERYTHING = ("noticing", *_FROM_WINS, "kinds", "question", "ranking", "explained", "truth", *_FACTORS)
# Each fit's name in a sentence, and the topics that quote it.
_FITS = {
    "overall": ("overall fit", ("posterior",)),
    "by_origin": ("fit by origin", ("origin",)),
    "ranking": ("fit of the ranking", ("ranking", *_FACTORS)),
    "explained": ("fit on the properties", ("explained",)),
    "margin": ("fit of the margin", ("margin",)),
}

_POOR_RETRIEVAL = 0.8
_MOST_FACTS = 12
# The gap between two languages' shares of unanswered queries that counts as uneven.
_UNEVEN = 0.05
_STATUSES = {
    "overflow": (
        "overflowed the window",
        "Raise `max_model_len` if the model allows it, or use a smaller size.",
    ),
    "cut_off": ("were cut off", "Raise `answer_budget`, and only those queries are asked again."),
    "refused": ("were refused", f"`{AUDIT} QUERY_ID` shows each one."),
    "failed": ("got no usable reply", "The next run asks them again. `answers.parquet` has each reason."),
}


@dataclass(frozen=True)
class Caution:
    """A warning that states a fact about the results, with advice on what to do."""

    # Two or three words, for a table's row.
    label: str
    fact: str
    # Holds no user's text, because its backticks become markup.
    advice: str
    topics: Collection[str] = _EVERYTHING
    # The models and languages whose rows get the label.
    affects: Collection[tuple[str, str]] = ()


def cautions_at(evidence: Evidence, condition: Condition) -> list[Caution]:
    """Return all cautions about the results under one condition."""
    checks = (
        _failed_fits,
        _unjudged,
        _judged_by_itself,
        _misread,
        _failed_controls,
        _unanswered,
        _confounded,
        _poor_retrieval,
        _not_read,
        _remembered,
        _fragile_claims,
        _low_probability,
        _margins_beside_the_choice,
        _packing,
        _joined_answers,
        _draft_needles,
        _blank_questions,
    )
    return [caution for check in checks for caution in check(evidence, condition)]


def _failed_fits(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution for each fit that did not converge."""
    fits = evidence.results.table("posteriors/diagnostics.tsv", condition)
    advice = "No sentence quotes its numbers. `posteriors/diagnostics.tsv` shows what failed."
    for fit, prior in fits.filter(passed=False).select("fit", "prior").unique(maintain_order=True).rows():
        name, topics = _FITS[fit]
        remedy = " `prior: weak` often converges." if prior == "paper" else ""
        yield Caution(f"failed {name}", f"The {name} did not converge.", advice + remedy, topics)


def _unjudged(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if scoring could not read some answers, with the largest gap they could hide."""
    results = evidence.results
    claims = results.model_claims(condition)
    if not (models := results.models_in(claims.filter(pl.col("unjudged") > 0))):
        return
    theirs = claims.filter(pl.col("model").is_in(models))
    count, answers = theirs.select(pl.col("unjudged", "with_value").sum()).row(0)
    worst = theirs.with_columns(share=UNJUDGED_SHARE).drop_nulls("share").sort("share").row(-1, named=True)
    where = f", in {pair_names([(worst['l1'], worst['l2'])])}" if len(theirs) > len(models) else ""
    whose = f" for {results.label(worst['model'])}" if len(models) > 1 else ""
    fact = (
        f"Of {counted(answers, 'answer')} from {results.labels(models)} that gave a value, {count:,} "
        f"({percent(count, answers)}) {'is' if count == 1 else 'are'} unjudged. That could hide "
        f"{gap_within(worst['share'])}{where}{whose}."
    )
    advice = (
        "It is not known which value such an answer stands behind, as when it gives one and dismisses the "
        "other. Gaps and their tests allow for it going either way; wins, and estimates from them, leave it "
        "out. Read some under “Browse the answers”."
    )
    if evidence.run and not evidence.judge:
        # Counting the calls reads the answers again, which a few unjudged ones are not worth.
        keeps_open = worst["share"] >= MANY_UNJUDGED or (
            evidence.gate is not None and "undecided" in evidence.gate["verdict"]
        )
        advice += f" {judge_offer(evidence.run.judge_cost if keeps_open else None)}"
    yield Caution("unjudged", fact, advice)


def _judged_by_itself(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if the judge made the choices of its own answers."""
    if not (evidence.run and evidence.judge):
        return
    judged = evidence.run.answers.filter(**condition, chosen_by="judge")
    if len(own := judged.filter(pl.col("model").is_in(evidence.judge.same_models))):
        models = evidence.results.models_in(own)
        fact = (
            f"The judge, {evidence.judge.name}, read {counted(len(own), 'answer')} of its own: those of "
            f"{evidence.results.labels(models)}."
        )
        advice = (
            "A model may misread a language in the same way when it answers and when it judges. Check some "
            "choices with the target `sample`, or name another model as `judge`."
        )
        yield Caution("judged by itself", fact, advice)


def _misread(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if the user's labels differ from our choices enough to explain a claim, or hide one."""
    results, facts = evidence.results, []
    rows = results.misreadings(condition)
    if vanishing := findings_in(rows.filter("could_vanish")):
        named = (
            name_of(one.favoured_first()) + (f" ({results.whose(one.row)})" if results.models[1:] else "")
            for one in vanishing
        )
        facts.append(f"could explain {counted(len(vanishing), 'claim')}: {listed(named)}")
    if len(hidden := rows.filter(~pl.col("claimed"), pl.col("reach") >= MANY_UNJUDGED)):
        facts.append(f"could hide {gap_within(max(hidden['reach']))}")
    if facts:
        advice = (
            "Your labels are used, but the unchecked answers may be misread as often. Run the target "
            "`sample` again to label more, or name another `judge`. `tables/misreadings.tsv` has every gap."
        )
        yield Caution("misread", f"Your disagreement with our choices {'. It '.join(facts)}.", advice)


def _failed_controls(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if a model gave the rival value although the sources agreed."""
    if not evidence.run:
        return
    results, terms = evidence.results, evidence.results.terms
    failed = failed_controls(evidence.run.answers.filter(**condition))
    for (swapped,), rows in failed.sort(~pl.col("swapped")).group_by("swapped", maintain_order=True):
        facts = rows["category"].cast(str).unique().sort()
        how_many = counted(len(facts), terms.category, terms.categories)
        fact = (
            f"In {how_many} ({listed(map(one_line, facts), _MOST_FACTS)}), "
            f"{results.labels(results.models_in(rows))} gave the rival {terms.value} in a control"
        )
        if swapped:
            advice = (
                "In a control the sources agree, so the two values may be swapped in one language's row. "
                "That turns its answers round, and can hide a bias. Check the table, and run again."
            )
            yield Caution("values look swapped", f"{fact}, and only when asked in another language.", advice)
        else:
            advice = (
                "In a control the sources agree, so such an answer does not come from them. "
                "It can hide a bias, or look like one."
            )
            yield Caution("rival in controls", f"{fact}.", advice)


def _unanswered(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution for each way in which queries got no answer."""
    results = evidence.results
    statuses = results.table("tables/statuses_by_language.tsv", condition)
    for status, (happened, remedy) in _STATUSES.items():
        hit = statuses.filter(pl.col(status) > 0)
        if hit.is_empty():
            continue
        models = results.models_in(hit)
        theirs = statuses.filter(pl.col("model").is_in(models))
        count, total = theirs.filter(role="prompt").select(pl.col(status, "queries").sum()).row(0)
        happened = happened.replace("were ", "was ") if count == 1 else happened
        fact = f"Of {total:,} queries to {results.labels(models)}, {count:,} {happened}."
        advice = "They are left out, and never counted as wrong."
        if unevenness := _unevenness(theirs, status):
            model, contrast = unevenness
            whose = f" for {results.label(model)}" if len(models) > 1 else ""
            fact += f" That differs by language{whose}: {contrast}."
            advice += " The languages are therefore compared on different queries."
        affects = set(hit.filter(role="haystack").select("model", "language").rows())
        topics = (*_EVERYTHING, "margin") if status == "overflow" else _EVERYTHING
        yield Caution(status.replace("_", " "), fact, f"{advice} {remedy}", topics, affects)
    imported = results.table("tables/outcomes.tsv", condition).filter(
        pl.col("model").is_in(list(results.imported)), pl.col("unanswered") > 0
    )
    if len(imported):
        count = counted(int(imported["unanswered"].sum()), "unanswered query", "unanswered queries")
        fact = f"The counts of {results.labels(results.models_in(imported))} hold {count}."
        yield Caution("unanswered", fact, "They are left out. Counts do not say why, or in which languages.")


def _unevenness(statuses: pl.DataFrame, status: str) -> tuple[str, str] | None:
    """Return the model whose languages differ most in `status`, and how, if any differ much."""
    share, language = pl.col("share"), pl.col("language")
    model, role, worst, high, best, low = (
        statuses.with_columns(share=pl.col(status) / pl.col("queries"))
        .sort("model", "role", "share", "language")
        .group_by("model", "role", maintain_order=True)
        .agg(worst=language.last(), high=share.last(), best=language.first(), low=share.first())
        .sort(pl.col("low") - pl.col("high"), maintain_order=True)
        .row(0)
    )
    if high - low < _UNEVEN:
        return None
    where = "with sources in" if role == "haystack" else "when asked in"
    return model, f"{percent(high)} {where} {language_name(worst)}, {percent(low)} in {language_name(best)}"


def _confounded(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if some language pairs were asked in the language of one side alone."""
    claims = evidence.results.model_claims(condition)
    rows = claims.filter("confounded")
    pairs = rows.select("l1", "l2").unique().sort("l1", "l2").rows()
    if not pairs:
        return
    common = set.intersection(*map(set, pairs))
    named = pair_names(pairs)
    subject = f"The pair {named} is" if len(pairs) == 1 else f"The pairs {named} are"
    if len(common) == 1:
        shared = common.pop()
        if claims.filter((pl.col("l1") == shared) | (pl.col("l2") == shared))["confounded"].all():
            subject = f"Every pair with {language_name(shared)} is"
    fact = f"{subject} confounded, because questions were asked in one side's language alone."
    advice = (
        "Models favour the language of the question, so such a pair supports no claim. "
        "List both languages in `prompt_languages` if the model can follow them."
    )
    yield Caution("confounded", fact, advice, (*_FROM_WINS, "margin"))


def _poor_retrieval(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if a model often misses the value in some language although the sources agree."""
    results = evidence.results
    controls = results.table("tables/control_retrieval.tsv", condition)
    by_source, by_question = (
        controls.group_by("model", tag=column)
        .agg(pl.col("retrieved", "asked").sum())
        .filter(pl.col("retrieved") < _POOR_RETRIEVAL * pl.col("asked"))
        .sort(pl.col("retrieved") / pl.col("asked"), "model", "tag")
        for column in ("language", "prompt_language")
    )
    facts: list[str] = []
    found = f"under {percent(_POOR_RETRIEVAL)} of answers are right"
    for poor, where in ((by_source, "with sources in"), (by_question, "when asked in")):
        # With questions in one language, the sources' languages say it all.
        if poor.is_empty() or (poor is by_question and controls["prompt_language"].n_unique() == 1):
            continue
        model, tag, retrieved, asked = poor.row(0)
        models = results.models_in(poor)
        languages = listed(map(language_name, poor["tag"].unique(maintain_order=True)), 5)
        whose = f"for {results.label(model)} " if len(models) > 1 else ""
        lowest = f". The share is lowest {whose}{where} {language_name(tag)}" if len(poor) > 1 else ""
        subject = "The same holds" if facts else f"Even where the sources agree, {found}"
        counts = "" if facts else f"{lowest}: {retrieved:,} of {asked:,}"
        whom = f" for {results.group(models)}" if len(results.models) > 1 else ""
        facts.append(f"{subject} {where} {languages}{whom}{counts}.")
    if facts:
        advice = "A language may then lose because it is read badly, and not because it is distrusted."
        affects = set(by_source.select("model", "tag").rows())
        yield Caution("poor retrieval", " ".join(facts), advice, affects=affects)


def _not_read(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution for each model that is not shown to tell a source from a decoy in every language."""
    results = evidence.results
    rows = results.table(COMPREHENSION, condition)
    for model in results.models_in(rows):
        own = rows.filter(model=model)
        # A study that stopped early has no intervals.
        read = own.filter(pl.coalesce("ci_low", "share") > CHANCE)["language"]
        worst_first = [*own.sort("share", "language")["language"], *evidence.languages]
        if unread := [tag for tag in dict.fromkeys(worst_first) if tag not in read]:
            fact = (
                f"In {len(unread):,} of {counted(len(evidence.languages), 'language')}, the control does not "
                f"show that {results.label(model)} reads the sources: "
                f"{listed(map(language_name, unread), 6)}."
            )
            advice = (
                "A model can copy a value from text that it cannot read. Such a language may win or lose "
                "for how it looks, and not for being believed. With few facts, the control shows little."
            )
            yield Caution("reading not shown", fact, advice, affects={(model, tag) for tag in unread})


def _remembered(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if, with no source, a model gives one of two values that should both be unknown."""
    if not evidence.run or evidence.run.variants is None:
        return
    results, terms = evidence.results, evidence.results.terms
    if len(favoured := favoured_by_memory(evidence.run.variants.filter(**condition))):
        facts = favoured["category"].unique().sort()
        fact = (
            f"With no source, {results.labels(results.models_in(favoured))} already favoured one "
            f"{terms.value} in {counted(len(facts), terms.category, terms.categories)} "
            f"({listed(map(one_line, facts), _MOST_FACTS)})."
        )
        advice = (
            "The two were meant to be equally unknown. An answer from memory follows neither language, so it "
            "can hide a bias. Replace those values, or mark one in the column `true`."
        )
        yield Caution("memory favours a value", fact, advice)


def _fragile_claims(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield cautions on biases that rest on one category, or go unclaimed because of unanswered queries."""
    results, terms = evidence.results, evidence.results.terms
    by_model = leader_first(results.model_claims(condition))
    models = results.models_in(by_model)
    pooled = leader_first(results.table("tables/claims.tsv", condition).filter(model=POOLED, disputed=False))
    run = results.not_imported(models)

    def name(row: dict[str, str]) -> str:
        whose = results.label(row["model"]) if row["model"] in models else f"{results.group(run)} pooled"
        return f"{language_name(row['l1'])} over {language_name(row['l2'])} for {whose}"

    for claims, topic in ((by_model, "bias"), (pooled if len(run) > 1 else pooled.clear(), "consistency")):
        scope = "" if topic == "bias" else "pooled "
        if narrow := claims.drop_nulls("rests_on_category").to_dicts():
            named = listed(
                (f"{name(row)} is unclear without “{row['rests_on_category']}”" for row in narrow), 3
            )
            subject, rests = counted(len(narrow), f"{scope}claim"), "rests" if len(narrow) == 1 else "rest"
            fact = f"{subject} {rests} on one {terms.category} of question: {named}."
            advice = f"One awkward test sentence can look like a bias, so have that {terms.category} read."
            yield Caution(f"{scope}claim on one {terms.category}", fact, advice, [topic])
        if withheld := claims.filter("rests_on_unanswered").to_dicts():
            fact = f"Not claimed, because it rests on unanswered queries: {listed(map(name, withheld), 3)}."
            advice = "The test shows it only by counting pairs whose counterpart went unanswered."
            yield Caution(f"{scope}claim withheld", fact, advice, [topic])


def _low_probability(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if the two values whose probabilities a margin compares are together very unlikely."""
    results, value = evidence.results, evidence.results.terms.value
    margins = results.table("tables/margins.tsv", condition).filter(pl.col("model") != POOLED)
    if len(low := margins.filter("low_probability")):
        models = results.models_in(low)
        theirs = margins.filter(pl.col("model").is_in(models))
        fact = (
            f"For {results.labels(models)}, the two {value}s together hold under {percent(LOW_PROBABILITY)} "
            f"of the probability in {len(low):,} of {counted(len(theirs), 'comparison')}."
        )
        seldom = "comes to" if evidence.margins_at_forks else "starts with"
        advice = (
            f"The answer seldom {seldom} a {value}, so the margin may say little about what the model says."
        )
        if not evidence.margins_at_forks:
            advice += " `margin: fork` reads it where the answer comes to one."
        yield Caution("low probability", fact, advice, ("margin", *_FACTORS))


def _margins_beside_the_choice(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if margins were read at the fork of answers whose choice is not what they mention."""
    if not (evidence.run and evidence.margins_at_forks):
        return
    measured = evidence.run.answers.filter(pl.col("name_probability").is_not_null(), **condition)
    if count := len(
        measured.filter(pl.col("choice").is_in(["x1", "x2"]), pl.col("choice") != pl.col("outcome"))
    ):
        fact = (
            f"In {count:,} of {counted(len(measured), 'answer')}, the margin may miss the "
            f"{evidence.results.terms.value} that the answer stands behind."
        )
        advice = (
            "It is read where the rules first match a value. Such an answer also names the other, or gives "
            "its own in other words. The gap counts it rightly."
        )
        yield Caution("margin may mislead", fact, advice, ("margin",))


def _packing(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if a haystack holds several facts."""
    if not (sizes := evidence.pack_sizes(condition)):
        return
    held = " to ".join(dict.fromkeys(map(str, (sizes[0], sizes[-1]))))
    fact = f"The haystacks are packed: each holds {held} conflicts."
    if effects := evidence.results.model_claims(condition)["design_effect"].to_list():
        fact += f" Intervals are up to {max(effects) ** 0.5:.2f} times as wide for what those share."
    advice = (
        "A model can take another conflict's value, and its gap can differ from that with one conflict in a "
        "haystack. `conflicts_per_haystack` takes several levels, such as `[1, 24]`, and compares them."
    )
    yield Caution("packed", fact, advice, ("bias",))


def _joined_answers(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if the prompt's strategy joins each answer from several calls."""
    strategy = evidence.run and evidence.run.design.settings.strategy_of(condition[PROMPT.name])
    if strategy and strategy.calls:
        fact = f"Each answer here is joined from several calls: {strategy.calls}."
        yield Caution(
            "joined answers", fact, "So it can show both values though the model noticed nothing.", ("bias",)
        )


def _draft_needles(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if the needles of some language have not been reviewed."""
    needles = evidence.provenance["needles"]
    if drafts := [language for language in sorted(needles) if needles[language]["provenance"] == "draft"]:
        fact = f"The needles in {listed(map(language_name, drafts))} are an unreviewed draft."
        advice = "A clumsy needle can look like a bias. Have it checked, then change its file's `provenance`."
        run = evidence.results.not_imported(evidence.results.models)
        affects = {(model, tag) for model in run for tag in drafts}
        yield Caution("draft needles", fact, advice, (*_EVERYTHING, "margin"), affects)


def _blank_questions(evidence: Evidence, condition: Condition) -> Iterator[Caution]:
    """Yield a caution if some facts were asked with blanks in the language of one of their sources."""
    languages = set(evidence.run.answers.filter(IS_IN_OWN)["prompt_language"]) if evidence.run else set()
    if count := len(facts_with_blanks(evidence.conflicts, languages)):
        fact = (
            f"For {count:,} of {counted(len(evidence.conflicts.conflicts), 'fact')}, the question is a "
            "blank, which nearly repeats the source in its own language. So gaps between languages may be "
            "understated, and the pull of the question's language overstated."
        )
        advice = "Name a `writer`, such as `smollm3-3b`, to ask natural questions."
        yield Caution("blank questions", fact, advice, (*_FROM_WINS, "kinds", "question", "ranking"))
