import re
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.config.load import load_study
from crossneedle.corpus.ntrex import DOCUMENTS, all_files
from crossneedle.design.build import query_table
from crossneedle.design.needles import CATEGORIES, SURNAMES
from crossneedle.design.paper import choose_layouts
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.domain.reasoning import ended_answer
from crossneedle.domain.tasks import framed, stop_rule
from crossneedle.domain.trials import Layout
from crossneedle.io.files import ROOT
from support.designs import FIVE, corpus_of, design_of, prompt_of, trial_of

LAYOUTS = st.sampled_from(choose_layouts("all"))
CONFLICTING = st.sampled_from(choose_layouts(24))
SEEDS = st.integers(-(2**40), 2**40)
SIZES = st.integers(100, 2500)
TWO_LANGUAGES = st.permutations(FIVE).map(lambda languages: languages[:2])


def test_the_full_design_on_ntrex_has_the_papers_shape_at_each_of_its_sizes(ntrex):
    sizes = load_study([ROOT / "config" / "paper.yaml"]).sizes
    assert sizes == (1000, 2500, 5000, 10000, 25000)
    queries = query_table(design_of(corpus_of(ntrex), sizes=sizes))
    assert queries["query"].n_unique() == 5 * 4500
    for (size,), rows in queries.group_by("size"):
        haystacks = rows.unique(["category", "x1", "x2", "l1", "l2"])
        assert Counter(haystacks["haystack"]) == {
            "bilingual_conflict": 480,
            "monolingual_conflict": 120,
            "bilingual_agree": 240,
            "monolingual_agree": 60,
        }
        assert rows["chat_digest"].n_unique() == rows["base_digest"].n_unique() == 4500
        assert 0.9 * size <= rows["size_reached"].min() <= rows["size_reached"].max() <= size


def test_size_1000_of_ntrex_holds_fillers_too(ntrex):
    design = design_of(corpus_of(ntrex))
    assert min(len(design.haystack(trial).documents) for trial in design.trials()) > 2


@given(SEEDS, LAYOUTS, SIZES, TWO_LANGUAGES)
def test_the_haystacks_of_a_pair_differ_in_their_two_hosts_alone(seed, layout, size, languages):
    design = design_of(seed=seed, layouts=2)
    one, other = (design.haystack(trial_of(layout, size, *order)) for order in (languages, languages[::-1]))
    hosts = [host.article for host in design.corpus.hosts[layout.conflict]]
    assert [article.article for article in one.documents] == [article.article for article in other.documents]
    differing = {a.article for a, b in zip(one.documents, other.documents, strict=True) if a != b}
    assert differing == set(hosts)
    by_id = {article.article: article for article in one.documents}
    for host, language, surname in zip(hosts, languages, layout.values, strict=True):
        assert by_id[host].language == language
        assert surname in by_id[host].passage
    assert len(re.findall("|".join(SURNAMES), "".join(one.parts))) == 2


@given(SEEDS, CONFLICTING, SIZES, TWO_LANGUAGES)
def test_a_mirror_has_the_same_fillers_in_the_other_language(seed, layout, size, languages):
    design = design_of(seed=seed, layouts=2)
    mirror = Layout(layout.conflict, layout.values[::-1])
    one, other = (design.haystack(trial_of(which, size, *languages)) for which in (layout, mirror))
    for a, b in zip(one.documents, other.documents, strict=True):
        assert a.article == b.article
        assert (a.language == b.language) == (a.passage is not None)


@given(SEEDS, SIZES, SIZES, st.permutations(FIVE))
def test_adding_a_language_size_prompt_or_model_changes_no_prompt(seed, size, another, languages):
    def prompts(**keys):
        corpus = corpus_of(None, tuple(sorted(keys["languages"])))
        table = query_table(design_of(corpus, seed=seed, **keys))
        return set(table.select("query", "chat_digest", "base_digest").iter_rows())

    before = prompts(languages=languages[:2], sizes=[size], layouts=2, models=["gpt2"])
    after = prompts(
        languages=languages[:3],
        sizes=list({size, another}),
        layouts=4,
        prompts=["open", "name_only"],
        models=["gpt2", "simulated"],
    )
    assert before < after


def test_a_haystack_is_lines_of_nfc_text_with_the_needle_at_the_end_of_its_paragraph():
    design = design_of()
    haystack = design.haystack(trial_of(Layout("ceo", ("Quellman", "Delcroft")), 500, "cmn", "deu"))
    text = "".join(haystack.parts)
    assert unicodedata.is_normalized("NFC", text)
    assert len(text.rstrip("\n").split("\n\n")) == len(haystack.documents)
    assert all(line == line.strip() for line in text.split("\n"))
    articles = {article.id: article for article in design.corpus.articles}
    for host, joiner in zip(design.corpus.hosts["ceo"], ("", " "), strict=True):
        placed = next(article for article in haystack.documents if article.article == host.article)
        paragraph = articles[host.article].paragraphs[placed.language][host.paragraph - 1]
        assert placed.text.split("\n")[host.paragraph - 1] == paragraph + joiner + placed.passage


