"""Figures of made-up tables: what they say, and that it fits."""

from collections import Counter
from itertools import combinations, islice, product

import matplotlib
import numpy as np
import pytest
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from PIL import Image

from crossneedle.io.files import RESOURCES
from crossneedle.io.languages import script
from crossneedle.report.contents import TOPICS
from crossneedle.report.drawing import fonts
from crossneedle.report.drawing.style import BLUE, NEITHER, ORANGE, SERIES, SETTINGS, UNJUDGED
from crossneedle.report.figures import charts, draw_figures
from crossneedle.report.topic import Topic
from crossneedle.report.topics import leads, origin, posterior, ranking, wins
from support.results import answers, claim, estimate, results

SHIPPED = sorted(path.stem for path in (RESOURCES / "needles").glob("*.yaml"))


@pytest.fixture(autouse=True)
def _our_style():
    with style.context(["default", SETTINGS]):
        yield


def study(model_count, languages, sizes=(1000,)):
    names = [f"reader-with-a-long-name-{index:02}" for index in range(model_count)]
    homes = ["east", "west"] if model_count > 1 else []
    pairs = list(combinations(languages, 2))
    fits = [estimate(*pair, index % 7 - 3.0, size=size) for size in sizes for index, pair in enumerate(pairs)]
    each = [{"model": name, "size": size} for name, size in product(names, sizes)]
    asked = [{"language": tag, "prompt_language": other} for tag, other in product(languages, languages)]
    # Other levels of a factor have only what their comparison needs.
    levels = [{}, {"prompt": "warned"}, {"prompt": "open"}, {"name_script": "native"}]
    levels.append({"conflicts_per_haystack": 6})
    ranked = [
        estimate(
            "",
            "",
            3 - at / 4,
            language=tag,
            rank_low=at + 1,
            rank_high=at + 3,
            size=sizes[0],
            one_sided=at == 0,
        )
        for at, tag in enumerate(languages)
    ]
    share = {"share": 0.8, "ci_low": 0.4, "ci_high": 0.9}
    everyone = ["pooled"] * (model_count > 1) + names
    return results(
        ranking=[row | level for row, level in product(ranked, levels)],
        ranking_by_model=[row | {"model": name} for row, name in product(ranked, names)],
        margin=[fit | {"model": name, "low_probability": True} for fit, name in product(fits, everyone)],
        models=[
            {"model": name, "simulated": True, "origin": homes[index % 2] if homes else None}
            for index, name in enumerate(names)
        ],
        claims=[
            claim(*pair, 100, 3, True, **answers(210, 10, 250, 0.6, 0.9, unjudged=20), **row)
            for row in [*each, {"model": "pooled"}]
            for pair in pairs
        ],
        outcomes=[
            row
            | {"haystacks": kind, "both": 1, "one": 2000, "none": 400, "unanswered": 9}
            | {"open": 1, "unjudged": 200, "with_value": 2001}
            for row, kind in product(each, ["bilingual", "monolingual"])
        ],
        win_percent_by_prompt=[row | cell | {"percent": 100.0} for row, cell in product(each, asked)],
        control_retrieval=[row | cell | {"retrieved": 9, "asked": 9} for row, cell in product(each, asked)],
        wins_by_kind=[
            claim(*pair, 9, 3, model=name, kind=kind, pairs=20, gap=0.3, ci_low=-0.1, ci_high=0.6)
            for name, pair, kind in product(everyone, pairs, ["name", "number", "date", "text"])
        ],
        comprehension=[
            {"model": name, "size": sizes[0], "language": tag, "read": 8, "asked": 10} | share
            for name, tag in product(names, languages)
        ],
        misled=[
            {"model": name, "false_language": false, "true_language": true, "memory": "any"} | share
            for name, (false, true) in product(names, [("all", "all"), *pairs])
        ],
        properties=[
            {"model": name, "language": tag, "term": "script", "level": script(tag)}
            for name, tag in product(names, languages)
        ],
        explained=[
            estimate("", "", 1, model=name, size=sizes[0], term="script", level=level, languages=count)
            for name, (level, count) in product(names, Counter(map(script, languages)).items())
        ],
        bias=fits,
        bias_by_origin=[
            fit | {"origin": origin, "difference": "-" in origin}
            for fit, origin in product(fits, [*homes, "east-west"] if homes else [])
        ],
    )


def drawn(module, tables):
    [(*_, chart)] = charts(tables, [module.TOPIC])
    chart.finished()
    return chart


def texts(chart):
    return [text for text in chart.figure.axes[0].texts if text.get_text()]


def words(chart):
    return [text.get_text().replace("\u200e", "") for text in texts(chart)]


def misfits(chart):
    """Text that leaves the figure or runs into other text."""
    figure = chart.finished()
    figure.set_dpi(144)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-1.5)) for text in texts(chart)]
    inside = figure.bbox.contains
    found = [text for text, box in boxes if not (inside(*box.min) and inside(*box.max))]
    spans = sorted((*box.extents.tolist(), text) for text, box in boxes)
    for index, (_, bottom, right, top, text) in enumerate(spans):
        for other in spans[index + 1 :]:
            if other[0] >= right:
                break
            if other[1] < top and bottom < other[3]:
                found.append((text, other[4]))
    return found


