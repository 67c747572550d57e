"""The values in a passage: which are found, when two are the same, and what can replace them.

The sentences are model-written.
"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.corpus.conflicts.false_values import quantities
from crossneedle.corpus.documents.comparison import Occurrence, relation
from crossneedle.corpus.documents.model import PagePassage, Statement
from crossneedle.corpus.documents.planting import Slot, Unusable, planted_values
from crossneedle.corpus.documents.stated_values import stated_values


def occurrences(language, text):
    return [
        Occurrence(value, Statement(language, "page", text, value.span, (0, len(text))), 0, 0.5)
        for value in stated_values(PagePassage(text), language)
    ]


def only(language, text):
    (found,) = occurrences(language, text)
    return found


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("eng", "Returns take 30 days, and cost €4.50.", ["30", "4.50"]),
        ("eng", "See section 3.2, chapters 5 and 6, and step 4 for the 12 colours.", ["12"]),
        ("deu", "Laut Abschnitt 4 und Kapitel 7 gelten 14 Tage.", ["14"]),
        ("cmn", "见第 3 章和图 12，退货期为30天。", ["30"]),
        ("eng", "Call +49 30 1234567, 0800 123 456 or (555) 010-4477.", []),
        ("eng", "It uses UTF-8, X.509, ISO-8859-15, amd64 and ls(1) at 192.168.0.1.", []),
        ("cmn", "请以UTF-8编码保存。", []),
        ("eng", "Open https://example.org/plans/50 or terms-2024.pdf [12].", []),
        ("eng", "© 2019, 2024 Velora. We are open 24/7.", []),
        ("eng", "Priorities of 100..499 are usual.", []),
        ("eng", "404: the page is gone. It ran on Windows 95/98/ME.", []),
        ("eng", "3. Wait for 45 minutes.", ["45"]),
        (
            "eng",
            "It ends on March 31st, 2026, and began in April of 2007.",
            ["March 31st, 2026", "April", "2007"],
        ),
        ("eng", "You may 3 times ask again.", ["3"]),
        ("deu", "Es gilt bis zum 31.03.2026.", ["31.03.2026"]),
        ("cmn", "优惠于 2026 年 3 月 31 日结束。", ["2026 年 3 月 31 日"]),
        ("eng", "It has 1.5 million users, and takes two weeks in three shops.", ["1.5 million", "two"]),
        ("deu", "Rufen Sie bei Betrug die 116 116 an. Wir haben 300 Filialen.", ["300"]),
        ("fra", "Appelez le 3639 sous 120 jours.", ["120"]),
        ("eng", "The numbers are 800 244 1234 and 444 1 234.", []),
        ("eng", "Last updated: March 4, 2025", []),
        ("jpn", "最終更新日：2025年3月4日", []),
        ("eng", "The prices of all our plans will be updated on March 4, 2027.", ["March 4, 2027"]),
        ("eng", "Figure 3 shows 4 plans (https://example.org/2024/03/05/5).", ["4"]),
        ("cmn", "见第 6.2 节和图3，代表5人", ["5"]),
        ("eng", "We sell a table 120 cm wide, for example 30 of them.", ["120", "30"]),
        ("deu", "3. Oktober ist frei.", ["3. Oktober"]),
        ("jpn", "令和9年に第3週から始まります。", []),
        ("jpn", "保存するだけで十分です。", []),
    ],
)
def test_values_are_told_from_other_digits(language, text, expected):
    assert [one.statement.value for one in occurrences(language, text)] == expected


def test_excluded_spans_hold_no_value():
    passage = PagePassage("Set retries=15 to wait 40 seconds.", excluded=((4, 14),))
    assert [next(iter(one.readings)) for one in stated_values(passage, "eng")] == ["40"]


@pytest.mark.parametrize(
    ("english", "language", "other", "expected"),
    [
        ("pid 4374", "fra", "pid 4 374", "same"),
        ("pid 4374", "fra", "pid 4\u202f374", "same"),
        ("4,374 seats", "deu", "4.374 Plätze", "same"),
        ("4,374 seats", "deu", "4’374 Plätze", "same"),
        ("4,374 seats", "deu", "4,374 Plätze", "same"),
        ("€4.50", "deu", "4,5 €", "same"),
        ("500,000 seats", "hin", "५,००,००० सीटें", "same"),
        ("30 days", "fas", "۳۰ روز", "same"),
        ("30 days", "jpn", "３０日", "same"),
        ("1.5 million seats", "cmn", "150万个座位", "same"),
        ("31,000 seats", "jpn", "3万1千席", "same"),
        ("in 2007", "tha", "ในปี 2550", "same"),
        ("in 2007", "fas", "در سال ۱۳۸۶", "same"),
        ("March 5, 2026", "deu", "05.03.2026", "same"),
        ("March 5", "cmn", "2026年3月5日", "same"),
        ("14 days", "deu", "zwei Wochen", "same"),
        ("30 days", "deu", "1 Monat", "same"),
        ("24 months", "rus", "2 года", "same"),
        ("at 5 pm", "deu", "um 17 Uhr", "same"),
        ("at 5:30 pm", "fra", "à 17 h 30", "same"),
        ("at 5:30 pm", "jpn", "17時30分に", "same"),
        ("at 5:30 pm", "cmn", "下午5点半", "same"),
        ("at 5:30 pm", "tur", "saat 17.30'da", "same"),
        ("at 2 pm", "tur", "saat 16.00'da", "different"),
        ("at 2 pm", "fra", "à 16 h", "different"),
        ("€50", "jpn", "60ユーロ", "different"),
        ("$50", "jpn", "60ドル", "different"),
        ("$50", "fra", "60 dollars", "different"),
        ("$50", "rus", "60 долларов", "different"),
        ("$50", "arb", "60 دولار", "different"),
        ("$50", "jpn", "7000円", "incomparable"),
        ("12 days", "deu", "12 €", "incomparable"),
        ("30 days", "deu", "14 Tagen", "different"),
        ("14 days", "deu", "14 Wochen", "different"),
        ("30 days", "deu", "zwei Wochen", "different"),
        ("4 GB", "fra", "4 Mo", "different"),
        ("€4.50", "deu", "45 €", "different"),
        ("in 2007", "rus", "в 1997 году", "different"),
        ("March 5, 2026", "deu", "5. Mai 2026", "different"),
        ("at 5 pm", "deu", "um 18 Uhr", "different"),
        ("needs iOS 15", "deu", "braucht iOS 13", "different"),
        ("10 miles", "deu", "16 km", "incomparable"),
        ("550 pounds", "deu", "250 Kilo", "incomparable"),
        ("80 degrees", "deu", "27 Grad", "incomparable"),
        ("$10", "deu", "9 €", "incomparable"),
        ("€10", "pol", "45 złotych", "incomparable"),
        ("20% off", "cmn", "打8折", "incomparable"),
        ("£125m", "deu", "125 Millionen", "incomparable"),
        ("the Vega 68000 chip", "fra", "la puce 68k", "incomparable"),
        ("in 2007", "deu", "14 Tage", "incomparable"),
    ],
)
def test_two_values_are_compared_by_what_they_mean(english, language, other, expected):
    one, two = only("eng", english), only(language, other)
    assert relation(one, two) == relation(two, one) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("eng", "We are closed from the 8th to the 14th of July."),
        ("eng", "We are closed on July 8–14."),
        ("deu", "Wir schließen vom 8. bis zum 14. Juli."),
        ("jpn", "7月8日から14日まで休業します。"),
    ],
)
def test_both_ends_of_a_range_of_days_are_dates_that_cannot_be_replaced(language, text):
    assert [one.value.readings for one in occurrences(language, text)] == [
        {"--07-08": None},
        {"--07-14": None},
    ]


def test_a_range_shares_its_unit():
    first, _ = occurrences("eng", "2 to 4 inches")
    other, _ = occurrences("deu", "5 bis 10 Zentimeter")
    assert relation(first, other) == "incomparable"


@pytest.mark.parametrize(
    ("language", "text", "other", "expected"),
    [
        ("fra", "Le stade compte environ 4\u202f374 places.", "5100", "5\u202f100"),
        ("deu", "Das Stadion hat etwa 4’374 Plätze.", "5100", "5’100"),
        ("deu", "Der Versand kostet dann 4,50 €.", "3.9", "3,90"),
        ("deu", "Der Versand kostet dann 10 €.", "9.99", "9,99"),
        ("fas", "مهلت بازگشت کالا ۳۰ روز است.", "25", "۲۵"),
        ("cmn", "我们现在拥有150万名用户。", "1200000", "120万"),
        ("eng", "The offer will end on March 1st, 2026.", "2026-03-14", "March 14th, 2026"),
        ("fra", "Notre offre prend fin le 1er mars 2026.", "2026-03-14", "14 mars 2026"),
        ("deu", "Unser Angebot endet am 31.03.2026.", "2026-03-05", "05.03.2026"),
        ("cmn", "这项优惠将于2026年3月31日结束。", "2026-03-14", "2026年3月14日"),
    ],
)
def test_another_value_is_written_as_the_passage_writes_its_own(language, text, other, expected):
    assert Slot.of(only(language, text)).written(other) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The warranty lasts for 2 years.",
        "We refund 100% of the price.",
        "The freezer is kept at -18 degrees.",
        "The offer will end on 03/04/2026.",
        "It is now in its 14th edition.",
        "Only 30 left.",
        "It is the format that we call “3.0”.",
    ],
)
def test_a_value_that_cannot_be_replaced_safely_is_refused(text):
    with pytest.raises(Unusable):
        planted_values(Slot.of(only("eng", text)), seed=1)


def test_a_noun_keeps_its_form():
    slot = Slot.of(only("rus", "Гарантия действует ровно 5 лет."))
    assert [slot.keeps_its_grammar(other) for other in ("4", "6", "21")] == [False, True, False]


@given(st.integers(4, 900_000), st.integers(0, 50), st.integers(0, 3))
def test_false_numbers_differ_from_the_passage_and_from_citations(true, beside, seed):
    text = f"The hall seats {true:,} guests, and there are {beside} doors."
    try:
        slot = Slot.of(occurrences("eng", text)[0])
        values = planted_values(slot, seed)
    except Unusable:
        return
    numbers = {int(one) for one in values}
    assert len(numbers) == 2
    assert min(numbers) >= 3
    assert numbers.isdisjoint({true, beside})
    assert [quantities(slot.written(one)) for one in values] == [[int(one)] for one in values]


def test_false_values_are_pinned():
    """Users would pay again if these changed."""
    texts = ["Returns are free for 30 days.", "The shop opened in 2019.", "The offer ends on 5 March 2026."]
    assert [planted_values(Slot.of(only("eng", text)), seed=1) for text in texts] == [
        ("35", "25"),
        ("2017", "2021"),
        ("2026-03-14", "2026-03-18"),
    ]