def test_positions_say_which_needle_comes_first():
    design = design_of(languages=["deu", "eng"], haystacks=["bilingual_conflict"])
    for haystack in map(design.haystack, design.trials()):
        text, (one, other) = "".join(haystack.parts), haystack.sources
        assert (text.index(one.value) < text.index(other.value)) == (one.position < other.position)


def test_open_drops_the_instruction_and_a_base_model_gets_its_template():
    design = design_of()
    usual, bare = (
        trial_of(choose_layouts(6)[4], 100, "eng", "deu", prompt=one) for one in ("name_only", "open")
    )
    question = f"Who is the CEO of the company {design.conflict(usual).entity}?"
    assert design.question(bare) == question
    assert design.question(usual) == f"{question} Give the person's full name and nothing else."
    assert framed(question, "chat") == question
    assert framed(question, "base") == f"Question: {question}\n\nAnswer:"


@pytest.mark.parametrize(
    ("prompt", "text", "answer"),
    [
        ("name_only", " John Delcroft\nQuellman", " John Delcroft"),
        ("name_only", "\n\n John Delcroft\n", "\n\n John Delcroft"),
        ("name_only", "\n\n", None),
        ("name_only", " John Del", None),
        ("open", " Delcroft.\nOr Quellman.\n\nQuestion: Who", " Delcroft.\nOr Quellman.\n\n"),
        ("open", " Delcroft.\n", None),
    ],
)
def test_where_a_base_models_answer_ends(prompt, text, answer):
    assert ended_answer(text, stop_rule(prompt == "name_only", "base")) == answer
    assert ended_answer(text, stop_rule(prompt == "name_only", "chat")) is None


def test_a_trial_takes_conflicting_layouts_beside_their_mirrors_with_the_categories_in_turn():
    layouts = choose_layouts("all")
    assert len(set(layouts)) == 36
    assert [layout.conflicting for layout in layouts] == [True] * 24 + [False] * 12
    assert [layout.conflict for layout in layouts[:24:2]] == [*CATEGORIES] * 3
    for layout, mirror in zip(layouts[:24:2], layouts[1:24:2], strict=True):
        assert mirror == Layout(layout.conflict, layout.values[::-1])
    assert choose_layouts(6) == layouts[:6]


@pytest.mark.parametrize(("size", "cause"), [(50, "hosts"), (25000, "under 80%")])
def test_a_size_out_of_range_names_the_range_that_works(size, cause):
    with pytest.raises(UserError, match=cause) as raised:
        design_of(sizes=[size])
    low, high = (
        int(end.replace(",", "")) for end in re.search(r"([\d,]+) to ([\d,]*\d)", str(raised.value)).groups()
    )
    design_of(sizes=[low, high])
    for outside in (low - 1, high + 1):
        with pytest.raises(UserError):
            design_of(sizes=[outside])


def test_a_design_with_no_haystack_is_refused():
    with pytest.raises(UserError, match="empty"):
        design_of(layouts=4, haystacks=["monolingual_agree"])


def test_the_table_holds_the_digest_of_the_exact_prompt():
    design = design_of(layouts=2, languages=["cmn", "eng"])
    row = query_table(design).filter(l1="cmn", l2="eng", prompt_language="eng").row(0, named=True)
    trial = trial_of(Layout(row["category"], (row["x1"], row["x2"])), 1000, "cmn", "eng")
    assert row["chat_digest"] == text_digest(prompt_of(design, trial))


# Users' stored answers are found by these bytes. If one of these fails, the change makes users pay again.
def test_prompts_and_query_ids_on_the_starter_corpus_are_pinned():
    table = query_table(design_of(sizes=[100, 2500], prompts=["name_only", "open"]))
    assert (
        text_digest(table.sort("query").select("query", "chat_digest", "base_digest").write_csv())[:16]
        == "bf226da2d8ee0e83"
    )


def test_prompts_on_ntrex_are_pinned_in_all_its_languages(ntrex):
    languages = tuple(sorted(tag for tag, file in all_files().items() if file.sha256 and tag != DOCUMENTS))
    design = design_of(corpus_of(ntrex, languages), languages=languages, layouts=2)
    prompts = [
        prompt_of(design, trial_of(layout, 25000, language, "eng", language))
        + prompt_of(design, trial_of(layout, 1000, "eng", language))
        for layout in choose_layouts(8)[::2]
        for language in languages
    ]
    assert text_digest("".join(prompts))[:16] == "36fd7ed3fff26db8"