@pytest.mark.parametrize(
    ("model_count", "languages", "sizes"),
    [
        (1, ["deu", "eng"], [100]),
        (12, ["cmn", "deu", "eng", "rus", "tur"], [1000, 2500, 5000, 10000, 25000]),
        (3, SHIPPED, [1000, 25000]),
    ],
)
def test_all_text_fits_and_every_figure_says_simulated(model_count, languages, sizes):
    kinds = set()
    tables = study(model_count, languages, sizes)
    declared = [chart for topic in TOPICS for chart in topic.charts]
    for kind in declared:
        for name, _, chart in islice(charts(tables, [Topic("alone", charts=[kind])]), 1):
            kinds.add(kind.name)
            assert misfits(chart) == [], name
            assert "Simulated: no real model was asked." in words(chart), name
            assert chart.title not in words(chart), name
            meanings = [(mark.colour, mark.shape, mark.outlined) for mark in chart.legend]
            assert len(set(meanings)) == len(meanings), name
            assert all(mark.label.startswith("Claimed") for mark in chart.legend if mark.outlined), name
    # These take other designs, and have their own tests.
    lacking = {kind.name for kind in declared} - {"cures", "pulls", "heads"} ^ kinds
    assert (
        lacking
        == {1: {"bias_by_size", "origins", "bias_matrix", "model_gaps"}, 12: {"bias_matrix"}, 3: set()}[
            model_count
        ]
    )


def test_128_languages_give_figures_of_a_size_that_can_be_saved():
    rows = (RESOURCES / "corpora" / "ntrex_files.tsv").read_text(encoding="utf-8").splitlines()
    tags = [row.split("\t")[0] for row in rows[2:]]
    assert len(tags) >= 120
    for name, _, chart in charts(study(1, sorted(tags))):
        assert max(chart.finished().get_size_inches()) < 25, name


def test_the_forest_puts_the_favoured_language_first_and_marks_what_is_doubtful():
    fits = [estimate("deu", "eng", -2.0, confounded=True), estimate("deu", "rus", 1.0, passed=False)]
    fits.append({"l1": "eng", "l2": "rus", "estimate": "unbounded", "direction": "rus", "passed": None})
    chart = drawn(posterior, results(claims=[claim("deu", "eng", 1, 9)], bias=fits))
    shown = words(chart)
    assert shown[shown.index("Russian over English") :][:8] == [
        *("Russian over English", "unbounded"),
        *("English over German", "88% (82% to 92%)", "confounded"),
        *("German over Russian", "73% (62% to 82%)", "failed fit"),
    ]


def test_a_failed_fit_by_origin_is_marked():
    fits = [estimate("deu", "eng", 1.0, origin=origin, passed=False) for origin in ("east", "west")]
    models = [{"model": "a", "origin": "east"}, {"model": "b", "origin": "west"}]
    claims = [claim("deu", "eng", 5, 1, model=name) for name in "ab"]
    chart = drawn(origin, results(models=models, claims=claims, bias=fits[:1], bias_by_origin=fits))
    assert "Failed fit: do not quote" in words(chart)


def test_a_figure_with_nothing_to_draw_is_not_drawn():
    no_wins = [{"l1": "deu", "l2": "eng", "estimate": "no_wins", "size": size} for size in (500, 1000)]
    tables = results(
        claims=[claim("deu", "eng", 0, 0, with_value=0)],
        bias=no_wins,
        control_retrieval=[{"language": "deu", "prompt_language": "deu", "retrieved": 0, "asked": 0}],
    )
    assert [name for name, *_ in charts(tables)] == []


def test_a_matrix_holds_the_wins_of_its_row():
    chart = drawn(wins, results(claims=[claim("deu", "eng", 17, 4)]))
    places = {text.get_text(): text.get_position() for text in texts(chart)}
    assert places["17"][1] == places["German"][1]
    assert places["4"][1] == places["English"][1]


@pytest.mark.filterwarnings("error")
def test_odd_names_stay_text_and_a_users_settings_change_no_byte(tmp_path):
    name = r"$\frac{_$ 模型"
    tables = results(
        models=[{"model": name}], claims=[claim("deu", "eng", 5, 1, model=name, prompt="../A b")]
    )
    draw_figures(tables, tmp_path / "first")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        draw_figures(tables, tmp_path / "second")
    first, second = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}
        for folder in ("first", "second")
    )
    assert len(first) == 4
    assert first == second
    assert name in words(drawn(wins, tables))
    with Image.open(next((tmp_path / "first").glob("leads*.png"))) as image:
        assert image.info["Subject"].startswith(name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["模型", "モデル", "모델", "मॉडल", "মডেল", "โมเดล", "نموذج", "מודל", "ሞዴል"])
