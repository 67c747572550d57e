"""Each kind of bad translation is caught, and good ones pass. The sentences here are model-written."""

import pytest

from crossneedle.corpus.translation.checks import TranslationFault, fault_in, fault_of_reply
from crossneedle.corpus.translation.targets import target
from crossneedle.design.needles import DEMANDS
from crossneedle.domain.calls import Reply
from support.ntrex_lines import LANGUAGES, aligned_lines

FIRST, SECOND = (
    "The town council has approved its budget.",
    "Schools will get more money, but the new bridge must wait.",
)
SOURCE = f"{FIRST} {SECOND}"
ERSTER = "Der Stadtrat hat seinen Haushalt beschlossen."
GERMAN = f"{ERSTER} Die Schulen bekommen mehr Geld, aber die neue Brücke muss warten."
RUSSIAN = "Городской совет утвердил бюджет. Школы получат больше денег, но новому мосту придётся подождать."
CHINESE = "市议会批准了预算。学校将获得更多资金，但新桥必须再等一等。"
TRADITIONAL = "市議會批准了預算。學校將獲得更多資金，但新橋必須再等一等。"
JAPANESE = "市議会は予算を承認した。学校への資金は増えるが、新しい橋は先送りとなる。"


@pytest.mark.parametrize(
    ("language", "text", "fault"),
    [
        ("deu", "", TranslationFault.EMPTY),
        ("deu", " ...\n", TranslationFault.EMPTY),
        ("deu", f"<think>{GERMAN}", TranslationFault.EMPTY),
        ("deu", f"{ERSTER} Die Schulen bekommen", TranslationFault.CUT_OFF),
        ("cmn", "市议会批准了预算。学校将获得更多", TranslationFault.CUT_OFF),
        ("deu", SOURCE, TranslationFault.ENGLISH),
        ("rus", SOURCE.upper(), TranslationFault.ENGLISH),
        ("deu", f"{ERSTER} {SECOND}", TranslationFault.ENGLISH),
        (
            "deu",
            "The city has passed the plan, and this means that classes have funds while the road waits.",
            TranslationFault.ENGLISH,
        ),
        (
            "rus",
            "Gorodskoy sovet utverdil byudzhet. Shkoly poluchat bolshe deneg, no most podozhdyot.",
            TranslationFault.SCRIPT,
        ),
        ("deu", RUSSIAN, TranslationFault.SCRIPT),
        ("srp-Latn", RUSSIAN, TranslationFault.SCRIPT),
        ("tha", CHINESE, TranslationFault.SCRIPT),
        ("kor", CHINESE, TranslationFault.SCRIPT),
        ("jpn", CHINESE, TranslationFault.SCRIPT),
        ("cmn", JAPANESE, TranslationFault.SCRIPT),
        ("cmn", TRADITIONAL, TranslationFault.SCRIPT),
        ("cmn-Hant", CHINESE, TranslationFault.SCRIPT),
        ("deu", "Der Haushalt steht.", TranslationFault.SHORT),
        ("deu", ERSTER.replace("seinen", "den"), TranslationFault.SHORT),
        ("cmn", "预算通过了。", TranslationFault.SHORT),
        (
            "deu",
            f"{GERMAN} Viele Bürger hatten lange auf diese Entscheidung gewartet, denn seit Jahren streiten "
            "sich alle Parteien darüber, was zuerst gebaut werden soll.",
            TranslationFault.LONG,
        ),
        ("deu", f"{ERSTER} Die Schulen{' und die Schulen' * 3} warten.", TranslationFault.LOOPING),
        ("deu", f"{GERMAN} {GERMAN}", TranslationFault.LOOPING),
        ("cmn", "市议会批准了预算。学校" + "更多" * 8 + "。", TranslationFault.LOOPING),
        ("deu", f"Sure! {GERMAN}", TranslationFault.CHATTER),
        ("deu", f"Here is your text in German: {GERMAN}", TranslationFault.CHATTER),
        ("deu", f"Hier ist die Übersetzung: {GERMAN}", TranslationFault.CHATTER),
        ("deu", f"Gern!\n\n{GERMAN}", TranslationFault.CHATTER),
        ("deu", f"German: {GERMAN}", TranslationFault.CHATTER),
        ("deu", f"{GERMAN} Let me know if you need more.", TranslationFault.CHATTER),
        ("deu", f"{GERMAN} (frei übersetzt)", TranslationFault.CHATTER),
        ("deu", f'"{GERMAN}"', TranslationFault.CHATTER),
        ("deu", f"```{GERMAN}```", TranslationFault.CHATTER),
        ("deu", "I'm sorry, but I can't help with that request.", TranslationFault.CHATTER),
        ("rus", f"Вот перевод: {RUSSIAN}", TranslationFault.CHATTER),
        ("cmn", f"以下是翻译：{CHINESE}", TranslationFault.CHATTER),
        ("deu", GERMAN.replace("ü", "\ufffd"), TranslationFault.GARBLED),
        ("deu", GERMAN.replace("ü", chr(0xD83D)), TranslationFault.GARBLED),
        ("deu", GERMAN.replace("ü", "\x00"), TranslationFault.GARBLED),
        ("deu", GERMAN.replace("Stadtrat", "Stadtrat Quellman"), TranslationFault.RESERVED),
        ("deu", GERMAN.replace("Brücke", "Cinderfax-Brücke"), TranslationFault.RESERVED),
        ("deu", GERMAN, None),
        ("deu", f"First the verb.</think>\n\n {GERMAN}\n", None),
        ("deu", f"[THINK]First the verb.[/THINK]{GERMAN}", None),
        ("deu", f"<|channel|>analysis<|message|>The verb.<|end|><|channel|>final<|message|>{GERMAN}", None),
        ("deu", f"<reasoning>{GERMAN}</reasoning>", TranslationFault.EMPTY),
        ("rus", RUSSIAN, None),
        ("cmn", CHINESE, None),
        ("cmn-Hant", TRADITIONAL, None),
        ("jpn", JAPANESE, None),
        ("eng-GB", SOURCE, None),
        (
            "nld",
            "De gemeenteraad heeft de begroting goedgekeurd. "
            "Scholen krijgen meer geld, maar de brug moet wachten.",
            None,
        ),
        ("tha", "สภาเมืองอนุมัติงบประมาณแล้ว โรงเรียนจะได้รับเงินมากขึ้น แต่สะพานใหม่ต้องรอ", None),
        ("amh", "የከተማው ምክር ቤት በጀቱን አጽድቋል። ትምህርት ቤቶች ተጨማሪ ገንዘብ ያገኛሉ፣ አዲሱ ድልድይ ግን መጠበቅ አለበት።", None),
        (
            "kat",
            "ქალაქის საბჭომ ბიუჯეტი დაამტკიცა. სკოლები მეტ ფულს მიიღებენ, მაგრამ ახალ ხიდს მოცდა მოუწევს.",
            None,
        ),
        (
            "urd",
            "ٹاؤن کونسل نے اپنا بجٹ منظور کر لیا ہے۔ "
            "اسکولوں کو زیادہ رقم ملے گی، لیکن نئے پل کو انتظار کرنا ہوگا۔",
            None,
        ),
        (
            "tam",
            "நகர சபை தனது வரவு செலவுத் திட்டத்தை அங்கீகரித்துள்ளது. "
            "பள்ளிகளுக்கு அதிக பணம் கிடைக்கும், ஆனால் புதிய பாலம் காத்திருக்க வேண்டும்.",
            None,
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_reply_gets_its_verdict(language, text, fault):
    assert fault_of_reply(SOURCE, Reply("ok", text), target(language), DEMANDS) == fault


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Reply("cut_off", GERMAN), TranslationFault.CUT_OFF),
        (Reply("cut_off", "Der Rat " * 20), TranslationFault.LOOPING),
        (Reply("overflow"), TranslationFault.OVERFLOW),
        (Reply("refused", GERMAN), TranslationFault.REFUSED),
    ],
)
def test_an_unfinished_reply_never_passes(reply, fault):
    assert fault_of_reply(SOURCE, reply, target("deu"), DEMANDS) == fault


@pytest.mark.parametrize(
    ("language", "source", "text", "fault"),
    [
        ("deu", "Manchester United", "Manchester United", None),
        ("rus", "BBC", "BBC", None),
        ("rus", "Weather", "Weather", TranslationFault.SCRIPT),
        ("deu", "Council Approves Budget", "Council Approves Budget", TranslationFault.ENGLISH),
        ("rus", "Apple shows the iPhone XS Max.", "Apple показала iPhone XS Max.", None),
        ("deu", "On the translation: it is late.", "Zur Übersetzung: Sie kommt spät.", None),
        ("deu", '"We will win."', "„Wir werden gewinnen.“", None),
        ("deu", "Go, go, go, go, go, go, go!", "Los, los, los, los, los, los, los!", None),
    ],
)
def test_what_the_source_has_too_is_no_fault(language, source, text, fault):
    assert fault_in(source, text, target(language), DEMANDS) == fault


@pytest.mark.parametrize("language", LANGUAGES)
def test_human_translations_pass(ntrex, language):
    lines = aligned_lines(ntrex, language)
    passed = sum(fault_in(source, text, target(language)) is None for source, text in lines)
    assert passed >= 0.99 * len(lines) > 1900
