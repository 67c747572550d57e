"""Recognise numbers that only point somewhere: those of footnotes, lists, sections and figures."""

import re
from collections.abc import Iterator

import regex

from crossneedle.corpus.documents.model import Span

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

# What a section, a chapter, a figure, a table, a step, a page and the like are called. It is model-written.
_LABELS = """
    section sections sect. sec. chapter chapters figure figures fig. table appendix step steps page
    paragraph clause footnote  abschnitt kapitel abbildung abb. tabelle anhang schritt seite absatz
    chapitre tableau annexe étape sección capítulo figura tabla apéndice anexo paso página apartado seção
    secção tabela apêndice passo sezione capitolo tabella appendice pagina paragrafo secció capítol taula
    apèndix secțiunea secțiune capitolul capitol tabelul pasul sectie paragraaf hoofdstuk afbeelding
    figuur tabel bijlage stap afsnit avsnitt seksjon kapittel figur tabell trin trinn steg sekcja sekcji
    rozdział rozdziale rysunek rysunku tabeli krok oddíl kapitola kapitole obrázek tabulka odjeljak
    poglavlje slika tablica korak kohta luku kuva taulukko vaihe bölüm kısım şekil tablo adım bagian bab
    gambar langkah phần chương hình bảng bước раздел разделе раздела разделу глава главе главу главы
    рисунок рисунке рис. таблица таблице таблицу шаг шаге розділ розділі таблиця таблиці крок фигура
    стъпка τμήμα ενότητα κεφάλαιο σχήμα πίνακας βήμα قسم القسم فصل الفصل شكل الشكل جدول الجدول الخطوة بخش
    قسمت شکل סעיף פרק איור טבלה अनुभाग अध्याय चित्र तालिका चरण 그림 표 단계
    subsection subsections tables pages p. pp.
    article articles paragraphs clauses example examples question questions note notes footnotes item items
    no. rule rules line lines kapiteln kapitels abschnitte abschnitten abschnitts schritte seiten artikel
    fußnote nr. punkt chapitres étapes capitoli rozdziału sekcję strona stronie strony sayfa разделы рисунка
    стр. пункт пункте статья статье статьи статью
"""
_LABEL_BEFORE = regex.compile(
    r"(?:\b(?<!for )\L<labels>\.? ?"
    r"|(?:[§¶№第제]|(?<![地意试試])[图圖図]|(?<![代发發列])表|步[骤驟]|手順|ステップ|セクション) ?)"
    r"(?:[A-Z]\.|(?:[\d.]+(?:, | ?[-–] ?| \p{L}{1,3} ))*)",
    regex.REVERSE | regex.IGNORECASE,
    labels=[word.rstrip(".") for word in _LABELS.split()],
)
_LABEL_AFTER = regex.compile(r"\.? ?(?:[章节節]|番目|つ目|장\b|절\b|단계)")
# In characters.
_REACH = 60
# Neither the base of a power nor its factor is a value by itself, and a fraction is like it.
_POWER = re.compile(
    rf"(?<![\d.,])(?:\d[\d.,]* ?[×x·*] ?)?\d[\d.,]*(?:\^-?\d+| ?[⁺⁻]?[{RAISED_DIGITS}]+(?:[/⁄][\d₀-₉]+)?)"
)
# "2.5 Stunden" begins as a numbered clause does, so such a number stays in the text.
_MAY_NUMBER_A_CLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?(?= (\w\w))")
LEADING_MARK = re.compile(
    rf"^(?:[•◦▪‣·*]|\(?\d{{1,2}}\)|\d{{1,2}}(?:\.\d{{1,2}}){{2,}}\.|\[\d{{1,3}}\]|[{RAISED_DIGITS}]+) "
    r"|^(?:（\d{1,2}）|\d{1,2}、(?!\d)|[①-⑳]) ?"
)
_NUMBERED_TITLE = re.compile(r"\s*(?:[^\W\d]+\.? ?)?(?:[A-Z]|\d{1,2})(?:\.\d{1,2})+(?:[.,:]\s|\s*$|\.\d)")

_FOOTNOTE_MARK = re.compile(
    r" ?\[\d{1,3}\]|[（(][※注*]\d{1,2}[）)]|※\d(?!\d)"
    rf"|[ ※注]?⁽?[{RAISED_DIGITS}]+(?:,[{RAISED_DIGITS}]+)*⁾?"
)
_BASE = re.compile(r"(?<![\d.,])(?:10|2)$")
_UNIT = re.compile(r"(?<![A-Za-zА-я])(?:[a-z]|[kcdm]m|ft|in|yd|mi|[ксдм]?м)$|[مמ米]$")
_DIGIT = re.compile(r"\d")


def without_footnote_marks(text: str, before: str) -> str:
    """Return `text`, which follows `before`, without marks such as ¹ and [1]. Units and powers stay."""

    def replacement(mark: re.Match[str]) -> str:
        left = (before[-4:] + text[max(0, mark.start() - 4) : mark.start()])[-4:]
        right = text[mark.end() : mark.end() + 1]
        raised = mark[0].lstrip()
        if not raised.strip(RAISED_DIGITS) and _belongs(raised, left, right):
            return mark[0]
        return " " if right.isdecimal() or (mark[0][0] == " " and right.isalpha()) else ""

    return _FOOTNOTE_MARK.sub(replacement, text)


def _belongs(raised: str, left: str, right: str) -> bool:
    """Return whether raised digits are part of a unit, a power, a fraction or a price such as 19⁹⁹."""
    if left.endswith(("⁺", "⁻")) or right in ("/", "⁄") or (len(raised) == 2 and left[-1:].isdecimal()):
        return True
    return bool((raised != "¹" and _BASE.search(left)) or (raised in ("²", "³") and _UNIT.search(left)))


def is_cross_reference(link_text: str) -> bool:
    """Return whether a link's text names a numbered part, such as "6.2.2. Removing" or "Figure 3, Plans"."""
    text = " ".join(link_text.split())
    if not (digit := _DIGIT.search(text)):
        return False
    return bool(_NUMBERED_TITLE.match(text) or _LABEL_BEFORE.fullmatch(text, 0, digit.start()))


def is_a_reference(text: str, start: int, end: int) -> bool:
    """Return whether the number at this place points to a part of a document, as in "chapters 2 and 3"."""
    return bool(_LABEL_BEFORE.match(text, max(0, start - _REACH), start) or _LABEL_AFTER.match(text, end))


def spans_without_facts(text: str) -> Iterator[Span]:
    """Yield where a text has a power, or begins with the number of its clause."""
    if not _DIGIT.search(text):
        return
    yield from (found.span() for found in _POWER.finditer(text))
    # A word in lower case or in capitals is a unit, as in "2.5 days" and "2.5 GB".
    if (clause := _MAY_NUMBER_A_CLAUSE.match(text)) and clause[1].istitle():
        yield clause.span()