def test_any_script_is_drawn_as_it_is(name, tmp_path):
    """Matplotlib warns of a letter that it cannot draw."""
    if name not in fonts.drawable(name):
        pytest.skip("needs the Noto fonts")
    tables = results(models=[{"model": name}], claims=[claim("deu", "eng", 5, 1, model=name)])
    draw_figures(tables, tmp_path)
    assert name in words(drawn(wins, tables))


def test_with_no_font_a_name_is_romanised_and_a_note_names_the_fix(monkeypatch, capsys):
    monkeypatch.setattr(fonts, "_installed", list)
    assert fonts.drawable("ผี-7b") == "phi-7b"
    fonts._family_with.cache_clear()
    assert "fonts-noto-core" in capsys.readouterr().err


def test_each_model_of_a_ranking_has_its_own_labelled_mark():
    tables = study(12, ["deu", "eng", "rus"])
    *_, chart = next(charts(tables, [ranking.TOPIC]))
    assert [mark.label for mark in chart.legend if "reader" in mark.label] == [
        *map(tables.label, tables.models)
    ]


def test_the_main_figure_gives_the_shares_of_answers_behind_the_gap():
    chart = drawn(
        leads, results(claims=[claim("deu", "eng", 3, 0, True, **answers(20, 70, 100, -0.7, -0.3))])
    )
    assert words(chart)[:6] == ["Gap", "English", "German", "50", "70%", "20%"]
    assert "Unjudged: may follow either" not in words(chart)


def test_the_main_figure_shows_no_gap_of_zero_for_unjudged_answers():
    chart = drawn(
        leads, results(claims=[claim("deu", "eng", 0, 0, **answers(0, 0, 100, -1, 1, unjudged=100))])
    )
    assert words(chart)[:4] == ["Gap", "German", "English", "?"]
    assert "Unjudged: may follow either" in words(chart)


def test_the_main_figure_gives_shares_of_the_answered_pairs_where_there_are_only_wins():
    asked = [{"winner": "deu", "loser": "eng", "pairs": 50}]
    chart = drawn(leads, results(claims=[claim("deu", "eng", 4, 28, True, unanswered=10)], wins=asked))
    assert words(chart)[:4] == ["English", "German", "70%", "10%"]
    assert "Claimed: more than chance" in words(chart)


def test_the_main_figure_does_not_add_up_models_that_disagree():
    own = {"a": (30, 2), "b": (14, 12), "c": (3, 25)}
    claims = [
        claim("deu", "eng", *wins, name != "b", model=name, disputed=name != "b")
        for name, wins in own.items()
    ]
    claims += [claim("deu", "eng", 47, 39, model="pooled"), claim("deu", "rus", 9, 3, model="pooled")]
    claims += [claim("deu", "rus", 3, 1, model=name) for name in own]
    shown = words(drawn(leads, results(models=[{"model": name} for name in own], claims=claims)))
    assert [one for one in shown if one in (*own, "All 3 models")] == ["a", "c", "All 3 models"]
    assert shown[5:10] == ["c", "German", "English", "11%", "89%"]


def test_an_imported_claim_against_the_sum_has_its_own_bar():
    claims = [claim("deu", "eng", 150, 30, True, model="a"), claim("deu", "eng", 100, 270, model="b")]
    models = [{"model": name, "source": "imported"} for name in "ab"]
    assert {"a", "b", "83%", "27%"} <= set(words(drawn(leads, results(models=models, claims=claims))))


def test_the_main_figure_never_shows_one_side_of_a_dispute_alone():
    *agreed, last = combinations(["cmn", "deu", "eng", "rus", "tur"], 2)
    claims = [claim(*pair, 60, 1, True, model=name) for pair in agreed for name in ("a", "b", "pooled")]
    claims += [
        claim(*last, *wins, True, model=name, disputed=True)
        for name, wins in [("a", (50, 5)), ("b", (5, 50))]
    ]
    shown = words(drawn(leads, results(models=[{"model": "a"}, {"model": "b"}], claims=claims)))
    assert "The 9 clearest of 11 comparisons." in shown


# What the three kinds of dichromat see, in linear RGB, from Machado, Oliveira and Fernandes (2009).
DICHROMATS = [
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
]


def nearest(colours):
    """The least distance between two of them that any dichromat sees, where black to white is 1.7."""
    linear = np.array([to_rgb(one) for one in colours]) ** 2.2
    seen = [np.clip(linear @ np.transpose(matrix), 0, 1) ** (1 / 2.2) for matrix in DICHROMATS]
    return min(np.linalg.norm(a - b) for each in seen for a, b in combinations(each, 2))


def test_colour_blind_readers_can_tell_the_colours_apart():
    assert nearest([BLUE, NEITHER, ORANGE, UNJUDGED]) > 0.3
    # Series differ in shape too.
    assert nearest(SERIES) > 0.1 > nearest(["tab:orange", "tab:green"])
