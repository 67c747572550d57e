"""Several conflicts in one haystack."""

from collections import Counter, defaultdict
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.config.load import check_study
from crossneedle.design.build import query_table
from crossneedle.design.packs import pack_up
from crossneedle.domain.errors import UserError
from support.designs import prompt_of
from support.made_up_conflicts import conflict, conflict_set, design_with, packable

TWO = ("deu", "eng")
TWELVE = [packable(number, TWO) for number in range(12)]


def with_texts(design):
    texts = ["".join(design.haystack(trial).parts) for trial in design.trials()]
    return query_table(design).with_columns(text=pl.Series(texts))


def packs_of(conflicts, most=24, size=0, replicate=1):
    return {
        frozenset(pack.conflicts) for pack in pack_up(conflict_set(conflicts), TWO, most, size, 1, replicate)
    }


@pytest.mark.parametrize("size", [0, 300])
def test_a_pack_shares_its_haystacks_and_each_conflict_keeps_all_of_its_own(size):
    keys = {"sizes": [size], "conflicts_per_haystack": [1, 6]}
    alone, packed = with_texts(design_with(TWELVE, **keys)).partition_by("conflicts_per_haystack")
    asked = ["category", "x1", "x2", "l1", "l2", "prompt_language"]
    assert sorted(packed.select(asked).rows()) == sorted(alone.select(asked).rows())
    assert (alone["text"].n_unique(), packed["text"].n_unique()) == (48, 8)
    assert alone["pack"].null_count() == len(alone)
    assert alone.equals(with_texts(design_with(TWELVE, sizes=[size])))


@pytest.mark.parametrize("size", [0, 300])
def test_a_row_says_truly_how_its_sources_stand_and_they_stand_apart(size):
    design = design_with(TWELVE, sizes=[size], conflicts_per_haystack=6)
    for trial in design.trials():
        number, prompt = int(trial.layout.conflict[-5:]), prompt_of(design, trial)
        stated = zip(trial.languages, trial.layout.values, strict=True)
        first, second = (prompt.index(f"{tag} {number}: {value}.") for tag, value in stated)
        assert prompt[first:second].count("vell.") + prompt[first:second].count("man.") == 6


def test_half_put_each_language_first_and_the_twin_swaps_every_source():
    queries = with_texts(design_with(TWELVE, conflicts_per_haystack=6)).filter(prompt_language="eng")
    twins = defaultdict(list)
    for (pack, _), rows in queries.group_by("pack", "text"):
        assert Counter(rows["l1"]) == {"deu": 3, "eng": 3}
        twins[pack].append(rows.sort("category").select("category", "x1", "x2", "l1", "l2"))
    assert len(twins) == 4
    for one, other in twins.values():
        assert one.rows() == other.with_columns(l1=pl.col("l2"), l2=pl.col("l1")).rows()


@pytest.mark.parametrize(
    ("other", "together"),
    [
        (conflict(21, TWO, values=("15", "99")), False),
        (conflict(21, TWO, values=("May 15", "May 16")), False),
        (conflict(15, TWO, values=("98", "99")), False),
        (conflict(21, TWO, "fact-00020", ("98", "99")), False),
        (conflict(21, TWO, values=("150", "99")), True),
    ],
    ids=["same value", "in a value", "in the question", "same group", "other number"],
)
def test_conflicts_that_could_be_confused_stay_apart(other, together):
    assert len(packs_of([conflict(20, TWO, values=("15", "18")), other])) == (1 if together else 2)


def test_two_conflicts_with_one_question_stay_apart():
    first, second = TWELVE[:2]
    wordings = {
        tag: replace(one, question=first.wordings[tag].question) for tag, one in second.wordings.items()
    }
    assert len(packs_of([first, replace(second, wordings=wordings)])) == 2


@pytest.mark.parametrize("replicate", range(1, 30))
def test_no_pack_is_opened_for_a_conflict_that_an_exchange_can_place(replicate):
    alike = [packable(number, TWO, "one group") for number in (20, 21)]
    packs = packs_of([*TWELVE[:10], *alike], most=4, replicate=replicate)
    assert [len(pack) for pack in packs] == [4, 4, 4]
    assert len(frozenset.union(*packs)) == 12
    assert not any(pack >= {one.id for one in alike} for pack in packs)


def test_the_size_limits_a_pack_and_each_replicate_draws_others():
    assert {len(pack) for pack in packs_of(TWELVE, size=24)} == {4}
    assert packs_of(TWELVE, 4) != packs_of(TWELVE, 4, replicate=2)
    assert packs_of(TWELVE, 4) == packs_of(TWELVE[::-1], 4)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "same three names"),
        ({"conflicts": "starter", "sizes": [500], "depths": [0.2, 0.8]}, "Remove one of the two keys"),
    ],
)
def test_what_cannot_be_packed_is_refused(keys, said):
    with pytest.raises(UserError, match=said):
        check_study({"study": "s", "models": ["simulated"], "conflicts_per_haystack": 6} | keys, "s.yaml")
