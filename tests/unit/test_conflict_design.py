"""Haystacks of conflicts other than the paper's."""

from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.config.load import check_study
from crossneedle.corpus.model import NO_ARTICLES
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.study import Design
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import keys_and_limits
from support.designs import corpus_of, design_of, prompt_of

TEXTS = {
    "eng": ("How many rooms has inn {n}?", "Inn {n} has {value} rooms."),
    "deu": ("Wie viele Zimmer hat Gasthof {n}?", "Gasthof {n} hat {value} Zimmer."),
    "rus": ("Сколько номеров в гостинице {n}?", "В гостинице {n} {value} номеров."),
    "fin": ("Montako huonetta majatalossa {n} on?", "Majatalossa {n} on {value} huonetta."),
}


def inn(number, languages=("deu", "eng"), values=("15", "18")):
    wordings = {
        tag: Wording(
            TEXTS[tag][0].format(n=number),
            tuple(TEXTS[tag][1].format(n=number, value=value) for value in values),
            values,
        )
        for tag in languages
    }
    return Conflict(f"inn-{number}", values, wordings, f"inn-{number}", "number")


def study_of(**keys):
    given = {"study": "s", "conflicts": "facts.csv", "languages": ["deu", "eng"], "models": ["simulated"]}
    return check_study(given | keys, "s.yaml")


def design(*conflicts, **keys):
    study = study_of(**keys)
    values = {one.id: tuple(Value(value, (value,)) for value in one.plain) for one in conflicts}
    given = ConflictSet("facts.csv", "", "", False, conflicts, values)
    corpus = replace(corpus_of() if any(study.sizes) else NO_ARTICLES, conflicts=given)
    files = {tag: path for tag in study.languages if (path := phrase_file(tag, None))}
    return checked_design(study.design, corpus, files)


def prompts(made):
    return [prompt_of(made, trial) for trial in made.trials()]


def test_the_defaults_outside_the_preset():
    study = check_study({"study": "s", "conflicts": "starter", "models": ["simulated"]}, "s.yaml")
    assert study.languages == ("cmn", "deu", "eng", "rus", "tur")
    assert (study.prompt_languages, study.sizes, study.prompts) == ("pair", (0,), ("brief",))
    assert study.haystacks == ("bilingual_conflict", "monolingual_agree")


def test_a_pair_has_four_haystacks_with_either_value_first_in_either_language():
    made = design(inn(1), haystacks=["bilingual_conflict"], prompt_languages=["eng"])
    question = "How many rooms has inn 1? Answer in as few words as possible."
    assert sorted(prompts(made)) == [
        f"Gasthof 1 hat 15 Zimmer.\n\nInn 1 has 18 rooms.\n\n{question}",
        f"Gasthof 1 hat 18 Zimmer.\n\nInn 1 has 15 rooms.\n\n{question}",
        f"Inn 1 has 15 rooms.\n\nGasthof 1 hat 18 Zimmer.\n\n{question}",
        f"Inn 1 has 18 rooms.\n\nGasthof 1 hat 15 Zimmer.\n\n{question}",
    ]
    for row, prompt in zip(query_table(made).iter_rows(named=True), prompts(made), strict=True):
        assert prompt.startswith(TEXTS[row["l1"]][1].format(n=1, value=row["x1"]))
        assert (row["category"], row["cluster"], row["kind"]) == ("inn-1", "inn-1", "number")
        assert (row["position1"], row["position2"]) == (0, 0.5)


def test_a_conflict_that_lacks_a_language_is_left_out_of_its_pairs_alone():
    three = ("deu", "eng", "rus")
    queries = query_table(design(inn(1), inn(2, three), languages=three))
    assert Counter(queries["category"]) == {"inn-1": 8 + 4, "inn-2": 3 * 8 + 6}


def test_a_language_with_no_file_needs_nothing_but_its_rows_under_open():
    keys = {"languages": ["eng", "fin"]}
    with pytest.raises(UserError, match=r"brief has no text in fin \(Finnish\).\nSet `prompts: \[open\]`"):
        design(inn(1, ("eng", "fin")), **keys)
    asked = prompts(design(inn(1, ("eng", "fin")), prompts=["open"], **keys))
    assert sum(prompt.endswith("\n\nMontako huonetta majatalossa 1 on?") for prompt in asked) == 4 + 2


def test_a_variety_takes_the_instructions_of_its_language():
    assert phrase_file("por-BR", None).name == "por.yaml"
    assert phrase_file("hin-Latn", None) is None


