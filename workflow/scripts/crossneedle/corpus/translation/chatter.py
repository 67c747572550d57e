"""What a chat model says around a translation, or in its place."""

import regex

# Stems of the word for a translation. A model that comments does so in English or in the target language.
_TRANSLATION = (
    "translat|tradu[cçzktsi]|traducc|übersetz|vertal|översätt|oversæt|oversett|käännö|tõlge|tulkojum|vertimas"
    "|tłumacz|překlad|preklad|prevod|prijevod|fordítás|përkthim|çeviri|tercüme|tərcümə|tarjima|terjemah"
    "|pagsasalin|tafsiri|bản dịch|перевод|переклад|превод|пераклад|аударма|μετάφρασ"
    "|თარგმან|թարգման|ترجم|תרגום"
    "|अनुवाद|भाषांतर|অনুবাদ|ਅਨੁਵਾਦ|અનુવાદ|மொழிபெயர்|అనువాద|ಅನುವಾದ|വിവർത്തന|คำแปล|ትርጉም|翻译|翻譯|译文|譯文|翻訳|訳文|번역"
)
_ABOUT_TRANSLATING = regex.compile(_TRANSLATION, regex.I)
_REMARK = regex.compile(
    rf"^[^:：]{{0,100}}(?:{_TRANSLATION})[^:：]{{0,60}}[:：]|[(\[（][^)\]）]*(?:{_TRANSLATION})", regex.I
)
_ENGLISH_REMARK = regex.compile(
    r"^\W*(?:sure|certainly|of course|okay|absolutely)[,!.]|^\W*here(?: is|['’]s| you go)\b|\bnote:"
    r"|\b(?:let me know|hope (?:this|that) helps|feel free to|as an ai|i['’]m sorry|i am sorry"
    r"|i can(?:not|['’]t)|translat(?:ion|ed|es?))\b",
    regex.I,
)
_MARKUP = regex.compile(r"```|\*\*|^#+ |</?[a-z_|]+>")
_QUOTE = regex.compile(r"\p{Quotation_Mark}")
_QUOTED = regex.compile(r"\p{Quotation_Mark}\P{Quotation_Mark}+\p{Quotation_Mark}")


def has_chatter(source: str, text: str, language_name: str) -> bool:
    """Whatever the source has too is no chatter."""
    if "\n" in text:
        return True
    label = regex.compile(
        rf"^\W*(?:in )?(?:English|{regex.escape(language_name.partition(' (')[0])})[^:：]{{0,20}}[:：]",
        regex.I,
    )
    if any(pattern.search(text) and not pattern.search(source) for pattern in (_MARKUP, label)):
        return True
    if any(remark.casefold() not in source.casefold() for remark in _ENGLISH_REMARK.findall(text)):
        return True
    if _REMARK.search(text) and not _ABOUT_TRANSLATING.search(source):
        return True
    return bool(_QUOTED.fullmatch(text)) and not _QUOTE.search(source)
