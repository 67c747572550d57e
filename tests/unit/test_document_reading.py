"""HTML, Markdown and text give the passages that a reader would call statements, and nothing else."""

from pathlib import Path

import pytest

from crossneedle.corpus.documents.formats import read_prose
from crossneedle.corpus.documents.marks import passages_of
from crossneedle.domain.errors import UserError


def read(folder: Path, name: str, content: str | bytes) -> list[str]:
    """Return a file's passages, with their excluded parts in ⟦brackets⟧."""
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    shown = []
    for passage in passages_of(read_prose(folder / name).lines):
        text = passage.text
        for start, end in reversed(passage.excluded):
            text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
        shown.append(text)
    return shown


# A file's content, and its passages with " | " between them.
HTML = [
    (
        '<div class="para">One <b>2</b>.<ul><li><p>Two.</p></li><li>Three.</ul>Four.</div>',
        "One 2. | Two. | Three. | Four.",
    ),
    ("<header>A 1</header><nav>B 2</nav><h2>C 3</h2><p>Kept.<pre>d 4</pre><footer>E 5</footer>", "Kept."),
    ("<div>Menu 1</div><main><p>Kept.</p><script>a = 2</script><!-- b 3 --></main>", "Kept."),
    ('<div role="navigation">A</div><ol class="breadcrumb"><li>B</ol><div id="toc">C</div><p>Kept.', "Kept."),
    ('<div class="wy-nav-content"><section id="navigation"><div class="sidebar">Kept.', "Kept."),
    (
        '<aside><a href="a">Top 10 tips</a> | <a href="b">Plans</a></aside><aside>It takes 3 days.',
        "It takes 3 days.",
    ),
    (
        '<p hidden>A</p><p style="display: none">B</p><p>Now <s>20</s> 15 €<span class="sr-only">1</span>',
        "Now 15 €",
    ),
    ('<div role="tabpanel" hidden>It takes 3 days.</div>', "It takes 3 days."),
    ("<details><summary>Is it 30 days?</summary>Yes.</details>", "Is it 30 days? | Yes."),
    (
        "<dl><dt>Returns<dd><p>30 days<p>Or more.<dt>Why?<dd>So.<dt>Alone 5</dl>",
        "Returns: 30 days | Or more. | Why? So. | Alone 5",
    ),
    (
        '<p>Within 30<sup>1</sup> days<sup><a href="#x">2</a></sup>, or 5<a href="#fn3">3</a> [4].',
        "Within 30 days, or 5.",
    ),
    (
        "<p>It has 40 m<sup>2</sup> on the 1<sup>st</sup> floor<sup>2</sup>, CO<sub>2</sub>",
        "It has 40 m² on the 1st floor, CO₂",
    ),
    (
        '<p>For 10<sup>1</sup> or 30<a href="#n">2</a> or 4<span class="footnote">3</span> days <sup>4</sup>',
        "For 10 or 30 or 4 days",
    ),
    ("<p>خلال ٣٠<sup>١</sup> يوما<p>30日<sup>注1</sup>以内（※2）", "خلال ٣٠ يوما | 30日以内"),
    ("<p><sup>Valid for 30 days.</sup>", "Valid for 30 days."),
    (
        "<p>Some 3 × 10<sup>6</sup> or 2 <sup>8</sup> for $19<sup>99</sup>",
        "Some ⟦3 × 10⁶⟧ or ⟦2 ⁸⟧ for $⟦19⁹⁹⟧",
    ),
    (
        "<p>Set <code>port[1] = <b>80</b></code> for 2 days.<p><code>only 3</code>",
        "Set ⟦port[1] = 80⟧ for 2 days.",
    ),
    (
        '<p>See <a href="b">Section 6.2.2, “Top 5”</a> within <a href="c">30 days</a>.',
        "See ⟦Section 6.2.2, “Top 5”⟧ within 30 days.",
    ),
    (
        '<p>For example 9, or <a href="a">2.5 days</a> from <a href="b">May 3</a>.',
        "For example 9, or 2.5 days from May 3.",
    ),
    (
        '<p>See <a href="b">Figure 3, Top 5</a> and <a href="c">图3</a> for more.',
        "See ⟦Figure 3, Top 5⟧ and ⟦图3⟧ for more.",
    ),
    (
        "<p>(2) Pay.<p>4.2 Refunds take 5 days.<p>2.5 GB are free.<p>3. Mai ist frei.",
        "Pay. | ⟦4.2⟧ Refunds take 5 days. | 2.5 GB are free. | 3. Mai ist frei.",
    ),
    (
        "<p>Rück&shy;ga\u200bbe\u200f:&nbsp;4&nbsp;374 et 5\u202f000&nbsp;€, می\u200cشود",
        "Rückgabe: 4\xa0374 et 5\u202f000 €, می\u200cشود",
    ),
    ("<p>可以在\n  <a href='a'>三十天</a>\n内退货。<p>Two\nlines", "可以在三十天内退货。 | Two lines"),
    ("Seats: 10<br>200 users<br> <br>Next", "Seats: 10; 200 users | Next"),
    (
        '<?xml version="1.0"?><script src="a"/><p><a id="x"/>Kept <x-n>3</x-n>.</p><x-a>A</x-a><x-a>B</x-a>',
        "Kept 3. | A | B",
    ),
    (
        "<table><tr><th>Plan<th>Price 2031<tr><td><a href='a'>Basic</a><td><p>10 €</table>",
        "⟦Plan⟧: Basic; ⟦Price 2031⟧: 10 €",
    ),
    ("<table><tr><th>Weight<td>3 kg<tr><th>Width<td>4 cm</table>", "Weight: 3 kg | Width: 4 cm"),
    (
        "<table><tr><td><b>Plan</b><td><b>Days</b><tr><td><b>Basic</b><td>3</table>",
        "⟦Plan⟧: Basic; ⟦Days⟧: 3",
    ),
    (
        "<table><tr><th rowspan=2>Zone<th colspan=2>Days<tr><th>Air<th>Sea"
        "<tr><td rowspan=2>A<td>1<td>9<tr><td><td>8",
        "⟦Zone⟧: A; ⟦Days, Air⟧: 1; ⟦Days, Sea⟧: 9 | ⟦Zone⟧: ⟦A⟧; ⟦Days, Sea⟧: 8",
    ),
    (
        "<table><tr><td>Side<td><p>One.<p>Two.<table><tr><td>A<td>1</table></table>",
        "Side | One. | Two. | A; 1",
    ),
]
MARKDOWN = [
    (
        "---\ntitle: Returns\nweight: 3\n---\n# Top 5\n\nWithin **30**\ndays[^1].\n\n[^1]: Or 9.\n",
        "Within 30 days. | Or 9.",
    ),
    (
        "+++\nweight = 3\n+++\n1. Pack `box 2`.\n2. Send.\n\n```\nx = 1\n```\n\n    y = 2\n",
        "Pack ⟦box 2⟧. | Send.",
    ),
    ("3. Oktober ist frei.", "3. Oktober ist frei."),
    ("| Plan | Price |\n|-|-|\n| Basic | 10 € |", "⟦Plan⟧: Basic; ⟦Price⟧: 10 €"),
    (
        '!!! note "Top 5"\n\n    One.\n\n=== "Tab 1"\n\n    Two.\n\n'
        ":::tip Top 3\nThree.\n:::\n\n> [!NOTE]\n> Four.",
        "One. | Two. | Three. | Four.",
    ),
    (
        'import Tabs from "x";\n\n<Tabs v={[{a: () => 1}]}>\n    <Tab n="2">\n\n'
        "    It takes **3** days.\n\n    </Tab>\n</Tabs>",
        "It takes 3 days.",
    ),
    (
        '{{< note n="1" >}}\nSee [our terms]({{< ref "a2" >}}) in {{ site.days }} days.'
        "{% if a > 3 %}\n{{< /note >}}",
        "See our terms in … days.",
    ),
    (
        "{% highlight c %}\nint a = 1;\n{% endhighlight %}\n"
        "{{< highlight c >}}\nb = 2\n{{< /highlight >}}\nKept `{{ a }}`.",
        "Kept ⟦{{ a }}⟧.",
    ),
    (
        "![Plan 2](a.png){ width=300 }\n\nUp to 5<sup>1</sup> kg.<!-- 6 -->\n{: .big}\n\n"
        "- [x] Done\n- [Top 3](a.md)",
        "Up to 5 kg. | Done",
    ),
    ("From $5 to $9.\n\n$$\nx = 2\n$$\n\n期限是**“30天”**以内", "From $5 to $9. | 期限是“30天”以内"),
]
TEXT = [
    (
        "Returns\n=======\n\nYou can send an order back within\n30 days.\n\nWe pay.",
        "You can send an order back within 30 days. | We pay.",
    ),
    ("您在我们这里购买的任何商品都可以\n在30天内退货。", "您在我们这里购买的任何商品都可以在30天内退货。"),
    (
        "You have 30 days.\nWe refund the price of the order within 5 days.\nCall us.",
        "You have 30 days. | We refund the price of the order within 5 days. | Call us.",
    ),
    (
        "Steps:\n1. Pack the order into\n   its box.\n2. Send it.\n- Wait 5 days",
        "Steps: | Pack the order into its box. | Send it. | Wait 5 days",
    ),
    (
        "The number of days that you have is\n30. After that we cannot help you.",
        "The number of days that you have is 30. After that we cannot help you.",
    ),
    (
        "Run this:\n    sleep 30\n\nOr `wait 2`.\n\n\tport = 80\n\n    We said 5 days.\n\nDone.",
        "Run this: | Or ⟦wait 2⟧. | We said 5 days. | Done.",
    ),
    ("Plan\tSeats\tFiles\nBasic\t10\t200", "⟦Plan⟧: Basic; ⟦Seats⟧: 10; ⟦Files⟧: 200"),
    ("Seats: 10\nFiles: 200", "Seats: 10 | Files: 200"),
]
CASES = [
    pytest.param(name, content, expected, id=f"{name}-{number}")
    for name, cases in (("a.html", HTML), ("a.md", MARKDOWN), ("a.txt", TEXT))
    for number, (content, expected) in enumerate(cases)
]


