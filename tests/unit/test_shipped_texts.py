"""The texts under resources/, read without the package's loaders, which would tidy a fault away."""

import csv
import unicodedata
from collections import Counter
from itertools import product

import pytest
import regex
import yaml

from crossneedle.design.needles import CATEGORIES, ENTITIES, FIRST_NAMES, SURNAMES, shipped_needles
from crossneedle.io.files import RESOURCES
from support.designs import paper_scorer

LANGUAGES_BY_SCRIPTS = {
    "Latin": "deu eng fra ind pol por ron spa srp-Latn swa swe tur vie",
    "Cyrillic": "bul rus srp-Cyrl ukr",
    "Arabic": "arb",
    "Bengali": "ben",
    "Devanagari": "hin",
    "Greek": "ell",
    "Han": "cmn",
    "Han Hiragana Katakana": "jpn",
    "Hangul": "kor",
    "Hebrew": "heb",
    "Thai": "tha",
}
SCRIPTS = {code: names.split() for names, codes in LANGUAGES_BY_SCRIPTS.items() for code in codes.split()}
UNSPACED = {"cmn", "jpn"}
PLACEHOLDER = r"\{\w*\}"
STARTER = RESOURCES / "corpora" / "starter"
STARTER_LANGUAGES = ["cmn", "deu", "eng", "rus", "tur"]

every_language = pytest.mark.parametrize("language", sorted(SCRIPTS))


def read(path):
    return path.read_bytes().decode("utf-8")


def needle_file(language):
    return yaml.safe_load(read(RESOURCES / "needles" / f"{language}.yaml"))


def sentences(language):
    file = needle_file(language)
    entries = file["categories"].values()
    return [*file["instructions"].values(), *(s for e in entries for s in [e["question"], *all_needles(e)])]


def all_needles(entry):
    return [needle for wording in [entry["needles"], *entry["more_wordings"]] for needle in wording]


def manifest():
    return list(csv.DictReader(read(STARTER / "manifest.tsv").splitlines(), delimiter="\t"))


def paragraphs(language, article):
    return read(STARTER / language / f"{article}.txt").removesuffix("\n").split("\n\n")


def starter_words(host):
    """English word counts of the articles whose host column is `host`."""
    articles = [row["article"] for row in manifest() if row["host"] == host]
    return [len(" ".join(paragraphs("eng", article)).split()) for article in articles]


def assert_clean(text, language):
    assert text
    assert text == unicodedata.normalize("NFC", text)
    assert text == " ".join(text.split())
    assert not regex.search(r"\p{C}", text), f"control character in {text!r}"
    own = "".join(rf"\p{{scx={script}}}" for script in SCRIPTS[language])
    foreign = regex.findall(rf"[\p{{L}}--[{own}]]", regex.sub(PLACEHOLDER, "", text), flags=regex.V1)
    assert not foreign, text


def test_26_languages_have_a_needle_file():
    assert len(SCRIPTS) == 26
    assert {path.stem for path in (RESOURCES / "needles").glob("*.yaml")} == set(SCRIPTS)


@every_language
def test_needle_file_is_complete(language):
    file = needle_file(language)
    assert file["provenance"] == "model-written"
    assert file["joiner"] == ("" if language in UNSPACED else " ")
    assert set(file["instructions"]) == {"name_only", "warned", "brief", "summary"}
    assert tuple(file["categories"]) == CATEGORIES
    assert [len(all_needles(entry)) for entry in file["categories"].values()] == [6, 6, 6, 6]
    assert ("native_names" in file) == (SCRIPTS[language] != ["Latin"])


@pytest.mark.parametrize("language", [code for code in sorted(SCRIPTS) if SCRIPTS[code] != ["Latin"]])
def test_native_names_are_in_their_script_and_scoring_hears_each_surname(language):
    # Scoring knows no sounds of Thai, and goes by the spellings in its file. Elsewhere it needs no help.
    scorer = paper_scorer({}, shipped_needles(["tha"]) if language == "tha" else [])
    names = needle_file(language)["native_names"]
    for name in (*FIRST_NAMES.values(), *SURNAMES):
        assert_clean(names[name], language)
    for first_name, surname in product(FIRST_NAMES.values(), SURNAMES):
        person = names[first_name] + names["separator"] + names[surname]
        assert [mention.value for mention in scorer.mentions(person)] == [surname]


