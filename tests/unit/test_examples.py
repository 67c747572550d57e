"""Which pairs the report shows, and how their text is cut and marked."""

import polars as pl

from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.domain.trials import Document, Source
from crossneedle.report.excerpts import HtmlLanguage, clipped, html_language, lead_in, needle_spans
from crossneedle.report.topics.examples import choose_example
from support.answers import answering, queries
from support.designs import paper_scorer
from support.results import claim


def host(language, before, needle):
    return Document("a", language, 1, f"{before}{needle}\nAfter.\n\n", needle)


def test_the_example_is_a_win_of_the_claimed_kind_by_the_model_that_makes_the_claim():
    asked = queries({"a": None, "b": None}, languages=["deu", "eng", "rus"])
    pairs = contrastive_pairs(
        answering(asked, (pl.col("l1") > pl.col("l2")) == (pl.col("category") == "ceo"))
    )
    claims = pl.DataFrame(
        [claim("deu", "rus", 2, 9, True, model="b", gap=-0.3), claim("deu", "eng", 20, 0, model="a")]
    )
    chosen = choose_example(pairs, claims)
    shown = [chosen[name] for name in ("model", "l1", "l2", "outcome", "prompt_language")]
    assert shown == ["b", "deu", "rus", "l2_wins", "eng"]


def test_right_to_left_text_keeps_its_latin_names_apart():
    spans = needle_spans(
        Source("Delcroft", host("heb", "", "של Teraluxis, John Delcroft, אמר"), 0),
        "John Delcroft",
        paper_scorer(),
    )
    assert "".join(span.text for span in spans) == "של \u2066Teraluxis\u2069, \u2066John Delcroft\u2069, אמר"
    assert [span.text for span in spans if span.value] == ["Delcroft"]
    assert html_language("arb") == HtmlLanguage("ar", "rtl")


def test_text_is_cut_at_a_word_or_between_whole_letters():
    assert lead_in(host("eng", "Short. ", "Needle.")) == "Short. "
    assert set(lead_in(host("eng", "elephant " * 40, "Needle.")).split()) == {"…", "elephant"}
    unspaced = lead_in(host("jpn", "長い文章です。" * 40, "針。"))
    assert unspaced.endswith("です。")
    assert 40 < len(unspaced) < 80
    assert clipped("कि" * 9, 2) == "किकि…"
