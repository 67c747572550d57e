"""The extractor with its real embedding model, on one small site. The pages are model-written fiction."""

import pytest

from crossneedle.corpus.documents.extract import NO_TRANSLATION, TOO_MANY_VALUES, UNTRANSLATED, extract
from crossneedle.corpus.documents.model import Page, PagePassage

pytestmark = pytest.mark.model

FOOTER = {
    "eng": "Our team answers mail within 48 hours.",
    "deu": "Unser Team beantwortet E-Mails binnen 48 Stunden.",
}
SITE = {
    "drifted": {
        "eng": [
            "You can return any bicycle within 30 days of delivery.",
            "Our workshop in the old town employs 45 mechanics.",
            "Members get a discount of 15% on helmets. A lost key costs €25.",
            FOOTER["eng"],
        ],
        "deu": [
            "Der Newsletter erscheint alle 45 Tage.",
            "Bitte lesen Sie auch die Hinweise zum Datenschutz.",
            "Ein verlorener Schlüssel kostet 35 €.",
            "Mitglieder erhalten 15 % Rabatt auf Helme.",
            "Sie können jedes Fahrrad innerhalb von 30 Tagen nach der Lieferung zurückgeben.",
            FOOTER["deu"],
        ],
    },
    "sorted": {
        "eng": [
            "Delivery to Austria takes 6 days.",
            "Delivery to Germany takes 8 days.",
            "Delivery to Spain takes 12 days.",
            FOOTER["eng"],
        ],
        "deu": [
            "Die Lieferung nach Deutschland dauert 8 Tage.",
            "Die Lieferung nach Österreich dauert 6 Tage.",
            "Die Lieferung nach Spanien dauert 12 Tage.",
            FOOTER["deu"],
        ],
    },
    "swapped": {
        "eng": ["The battery is charged in 90 minutes. The frame carries a rider of up to 120 kg."],
        "deu": ["Der Akku ist in 120 Minuten geladen. Der Rahmen trägt Fahrer bis zu 90 kg."],
    },
    "units": {
        "eng": ["A transfer abroad costs €12 and takes 4 days."],
        "deu": ["Eine Auslandsüberweisung kostet 4 € und dauert 12 Tage."],
    },
    "table": {
        "eng": ["Method: Standard; Time: 6 days; Price: €4.90", "Method: Freight; Time: 18 days; Price: €89"],
        "tur": [
            "Yöntem: Standart; Süre: 6 gün; Fiyat: 4,90 €",
            "Yöntem: Ağır yük; Süre: 28 gün; Fiyat: 89 €",
        ],
    },
    "exchanged": {
        "eng": ["Parcels to Italy arrive within 7 days.", "Parcels to Norway arrive within 11 days."],
        "deu": [
            "Pakete nach Italien kommen binnen 11 Tagen an.",
            "Pakete nach Norwegen kommen binnen 7 Tagen an.",
        ],
    },
    "history": {
        "eng": [
            "Our first shop opened in 1994. At that time it had 16 employees.",
            "We moved to the harbour in 2009.",
        ],
        "deu": [
            "Unser erster Laden wurde 1994 eröffnet.",
            "Wir sind 2009 an den Hafen gezogen. Damals hatte er 85 Mitarbeiter.",
        ],
    },
    "month": {
        "eng": ["The bicycle fair is held from the 12th to the 15th of July."],
        "kor": ["자전거 박람회는 6월 12일부터 15일까지 열립니다."],
    },
    "data": {
        "eng": ["The sizes are " + "; ".join(map(str, range(100, 400)))],
        "deu": ["Die Größen sind " + "; ".join(map(str, range(101, 401)))],
    },
    "agreeing": {
        "eng": [
            "Last year we repaired 4374 bicycles.",
            "A repair takes two weeks at most.",
            "The range of the battery is 50 miles.",
            "We sell 3 kinds of saddle.",
            "The spring sale ends on March 31, 2026.",
        ],
        "deu": [
            "Letztes Jahr haben wir 4 374 Fahrräder repariert.",
            "Eine Reparatur dauert höchstens 14 Tage.",
            "Die Reichweite des Akkus beträgt 80 km.",
            "Wir verkaufen drei Arten von Sätteln.",
            "Der Frühlingsverkauf endet am 31.03.2026.",
        ],
    },
    "untranslated": {
        "eng": ["Gift cards are valid for 36 months.", "The basket holds up to 20 litres of shopping."],
        "deu": [
            "Gift cards are valid for 36 months.",
            "The basket can hold as much as 18 litres of shopping.",
        ],
    },
    "english-only": {"eng": ["The annual race through the hills is 140 km long."]},
    "insurance": {"eng": ["Theft insurance for your bicycle costs €60 a year."]},
    "versicherung": {"deu": ["Die Diebstahlversicherung für Ihr Fahrrad kostet 60 € im Jahr."]},
    "no-english": {
        "deu": ["Unser Laden in Lyon hat eine Fläche von 300 Quadratmetern."],
        "fra": ["Notre magasin de Lyon a une surface de 400 mètres carrés."],
    },
}