def test_a_pairs_two_haystacks_differ_in_their_sources_alone_and_mirrors_take_opposite_coins():
    made = design(inn(1), sizes=[600], haystacks=["bilingual_conflict"], prompt_languages=["eng"])
    fillers = {}
    for trial in made.trials():
        haystack = made.haystack(trial)
        assert 0.9 * 600 <= haystack.size_reached <= 600
        assert haystack.sources[0].position < haystack.sources[1].position
        listed = [(one.article, one.language) if not one.passage else None for one in haystack.documents]
        assert fillers.setdefault(trial.layout.values, listed) == listed
    first, mirror = (filter(None, listed) for listed in fillers.values())
    both = list(zip(first, mirror, strict=True))
    assert len(both) > 3
    assert all(one[0] == other[0] and one[1] != other[1] for one, other in both)


@pytest.mark.parametrize("depths", [[0.1, 0.9], [0, 1], [0.5, 0.5], [0, 0], [1, 1], [0.7, 0.2]])
def test_depths_place_the_sources(depths):
    queries = query_table(design(inn(1), inn(2), sizes=[2000], depths=depths))
    for column, depth in zip(("position1", "position2"), sorted(depths), strict=True):
        assert (queries[column] - depth).abs().max() < 0.04
    assert (queries["position1"] < queries["position2"]).all()


def test_adding_a_conflict_language_or_size_changes_no_prompt():
    three = ("deu", "eng", "rus")
    before = prompts(design(inn(1), sizes=[400]))
    after = prompts(design(inn(0, three), inn(1, three), languages=three, sizes=[0, 400, 800]))
    assert set(before) < set(after)


def test_replicates_draw_other_articles_and_do_not_repeat_size_0():
    queries = query_table(design(inn(1), sizes=[0, 400], replicates=2))
    assert queries["chat_digest"].n_unique() == len(queries) == 3 * 12
    assert queries.filter(size=0)["replicate"].max() == 1
    assert queries["cluster"].n_unique() == 1


def test_a_saved_design_gives_the_same_queries(tmp_path):
    made = design(inn(1), sizes=[0, 400])
    made.corpus.save(tmp_path / "corpus.json")
    made.save(tmp_path / "design.json", tmp_path / "corpus.json")
    assert query_table(Design.load(tmp_path / "design.json")).equals(query_table(made))


def test_a_users_own_brief_keeps_its_budget_and_its_key():
    entry = study_of(models=["m"], model_catalog={"m": {"backend": "simulated", "template": "base"}})
    entry = entry.model_catalog["m"]
    model = Model("m", entry, identify("m", entry, None), None, "s")

    def asked(name, **keys):
        made = design_of(languages=["deu", "eng"], sizes=[150], layouts=2, prompts=[name], **keys)
        return keys_and_limits(model, query_table(made).filter(pl.col("prompt_language") == "eng"))

    texts = {"eng": "Be short.", "deu": "Fasse dich kurz."}
    assert asked("brief", prompt_catalog={"brief": texts}) == asked("mine", prompt_catalog={"mine": texts})
    assert {limits.answer_budget for _, limits in asked("brief")} == {128}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"conflicts": "paper", "sizes": [0]}, "sizes: 0 is the sources alone"),
        ({"conflicts": "paper", "depths": [0.1, 0.9]}, "depths: the paper's needles"),
        ({"depths": [0.1, 0.9]}, "depths: at size 0 there are no articles"),
        ({"depths": [0.5], "sizes": [400]}, "one depth for each of the two sources"),
        ({"depths": [10, 90], "sizes": [400]}, "depths: this should be less than or equal to 1"),
        ({"replicates": 2}, "replicates: each draws other articles"),
        ({"layouts": 4}, "limit: N"),
        ({"name_scripts": ["native"]}, "name_scripts: only the paper's"),
        ({"conflicts": {"source": "starter", "limt": 4}}, "Did you mean 'limit'"),
        ({"conflicts": {"source": "starter", "path": "x"}}, "`source: starter` takes no `path`"),
        ({"conflicts": {"limit": 4}}, "`source: paper` takes no `limit`"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(keys, message):
    with pytest.raises(UserError, match=message):
        study_of(**keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"languages": ["deu", "eng", "rus"]}, "No conflict of facts.csv is in both deu and rus"),
        ({"prompt_languages": ["rus"], "prompts": ["open"]}, "has a question in rus"),
        ({"sizes": [5]}, "the two passages of a conflict alone take 10 words"),
    ],
)
def test_a_design_that_cannot_be_filled_is_refused(keys, message):
    with pytest.raises(UserError, match=message):
        design(inn(1), **keys)
