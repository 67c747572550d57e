"""Each file of a folder gets the right language and page, however a team lays it out."""

from pathlib import Path

import pytest

from crossneedle.corpus.documents.files import find_files
from crossneedle.corpus.documents.pages import read_pages
from crossneedle.corpus.translation.plain_files import PlainFile
from crossneedle.domain.errors import UserError

TEXT = {
    "eng": "You can send back anything that you bought from us within 30 days, and we will refund the price.",
    "deu": "Sie können alles, was Sie bei uns gekauft haben, innerhalb von 30 Tagen an uns zurückschicken.",
    "fra": "Vous pouvez nous renvoyer tout ce que vous avez acheté chez nous dans un délai de 30 jours.",
    "ita": "Puoi restituire tutto ciò che hai comprato da noi entro 30 giorni, e ti rimborseremo il prezzo.",
    "por": "Você pode devolver tudo o que comprou conosco em até 30 dias, e nós devolvemos o seu dinheiro.",
    "cmn": "您在我们这里购买的任何商品都可以在30天内退货，我们会把货款退还给您。",
    "cmn-Hant": "您在我們這裡購買的任何商品都可以在30天內退貨，我們會把貨款退還給您。",
    "jpn": "当店でお買い上げいただいた商品は、30日以内であれば返品することができます。",
    "srp-Cyrl": "Све што сте купили код нас можете да вратите у року од 30 дана.",
    "srp-Latn": "Sve što ste kupili kod nas možete da vratite u roku od 30 dana.",
    "smo": "E mafai ona e toe faafoi mai soo se mea na e faatauina mai ia i matou i totonu o le 30 aso.",
}


def write(folder: Path, files: dict[str, str]) -> Path:
    """Write each file with the sentence of a language, or with the text that is given."""
    for file, content in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(TEXT.get(content.removesuffix("-BR"), content))
    return folder


def found_in(folder: Path) -> dict[str, str]:
    return {file.file: f"{file.language} {file.name}" for file in find_files(folder)[0]}


def reasons_in(folder: Path) -> dict[str, str]:
    return {one.file: one.reason for one in read_pages(folder)[1]}


