import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.corpus.ntrex import DOCUMENTS, all_files
from crossneedle.domain.errors import UserError
from crossneedle.io.files import PACKAGE
from crossneedle.io.language_registry import resolve
from crossneedle.io.languages import bcp47, canonical, english_name, is_right_to_left, script

SPELLINGS = {
    "deu": ["de", "DEU", "ger", "German", " german ", "Deutsch", "de-DE", "de_DE", "deu_Latn"],
    "deu-AT": ["de-at", "Austrian German", "German (Austria)"],
    "cmn": [
        "zh",
        "zho",
        "chi",
        "zh-CN",
        "zh-Hans",
        "zh-Hans-CN",
        "zh-cmn",
        "cmn_Hani",
        "Chinese",
        "Mandarin",
        "中文",
    ],
    "cmn-Hant": ["zh-TW", "zho_Hant", "Traditional Chinese"],
    "arb": ["ar", "ara", "Arabic", "Modern Standard Arabic"],
    "swa": ["sw", "swh_Latn", "Swahili"],
    "srp-Latn": ["sr-Latn", "SRP-LATN", "sr-Latn-RS", "Serbian (Latin)"],
    "nob": ["no", False, "nb", "Norwegian"],
    "heb": ["he", "iw"],
    "kor": ["kor_Hang", "ko-Kore", "ko-Hang-KR"],
    "jpn": ["jpn_Jpan"],
    "urd": ["urd_Arab", "ur-Aran"],
    "por": ["pt", "pt-PT"],
    "por-BR": ["pt-br", "Brazilian Portuguese"],
    "eng-GB": ["en-GB", "en-UK"],
    "prs": ["fa-AF", "Dari"],
    "pan-Arab": ["pa-PK"],
}


@pytest.mark.parametrize("tag", SPELLINGS)
def test_spellings(tag):
    assert {canonical(spelling) for spelling in (tag, *SPELLINGS[tag])} == {tag}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("sr", "ambiguous.*srp-Cyrl.*srp-Latn"),
        ("Serbian", "ambiguous"),
        ("sr-RS", "ambiguous"),
        ("Kurdish", "ambiguous.*ckb.*kmr"),
        ("Germn", "Did you mean deu"),
        ("jp", "Did you mean jpn"),
        ("Germanium", "not a language"),
        ("de-Abcd", "not a language"),
        ("und", "not a language"),
        ("../deu", "not a language"),
        (None, "not a language"),
        (True, "not a language"),
    ],
)
def test_refused(written, message):
    with pytest.raises(UserError, match=message):
        canonical(written)


def test_each_ntrex_file_has_a_tag_of_its_own():
    files = [file for file in all_files().values() if file.language != DOCUMENTS]
    assert len({file.path for file in files}) == 130
    for file in files:
        upstream = file.path.split(".")[1]
        assert {resolve(upstream), resolve(file.language), resolve(english_name(upstream))} == {file.language}


def test_each_language_in_ntrex_s_own_list_can_be_named(ntrex):
    for line in (ntrex / "LANGUAGES.tsv").read_text(encoding="utf-8").splitlines():
        code, name = line.split(maxsplit=1)
        assert all_files()[canonical(name)].path.endswith(f"-ref.{code}.txt")


@given(
    st.sampled_from(["de", "zh", "sr", "fa", "pa", "pt", "en", "yue", "uz", "shi", "no", "gsw"]),
    st.sampled_from(["-Latn", "-Arab", "-Hant", "-Hans", "-Cyrl"]),
    st.sampled_from(["", "-CN", "-TW", "-AF", "-PK", "-US", "-419"]),
)
def test_canonical_is_idempotent(code, written_in, region):
    tag = canonical(code + written_in + region)
    assert canonical(tag) == tag
    assert script(tag) == written_in[1:]


@pytest.mark.parametrize(
    ("tag", "facts"),
    [
        ("arb", ("Arabic", "Arab", True, "ar")),
        ("heb", ("Hebrew", "Hebr", True, "he")),
        ("shi", ("Tachelhit", "Arab", True, "shi-Arab")),
        ("cmn", ("Chinese", "Hans", False, "zh-Hans")),
        ("jpn", ("Japanese", "Jpan", False, "ja")),
        ("srp-Latn", ("Serbian (Latin)", "Latn", False, "sr-Latn")),
    ],
)
def test_facts(tag, facts):
    assert (english_name(tag), script(tag), is_right_to_left(tag), bcp47(tag)) == facts


def test_what_the_snakefile_imports_stays_light():
    program = (
        "import sys, crossneedle.corpus.sources, crossneedle.io.tables;"
        "from crossneedle.corpus import phrases;"
        "phrases.shipped_phrases(phrases.needle_file(phrases.language_named_by('deu'), None));"
        "print({'langcodes', 'fastexcel', 'polars', 'markdown_it'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=PACKAGE.parent, text=True) == "set()\n"
    )
