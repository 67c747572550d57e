"""Text is refused only where it is plainly in another language."""

import pytest

from crossneedle.corpus.identification import is_in_language, language_of

ENGLISH = "We refund the price of the order as soon as the parcel has reached our warehouse."
GERMAN = "Wir erstatten den Preis, sobald das Paket in unserem Lager angekommen ist."
RIVALS = ("eng-US", "deu", "spa", "cat", "dan", "nob", "ind", "msa", "por", "cmn", "cmn-Hant", "jpn", "hrv")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("deu", "Wie viele Tage habe ich für eine Rückgabe?"),
        ("dan", "Hvor mange dage har jeg til at returnere en vare?"),
        ("nob", "Hvor mange dager har jeg på å returnere en vare?"),
        ("msa", "Berapa hari yang saya ada untuk memulangkan barang?"),
        ("ind", "Berapa hari waktu saya untuk mengembalikan barang?"),
        ("cat", "Quants dies tinc per retornar una comanda?"),
        ("por-BR", "Quantos dias eu tenho para devolver um pedido?"),
        ("srp-Latn", "Koliko dana imam da vratim robu?"),
        ("cmn", "退货的期限是多少天？"),
        ("cmn-Hant", "退貨的期限是多少天？"),
        ("smo", "E fia aso e mafai ai ona toe faafoi se oloa?"),
        ("deu", "Klicken Sie im Account Settings Manager auf Save And Close."),
        ("deu", "Dann erscheint „the file that you asked for could not be found“ im Fenster."),
        ("cmn", "运行 sudo make install clean 命令。"),
        ("rus", "Windows Server 2019, 64 GB"),
        ("deu", f"{GERMAN} {GERMAN} {ENGLISH}"),
        ("fra", ""),
    ],
)
def test_right_text_is_kept(language: str, text: str) -> None:
    assert is_in_language(text, language, RIVALS)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("deu", "How many days do I have to return an order?"),
        ("smo", ENGLISH),
        ("eng", GERMAN),
        ("deu", f"{ENGLISH} {GERMAN} {ENGLISH}"),
        ("rus", f"{ENGLISH[:-1]} (see Раздел 4, «Возврат товара»)."),
        ("cat", "¿Cuántos días tengo para devolver un pedido que he comprado?"),
        ("deu", "Combien de jours ai-je pour renvoyer une commande ?"),
        ("jpn", "我们收到包裹以后会把货款退还给您吗？"),
        ("cmn-Hant", "我们收到包裹以后会把货款退还给您吗？"),
        ("tir", "Сколько дней есть на возврат товара?"),
    ],
)
def test_text_in_another_language_is_refused(language: str, text: str) -> None:
    assert not is_in_language(text, language, RIVALS)


def test_a_language_is_named_only_for_enough_text() -> None:
    assert [language_of(text) for text in (ENGLISH, GERMAN, "30 Tage")] == ["eng", "deu", None]