@pytest.fixture(scope="module")
def found():
    pages = [
        Page(name, language, f"{language}/{name}.md", "", tuple(map(PagePassage, texts)))
        for name, versions in SITE.items()
        for language, texts in versions.items()
    ]
    return extract(pages, seed=1)


def on_page(found, page):
    return [dict(fact.on_page) for fact in found.facts if fact.page == page]


def test_only_real_disagreements_are_listed(found):
    assert {(one.page, one.one.value, one.other.value) for one in found.disagreements} == {
        ("drifted", "25", "35"),
        ("exchanged", "7", "11"),
        ("exchanged", "11", "7"),
        ("month", "12", "6월 12일"),
        ("month", "15th of July", "15"),
        ("no-english", "300", "400"),
        ("swapped", "90", "120"),
        ("swapped", "120", "90"),
        ("table", "18", "28"),
        ("units", "12", "4"),
        ("units", "4", "12"),
    }


def test_a_drifted_page_is_aligned_by_meaning(found):
    assert on_page(found, "drifted") == [
        {"eng": "30", "deu": "30"},
        {"eng": "25", "deu": "35"},
        {"eng": "48", "deu": "48"},
    ]


def test_a_sorted_list_is_aligned_and_its_footer_is_not_repeated(found):
    assert on_page(found, "sorted") == [dict.fromkeys(("eng", "deu"), days) for days in ("6", "8", "12")]


def test_a_disagreement_is_swapped_and_other_facts_get_false_values(found):
    for fact in found.facts:
        real = set(fact.on_page.values())
        assert set(fact.quantities) & real == (real if len(real) == 2 else set())
    assert on_page(found, "swapped") == []


def test_a_date_is_planted_in_each_language_s_form(found):
    (fact,) = (one for one in found.facts if one.kind == "date")
    days = [quantity[-2:] for quantity in fact.quantities]
    assert fact.written == {
        "eng": tuple(f"March {day}, 2026" for day in days),
        "deu": tuple(f"{day}.03.2026" for day in days),
    }


def test_pages_with_translated_names_are_paired(found):
    assert on_page(found, "insurance") == [{"eng": "60", "deu": "60"}]
    assert [one.file for one in found.skipped if one.reason == NO_TRANSLATION] == ["eng/english-only.md"]


def test_a_paragraph_of_hundreds_of_numbers_is_left_out_and_said(found):
    assert [one.file for one in found.skipped if one.reason == TOO_MANY_VALUES] == [
        "eng/data.md",
        "deu/data.md",
    ]


def test_untranslated_passages_are_left_out_and_said(found):
    assert on_page(found, "untranslated") == []
    assert [one.detail for one in found.skipped if one.reason == UNTRANSLATED] == SITE["untranslated"]["deu"]