@every_language
def test_each_placeholder_appears_once(language):
    file = needle_file(language)
    assert not regex.search("[{}]", "".join(file["instructions"].values()))
    for entry in file["categories"].values():
        assert regex.findall(PLACEHOLDER, entry["question"]) == ["{entity}"]
        for needle in all_needles(entry):
            assert sorted(regex.findall(PLACEHOLDER, needle)) == ["{entity}", "{person}"]


@pytest.mark.parametrize("language", sorted(set(SCRIPTS) - UNSPACED))
def test_no_affix_touches_a_name(language):
    affix = r"[\p{L}\p{M}\p{Pd}'’׳]"
    for sentence in sentences(language):
        assert not regex.search(rf"{affix}\{{|\}}{affix}", sentence), sentence


@every_language
def test_person_and_entity_never_run_together(language):
    for sentence in sentences(language):
        assert not regex.search(r"\} ?\{", sentence), sentence


@every_language
def test_needle_sentences_are_clean_and_in_their_script(language):
    for sentence in sentences(language):
        assert_clean(sentence, language)


def test_no_sentence_is_repeated_within_or_between_languages():
    counts = Counter(sentence for language in SCRIPTS for sentence in sentences(language))
    assert [sentence for sentence, count in counts.items() if count > 1] == []


def test_starter_manifest_lists_every_file_as_fiction():
    rows = manifest()
    assert {(row["source"], row["licence"]) for row in rows} == {
        ("Crossneedle starter corpus: fictional, model-written", "CC0-1.0")
    }
    for language in STARTER_LANGUAGES:
        files = [path.stem for path in (STARTER / language).glob("*.txt")]
        assert sorted(files) == sorted(row["article"] for row in rows)


@pytest.mark.parametrize("language", STARTER_LANGUAGES)
def test_starter_articles_line_up_and_are_clean(language):
    reserved = regex.compile("|".join([*SURNAMES, *ENTITIES, *FIRST_NAMES.values()]), regex.IGNORECASE)
    for row in manifest():
        article = paragraphs(language, row["article"])
        assert len(article) == len(paragraphs("eng", row["article"])) >= 2
        for paragraph in article:
            # Chinese writes "X-ray" with a Latin letter.
            assert_clean(paragraph.replace("X光", "光"), language)
            assert not reserved.search(paragraph)


@pytest.mark.parametrize("category", CATEGORIES)
def test_two_starter_hosts_fill_size_100(category):
    (first,), (second,) = starter_words(f"{category} 1"), starter_words(f"{category} 2")
    assert 45 <= first <= 50
    assert 45 <= second <= 50


def test_starter_needles_go_in_the_body_of_hosts_only():
    for row in manifest():
        if row["host"]:
            assert 2 <= int(row["paragraph"]) <= len(paragraphs("eng", row["article"]))
        else:
            assert row["paragraph"] == ""


@pytest.mark.parametrize("category", CATEGORIES)
def test_starter_fillers_reach_90_percent_of_every_size_in_any_order(category):
    hosts = sum(starter_words(f"{category} 1") + starter_words(f"{category} 2"))
    fillers = starter_words("")
    assert sum(fillers) >= 2700
    for size in range(100, 2501):
        # Were over a tenth left empty, every filler that fits such a gap would have been taken.
        taken = sum(words for words in fillers if words <= size // 10 + 1)
        assert hosts + taken >= 0.9 * size, size


def test_ntrex_hosts_are_short_and_whole_in_every_language(ntrex):
    hosts = yaml.safe_load(read(RESOURCES / "corpora" / "ntrex.yaml"))["hosts"]
    assert tuple(hosts) == CATEGORIES
    assert len({host["article"] for pair in hosts.values() for host in pair}) == 8
    ids = read(ntrex / "DOCUMENT_IDS.tsv").split()
    texts = [read(path).split("\r\n") for path in (ntrex / "NTREX-128").glob("*.txt")]
    english = read(ntrex / "NTREX-128" / "newstest2019-src.eng.txt").split("\r\n")
    for pair in hosts.values():
        words = 0
        for host in pair:
            lines = [number for number, article in enumerate(ids) if article == host["article"]]
            assert 2 <= host["paragraph"] <= len(lines)
            assert all(text[number].strip() for text in texts for number in lines)
            quotes = sum(english[number].count('"') for number in lines[: host["paragraph"]])
            assert quotes % 2 == 0, f"{host} is inside a quotation"
            words += sum(len(english[number].split()) for number in lines)
        assert words <= 480
