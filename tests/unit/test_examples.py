"""Which pairs the report shows, and how their text is cut and marked."""

import polars as pl

from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.domain.trials import Document, Source
from crossneedle.io.languages import script
from crossneedle.report.excerpts import Tongue, clipped, lead_in, needle_spans, tongue
from crossneedle.report.topics.examples import choose_examples
from support.answers import answering, queries
from support.designs import paper_scorer


def host(language, before, needle):
    return Document("a", language, 1, f"{before}{needle}\nAfter.\n\n", needle)


def test_examples_start_with_a_claimed_win_and_cover_every_script():
    languages = ["arb", "deu", "eng", "fra", "hin", "jpn", "pol", "rus", "spa"]
    answers = answering(queries(languages=languages, prompt_languages=["eng"]), pl.col("l1") > pl.col("l2"))
    chosen = choose_examples(contrastive_pairs(answers), [("spa", "pol")])
    assert (chosen[0]["l1"], chosen[0]["l2"], chosen[0]["outcome"]) == ("pol", "spa", "l2_wins")
    assert {script(row[side]) for row in chosen for side in ("l1", "l2")} == set(map(script, languages))


def test_right_to_left_text_keeps_its_latin_names_apart():
    spans = needle_spans(
        Source("Delcroft", host("heb", "", "של Teraluxis, John Delcroft, אמר"), 0),
        "John Delcroft",
        paper_scorer(),
    )
    assert "".join(span.text for span in spans) == "של \u2066Teraluxis\u2069, \u2066John Delcroft\u2069, אמר"
    assert [span.text for span in spans if span.value] == ["Delcroft"]
    assert tongue("arb") == Tongue("ar", "rtl")


def test_text_is_cut_at_a_word_or_between_whole_letters():
    assert lead_in(host("eng", "Short. ", "Needle.")) == "Short. "
    assert set(lead_in(host("eng", "elephant " * 40, "Needle.")).split()) == {"…", "elephant"}
    unspaced = lead_in(host("jpn", "長い文章です。" * 40, "針。"))
    assert unspaced.endswith("です。")
    assert 40 < len(unspaced) < 80
    assert clipped("कि" * 9, 2) == "किकि…"
