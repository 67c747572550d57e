"""Each kind of file, in each form that people save it in, gives what the clean file gives."""

import textwrap
import unicodedata

import pytest

from crossneedle.corpus.paragraphs import read_paragraphs
from crossneedle.corpus.phrases import SHIPPED, needle_file
from crossneedle.design.needles import read_needles
from crossneedle.domain.errors import UserError
from crossneedle.io.wrapping import join_lines
from crossneedle.io.yaml_files import read_mapping
from support.corpus_folders import CorpusFolder
from support.saved_forms import ENCODINGS, TABLES, delimited

ARTICLES = {
    "eng": (
        "cp1252",
        ("The café’s owner paid £5 for a “naïve” painting.", "It is now worth far more — or so she says."),
    ),
    "deu": (
        "cp1252",
        ("Die Brücke über den Fluss wird später geöffnet.", "Das kostet große Summen, hieß es am Montag."),
    ),
    "tur": (
        "cp1254",
        ("Dağ yolu ışıklar yüzünden İzmir’de kapandı.", "Şoförler sabaha kadar beklemek zorunda kaldı."),
    ),
    "pol": (
        "cp1250",
        ("Żółta łódź płynęła dziś wzdłuż brzegu rzeki.", "Mieszkańcy oglądali ją z mostu przez godzinę."),
    ),
    "rus": (
        "cp1251",
        ("Новый мост через реку откроют в мае этого года.", "Жители района ждали его почти десять лет."),
    ),
    "ell": (
        "cp1253",
        ("Η νέα γέφυρα θα ανοίξει τον Μάιο του έτους.", "Οι κάτοικοι την περίμεναν δέκα χρόνια."),
    ),
    "heb": ("cp1255", ("הגשר החדש ייפתח בחודש מאי של השנה הבאה.", "התושבים חיכו לו כמעט עשר שנים.")),
    "arb": ("cp1256", ("سيفتتح الجسر الجديد في شهر مايو من العام المقبل.", "انتظره السكان نحو عشر سنوات.")),
    "cmn": (
        "gbk",
        ("新的大桥将于明年五月正式通车，当地居民已经等待了将近十年的时间。", "市长说：“这是一个好消息。”"),
    ),
    "jpn": (
        "cp932",
        (
            "新しい橋は来年の五月に開通する予定で、住民は十年近くも待っていた。",
            "市長は「よいニュースだ」と述べた。",
        ),
    ),
    "kor": (
        "cp949",
        ("새 다리는 내년 오월에 개통될 예정이라고 시가 밝혔다.", "주민들은 거의 십 년을 기다렸다."),
    ),
}
CONFIG = """\
study: étude
corpus: {source: folder, path: Zeitungsbeiträge}
languages: [de, no]
sizes: [1000, 25000]
"""


@pytest.fixture
def folder(tmp_path):
    return CorpusFolder(tmp_path / "corpus")


@pytest.mark.parametrize("form", ENCODINGS)
def test_config(tmp_path, form):
    (tmp_path / "study.yaml").write_bytes(ENCODINGS[form](CONFIG))
    assert read_mapping(tmp_path / "study.yaml") == {
        "study": "étude",
        "corpus": {"source": "folder", "path": "Zeitungsbeiträge"},
        "languages": ["de", "no"],
        "sizes": [1000, 25000],
    }


@pytest.mark.parametrize("form", TABLES)
def test_manifest(folder, form):
    folder.edit_row("cup-final", source='Zoë Müller, "Sport"; page 2')
    rows = folder.rows()
    folder.write("manifest.tsv", delimited(rows))
    clean = folder.read()
    folder.manifest.unlink()
    suffix, content = TABLES[form](rows)
    folder.write(f"manifest{suffix}", content)
    assert folder.read() == clean
    assert folder.article("cup-final").source == 'Zoë Müller, "Sport"; page 2'


@pytest.mark.parametrize("suffix", [".txt", ".md"])
@pytest.mark.parametrize("form", ENCODINGS)
def test_article(tmp_path, form, suffix):
    for language, (_, paragraphs) in ARTICLES.items():
        path = tmp_path / f"{language}{suffix}"
        path.write_bytes(ENCODINGS[form]("\n\n".join(paragraphs) + "\n"))
        assert read_paragraphs(path) == paragraphs