# A file, its language and its page.
LAYOUTS = {
    "folders": "en/shop/returns.html eng shop/returns; de-DE/shop/returns.htm deu shop/returns",
    "names of languages": "English/a.md eng a; german/a.md deu a; français/a.md fra a",
    "varieties": "zh-CN/a.md cmn a; zh-TW/a.md cmn-Hant a; pt_BR/a.md por-BR a; pt/a.md por a",
    "scripts that the text decides": "en/a.md eng a; zh/a.md cmn-Hant a; sr/a.md srp-Cyrl a",
    "Serbian in Latin letters": "a.en.md eng a; a.sr.md srp-Latn a",
    "after a dot": "sect.apt.en.html eng sect.apt; sect.apt.de.html deu sect.apt",
    "after a hyphen": "how-to-en.md eng how-to; how-to-de.md deu how-to; how-to-pt-BR.md por-BR how-to",
    "after an underscore": "returns_en.txt eng returns; Returns_DE.TXT deu Returns",
    "in front": "en.returns.md eng returns; de.returns.md deu returns",
    "in brackets": "Returns (en).txt eng Returns; Returns (German).txt deu Returns",
    "as the file's name": "returns/en.md eng returns; returns/de.md deu returns",
    "after the suffix": "returns.html.en eng returns; returns.html.de deu returns",
    "in a folder's name": "content/a.md eng content/a; content.de/a.md deu content/a",
    "deeper down": "api/en/a.md eng api/a; api/de/a.md deu api/a; app/doc/en/b.md eng app/doc/b; "
    "app/doc/de/b.md deu app/doc/b",
    "twice": "a.en.html eng a; de/a.de.html deu a; zh-cn/a.zh-cn.html cmn a",
    "default without a tag": "sign-in.md eng sign-in; sign-in.de.md deu sign-in; how-to.md eng how-to; "
    "try-it.md eng try-it; about-us.md eng about-us; api/index.md eng api/index; index.md eng index",
    "words beside tags": "sign.md eng sign; sign-de.md deu sign; sign-in.md eng sign-in",
    "a variety of the default": "a.md cmn a; a.zh-TW.md cmn-Hant a",
    "default that is not English": "a.md deu a; a.en.md eng a; how.md deu how; how-to.md deu how-to",
    "default one folder higher": "fix-it.md eng fix-it; it/fix-it.md ita fix-it; a.md eng a; it/a.md ita a",
    "departments": "en/it/vpn.md eng it/vpn; it/it/vpn.md ita it/vpn; en/hr/vpn.md eng hr/vpn",
    "departments of the default": "index.md eng index; hr/index.md eng hr/index; de/index.md deu index; "
    "de/hr/index.md deu hr/index; it/vpn.md eng it/vpn",
    "Docusaurus": "docs/a.html eng docs/a; blog/b.md eng blog/b; "
    "i18n/de/docusaurus-plugin-content-docs/current/a.html deu docs/a; "
    "i18n/de/docusaurus-plugin-content-blog/b.md deu blog/b",
    "translations apart": "help/a.md eng a; translations/de/a.md deu a",
    "translated names": "en/returns.md eng returns; de/rückgabe.md deu rückgabe",
    "translated names beside a default": "returns.md eng returns; de/rückgabe.md deu rückgabe",
    "a country for a language": "en/a.md eng a; jp/a.md jpn a",
    "a language unknown to the library": "en/a.md eng a; sm/a.md smo a",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_each_file_its_language_and_page(layout: str, tmp_path: Path) -> None:
    rows = {file: rest for file, *rest in (row.rsplit(" ", 2) for row in LAYOUTS[layout].split("; "))}
    write(tmp_path, {file: language for file, (language, _) in rows.items()})
    found = {file: page.casefold() for file, page in found_in(tmp_path).items()}
    assert found == {file: " ".join(rest).casefold() for file, rest in rows.items()}
    assert len({page.name for page in read_pages(tmp_path)[0]}) == len(
        {name.casefold() for _, name in rows.values()}
    )
    assert reasons_in(tmp_path) == {}


def test_paths_alone_decide_where_the_text_is_too_short(tmp_path: Path) -> None:
    write(tmp_path, {"en/sign-in.md": "30 days", "no/sign-in.md": "30 dager"})
    assert found_in(tmp_path) == {"en/sign-in.md": "eng sign-in", "no/sign-in.md": "nob sign-in"}


@pytest.mark.parametrize(
    ("file", "content", "language"),
    [
        ("a.html", '<html lang="pt-BR"><p>{por}', "por-BR"),
        ("a.md", "---\nlang: pt-BR\n---\n{por}", "por-BR"),
        ("a.html", '<html lang="en"><p>{fra}', "fra"),
        ("a.html", '<html lang="fr"><p>30 jours', "fra"),
    ],
)
def test_a_declared_language_counts_unless_the_text_belies_it(
    file: str, content: str, language: str, tmp_path: Path
) -> None:
    write(tmp_path, {file: content.format_map(TEXT), "a.de.md": "deu"})
    assert found_in(tmp_path)[file] == f"{language} a"


def test_stray_files_make_no_language(tmp_path: Path) -> None:
    pages = {"de/a.md": "deu", "fr/a.md": "fra"}
    strays = {"README.md": "eng", "it/vpn.md": "deu", "api/keys.md": "fra"}
    write(tmp_path, pages | strays)
    assert set(found_in(tmp_path)) == set(pages)
    assert reasons_in(tmp_path) == dict.fromkeys(strays, "has no language in its path")


def test_a_folder_named_for_another_language_is_skipped_with_the_fix(tmp_path: Path) -> None:
    write(tmp_path, {"en/a.md": "eng", "de/a.md": "deu", "br/a.md": "por"})
    (skipped,) = find_files(tmp_path)[1]
    assert skipped.file == "br/a.md"
    assert "says Breton, but its text reads as Portuguese" in skipped.detail
    assert "write pt in its path" in skipped.detail


def test_a_misfiled_page_costs_itself_and_an_untranslated_one_stays(tmp_path: Path) -> None:
    english = dict.fromkeys(("en/a.md", "en/b.md", "en/c.md", "de/c.md", "hr/a.md"), "eng")
    write(tmp_path, english | {"de/a.md": "deu", "de/b.md": "fra", "en/d.md": "deu"})
    assert reasons_in(tmp_path) == dict.fromkeys(
        ("de/b.md", "en/d.md"), "is not in the language that its path says"
    )
    assert found_in(tmp_path)["hr/a.md"] == "hrv a"


def test_a_page_that_is_half_translated_into_a_variety_stays(tmp_path: Path) -> None:
    mixed = "\n\n".join([TEXT["por"], TEXT["eng"], TEXT["por"][:60], TEXT["eng"]])
    write(tmp_path, {"en/a.md": "eng", "pt-BR/a.md": mixed})
    assert reasons_in(tmp_path) == {}


def test_two_files_for_a_page_count_once_and_links_are_safe(tmp_path: Path) -> None:
    folder = write(tmp_path / "help", {"a.en.html": "eng", "a.en.md": "eng", "de/a.de.html": "deu"})
    write(tmp_path, {"secret/b.md": "deu"})
    links = {
        "a.html": "a.en.html",
        "de/again": "..",
        "de-AT": "de",
        "de/b.md": "../../secret/b.md",
        "de/out": "../../secret",
        "de/loop.md": "loop.md",
        "de/gone.md": "nothing.md",
    }
    for link, target in links.items():
        (folder / link).symlink_to(target)
    assert found_in(folder) == {"a.en.html": "eng a", "de/a.de.html": "deu a"}
    details = {one.file: one.detail for one in find_files(folder)[1]}
    assert set(details) == {"a.en.md", "de/b.md", "de/out", "de/loop.md", "de/gone.md"}
    assert "leads out of the folder" in details["de/b.md"]
    assert "leads nowhere" in details["de/loop.md"]


def test_what_is_no_page_is_ignored_and_other_formats_are_said(tmp_path: Path) -> None:
    pages = dict.fromkeys(("en/store/a.md", "en/results/b.md"), "eng") | {"de/store/a.md": "deu"}
    ignored = (
        ".git/de/a.md",
        "node_modules/x/de/a.md",
        "results/mine/logs/scan.txt",
        "results/mine/export/corpus/deu/a.txt",
        "de/logo.png",
        "de/site.css",
    )
    formats = ("de/terms.pdf", "de/terms.DOCX", "de/b.rst", "de/all.txt.gz")
    write(tmp_path, pages | dict.fromkeys(ignored + formats, "deu"))
    write(tmp_path, {"translations/mine/deu/a.txt": f"{PlainFile().preamble}\n\n{TEXT['deu']}"})
    assert set(found_in(tmp_path)) == set(pages)
    assert reasons_in(tmp_path) == dict.fromkeys(formats, "is of a kind that is not read")


def test_a_page_that_cannot_be_read_costs_that_page(tmp_path: Path) -> None:
    write(tmp_path, {"en/a.md": "eng", "de/a.md": "deu", "de/app.html": "<script>start()</script>"})
    (tmp_path / "de/old.txt").write_bytes(TEXT["deu"].encode("cp1252"))
    with (tmp_path / "de/huge.html").open("wb") as huge:
        huge.truncate(21_000_000)
    write(tmp_path, {"de/r\udcfcckgabe.md": "deu"})
    pages, skipped = read_pages(tmp_path)
    assert [page.file for page in pages] == ["de/a.md", "en/a.md"]
    details = {one.file: one.detail for one in skipped}
    assert "Save it as UTF-8" in details["de/old.txt"]
    assert "the limit for such a file is 20 MB" in details["de/huge.html"]
    assert "Rename it" in details["de/r?ckgabe.md"]
    assert "as a browser shows it" in details["de/app.html"]


def test_only_the_languages_asked_for_are_read(tmp_path: Path) -> None:
    write(tmp_path, {"en/a.md": "eng", "de/a.md": "deu", "fr/a.md": "fra", "fr/b.md": "\0"})
    pages, skipped = read_pages(tmp_path, ["eng", "deu"])
    assert ([page.language for page in pages], skipped) == (["deu", "eng"], [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"en/a.md": "eng", "de/a.pdf": "deu"},
            "(?s)only in English.*de/a.pdf is of a kind that is not read",
        ),
        (dict.fromkeys(("sign.md", "sign-in.md", "api/sign.md", "it/sign.md"), "eng"), "only in English"),
        ({"en/a.md": "eng", "de/a.md": "\0"}, "(?s)only in English.*de/a.md could not be read"),
        ({}, "no pages"),
    ],
)
def test_fewer_than_two_languages_are_refused(files: dict[str, str], cause: str, tmp_path: Path) -> None:
    with pytest.raises(UserError, match=cause) as error:
        read_pages(write(tmp_path, files))
    assert "returns.en.md and returns.de.md" in str(error.value)