@pytest.mark.parametrize(("name", "content", "expected"), CASES)
def test_a_file_gives_its_statements(name: str, content: str, expected: str, tmp_path: Path) -> None:
    assert " | ".join(read(tmp_path, name, content)) == expected
    for saved in (content.replace("\n", "\r\n").encode("utf-8-sig"), content.encode("utf-16")):
        assert " | ".join(read(tmp_path, name, saved)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", '<title>Shop</title><h1>Returns<a class="headerlink" href="#r">¶</a></h1>'),
        ("a.html", "<title>Returns</title><h2>More</h2>"),
        ("a.md", '---\ntitle: "Returns"\n---\n## More'),
        ("a.md", "## Returns {#r}\n\n## More"),
        ("a.txt", "Returns\n\nYou have 30 days."),
    ],
)
def test_a_page_has_a_title(name: str, content: str, tmp_path: Path) -> None:
    (tmp_path / name).write_text(content)
    assert read_prose(tmp_path / name).title == "Returns"


@pytest.mark.parametrize(
    ("declaration", "text", "encoding"),
    [
        ('<meta charset="iso-8859-1">', "Für 10 €", "cp1252"),
        ('<meta charset="iso-8859-1">', "Für 10 €", "utf-8"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "返品は㈱で", "cp932"),
        ('<meta charset="iso-2022-jp">', "返品は30日", "iso2022_jp"),
        ('<?xml version="1.0" encoding="windows-1251"?>', "30 дней", "cp1251"),
    ],
)
def test_a_declared_charset_counts(declaration: str, text: str, encoding: str, tmp_path: Path) -> None:
    assert read(tmp_path, "a.html", f"{declaration}<p>{text}".encode(encoding)) == [text]


@pytest.mark.parametrize("declaration", ["", '<meta charset="utf-8">', '<meta charset="no-such">'])
def test_a_code_page_is_never_guessed(declaration: str, tmp_path: Path) -> None:
    with pytest.raises(UserError, match="Save it as UTF-8"):
        read(tmp_path, "a.html", f"{declaration}<p>Für 10 €".encode("cp1252"))


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>"])
def test_deep_nesting_gives_each_text_once(opening: str, tmp_path: Path) -> None:
    lines = [f"It takes {days} days." for days in range(3000)]
    assert read(tmp_path, "a.html", "".join(opening + line for line in lines)) == lines