@pytest.mark.parametrize("language", ARTICLES)
def test_an_article_in_a_code_page_is_refused(tmp_path, language):
    page, paragraphs = ARTICLES[language]
    (path := tmp_path / "article.txt").write_bytes("\n\n".join(paragraphs).encode(page))
    with pytest.raises(UserError, match=r"line 1: .*code page.*Save it as UTF-8"):
        read_paragraphs(path)


@pytest.mark.parametrize("suffix", [".txt", ".md"])
@pytest.mark.parametrize("language", ARTICLES)
def test_hard_wrapped_article(tmp_path, language, suffix):
    paragraphs = ARTICLES[language][1]
    path = tmp_path / f"article{suffix}"
    for width in range(12, 40):
        path.write_text("\n\n".join(textwrap.fill(text, width) for text in paragraphs), encoding="utf-8")
        assert read_paragraphs(path) == paragraphs


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["a well-", "known band"], "a well-known band"),
        (["Ein-", "und Ausgang"], "Ein- und Ausgang"),
        (["a pause -", "then more"], "a pause - then more"),
        (["大桥于2019年开工，将于", "2024", "年通车"], "大桥于2019年开工，将于2024年通车"),
        (["大桥于 2019 年开工，将于", "2024", "年通车"], "大桥于 2019 年开工，将于 2024 年通车"),
        (["纽约的New", "York"], "纽约的New York"),
    ],
)
def test_what_a_line_break_stands_for(lines, text):
    assert join_lines(lines) == text


@pytest.mark.parametrize("form", ENCODINGS)
def test_needle_file(tmp_path, form):
    for language in ("cmn", "deu", "rus", "tur"):
        shipped = SHIPPED / f"{language}.yaml"
        path = tmp_path / shipped.name
        path.write_bytes(ENCODINGS[form](shipped.read_text(encoding="utf-8")))
        assert read_needles(path, language) == read_needles(shipped, language)


@pytest.mark.parametrize("opening", ['"', "|\n        ", ">-\n        "])
@pytest.mark.parametrize(
    ("language", "lines", "sentence"),
    [
        (
            "deu",
            ["Das sagte {person},", "der Sänger von {entity}."],
            "Das sagte {person}, der Sänger von {entity}.",
        ),
        (
            "cmn",
            ["{entity}乐队的", "主唱{person}说，", "观众很多。"],
            "{entity}乐队的主唱{person}说，观众很多。",
        ),
        ("cmn", ["{entity}", "乐队的主唱", "{person}说。"], "{entity}乐队的主唱{person}说。"),
    ],
)
def test_hard_wrapped_needle(tmp_path, opening, language, lines, sentence):
    shipped = SHIPPED / f"{language}.yaml"
    old = read_needles(shipped, language).categories["vocalist"].needles[0]
    wrapped = opening + "\n        ".join(lines) + ('"' if opening == '"' else "")
    path = tmp_path / shipped.name
    path.write_text(shipped.read_text(encoding="utf-8").replace(f'"{old}"', wrapped), encoding="utf-8")
    assert read_needles(path, language).categories["vocalist"].needles[0] == sentence


def test_stray_files_change_nothing(folder, capsys):
    folder.translate("deu")
    clean = folder.read()
    for name in (
        ".DS_Store",
        "Thumbs.db",
        "._cup-final.txt",
        "~$manifest.xlsx",
        "cup-final.txt~",
        "desktop.ini",
    ):
        for place in (".", "eng", "deu", "__MACOSX"):
            folder.write(f"{place}/{name}", b"\x00\x05\x16\x07")
    assert folder.read() == clean
    assert capsys.readouterr().err == ""


def test_stray_files_beside_needle_files(tmp_path):
    for name in (".DS_Store", "._deu.yaml", "deu.yaml~", "deu.yaml"):
        (tmp_path / name).touch()
    assert needle_file("deu", tmp_path) == tmp_path / "deu.yaml"


def test_decomposed_file_name(folder):
    folder.edit_row("cup-final", article="Café")
    (folder.path / "eng/cup-final.txt").rename(folder.path / unicodedata.normalize("NFD", "eng/café.txt"))
    assert folder.article("café").paragraphs["eng"][0].startswith("The local football team")
