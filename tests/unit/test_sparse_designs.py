from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.analysis.pairs import contrastive_pairs, count_cells, sum_over_prompt_languages
from crossneedle.config.load import check_study, load_study
from crossneedle.config.pairs import connected_groups, sparse_pairs
from crossneedle.design.build import query_table
from crossneedle.domain.errors import UserError
from crossneedle.io.files import ROOT
from crossneedle.io.languages import is_in_latin_letters
from support.designs import design_of
from support.readers import SimulatedStudy


def languages(count):
    return [f"l{number:03}" for number in range(count)]


def study(**keys):
    return check_study({"study": "s", "models": ["simulated"], **keys}, "s.yaml")


def assert_connected_and_balanced(count, partners, seed):
    pairs = sparse_pairs(languages(count), partners, seed)
    assert len(set(pairs)) == len(pairs)
    assert all(l1 < l2 for l1, l2 in pairs)
    assert len(connected_groups(languages(count), pairs)) == 1
    odd = count * partners % 2
    degrees = sorted(Counter(language for pair in pairs for language in pair).values())
    assert degrees == [partners] * (count - odd) + [partners + 1] * odd


def test_every_small_design_is_connected_and_balanced():
    for count in range(3, 14):
        for partners in range(2, count):
            for seed in range(3):
                assert_connected_and_balanced(count, partners, seed)


@given(st.integers(14, 60), st.integers(2, 9), st.integers())
def test_a_large_design_is_connected_and_balanced(count, partners, seed):
    assert_connected_and_balanced(count, partners, seed)


def test_the_seed_alone_chooses_and_a_new_language_keeps_most_pairs():
    pairs = sparse_pairs(languages(24), 4, 1)
    assert pairs == sparse_pairs(languages(24)[::-1], 4, 1) != sparse_pairs(languages(24), 4, 2)
    assert len(set(pairs) - set(sparse_pairs(languages(25), 4, 1))) <= 6


def test_the_chosen_pairs_are_pinned_since_others_would_be_paid_for_anew():
    assert " ".join(map("".join, sparse_pairs(list("abcdefg"), 3, 1))) == "ac ad af ag bd bf bg ce cg de ef"


def test_more_partners_than_there_are_gives_all_pairs():
    assert sparse_pairs(["b", "a", "c"], 4, 1) == [("a", "b"), ("a", "c"), ("b", "c")]


def test_a_sparse_design_asks_a_subset_of_the_same_queries_and_confounds_no_pair():
    design = design_of(pairs={"per_language": 2}, prompt_languages="pair", sizes=[300])
    sparse, whole = query_table(design), query_table(design_of(sizes=[300]))
    assert set(sparse.select("query", "chat_digest").rows()) < set(
        whole.select("query", "chat_digest").rows()
    )
    assert len(sparse) == 36 * (5 * 2 * 2 + 5)
    assert all(row["prompt_language"] in (row["l1"], row["l2"]) for row in sparse.to_dicts())
    totals = sum_over_prompt_languages(count_cells(contrastive_pairs(SimulatedStudy(design).answers())))
    assert totals.select("pairs", "confounded").rows() == [(48, False)] * 5


def test_a_list_of_pairs_gives_the_languages_in_any_order_and_spelling():
    listed = study(pairs=[["Russian", "en"], ["de", "eng"]])
    assert listed.languages == listed.prompt_languages == ("deu", "eng", "rus")
    assert listed == study(pairs=[["deu", "eng"], ["eng", "rus"]])
    assert listed == study(**listed.model_dump(mode="json"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pairs": [["deu", "eng"], ["rus", "tur"]]}, r"2 groups.*: deu, eng; rus, tur\. .*\[deu, rus\]"),
        ({"pairs": [["deu", "eng"]], "languages": ["deu", "eng", "rus"]}, "deu, eng; rus"),
        ({"pairs": {"per_language": 1}}, "groups of languages.*2 or more"),
        ({"pairs": [["deu", "eng"]], "languages": ["eng", "rus"]}, "deu is not among `languages`"),
        ({"pairs": [["deu", "de"]]}, "paired with itself"),
        ({"pairs": [["deu", "eng"], ["en", "de"]]}, "listed twice"),
        ({"pairs": ["deu", "eng"]}, r"not a list of two languages.*\[\[deu, eng\]"),
        ({"pairs": [["deu", "Englsh"]]}, "Englsh"),
        ({"pairs": {"per_lang": 4}}, "Did you mean 'per_language'"),
        ({"pairs": {"per_language": 0}}, "per_language"),
        ({"pairs": 4}, "per_language: 4"),
        ({"prompt_languages": []}, "the list is empty"),
        ({"prompt_languages": "pairs"}, "`pair`"),
        ({"prompt_languages": ["pair", "eng"]}, "`pair`"),
    ],
)
def test_faults(keys, message):
    with pytest.raises(UserError, match=message):
        study(**keys)


def test_the_worked_study_has_24_languages_and_48_pairs():
    settings = load_study([ROOT / "config" / "many-languages.yaml"])
    assert (len(settings.languages), len(settings.language_pairs())) == (24, 48)
    tested = {
        tag for pair in settings.language_pairs() if any(map(is_in_latin_letters, pair)) for tag in pair
    }
    assert len(tested) == 24, "a name script is tested against a partner in Latin letters"
