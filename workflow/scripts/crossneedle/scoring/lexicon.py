"""The small words of answers in each shipped language. Model-written, and not reviewed by native speakers.

Entries are separated by spaces. In an entry, `_` stands for a space, and `*` for any further letters.
"""

from collections.abc import Iterable
from typing import NamedTuple

import regex

# Scripts in which no space shows where a word ends. Korean joins its particles to a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}])"
_PREFIXES = {"Arabic": "[وف]?(?:[بلك]?(?:ال)?|لل)", "Hebrew": "ו?ש?[בלמ]?ה?"}


class SmallWords(NamedTuple):
    """The small words of one language, by the part that they play in an answer."""

    # These three may stand in an open answer, so nothing in them may tell one value from the other.
    # Articles, copulas, prepositions and words for "answer".
    plain: str
    # Words for "or" that CLDR's list patterns lack.
    alternatives: str
    # The rest of a statement that sources disagree, beside `disputes` of the language's file.
    statement: str
    # What an answer calls a source, and may number.
    sources: str
    # These can only take a choice away.
    # Other signs that an answer reports what someone says.
    reports: str
    negations: str
    contrasts: str
    dismissals: str
    # Words that a value may happen to share.
    everyday: str = ""
    yes: str = ""
    no: str = ""


LEXICON = {
    "eng": SmallWords(
        "the a an it it's is are was were has have had be there in on at of for by from to with within made "
        "answer answers value values result response either both about approximately",
        "and/or vs versus",
        "two each_other one_another do does this that here point give gives provide provides contain "
        "contains say says state states information provided given according depending depends differ "
        "differs different vary varies possible ambiguous",
        "source sources document documents doc docs text texts passage passages excerpt excerpts chunk "
        "snippet snippets reference references ref refs citation citations cite footnote",
        "page pages article articles version context evidence quote quotes says say said states claims "
        "mentions mention lists suggests",
        "not no never cannot neither nor none nothing unable unknown unclear unsure sorry *n't "
        "rather_than instead_of",
        "but however although though yet whereas other another instead rather",
        "reject* dismiss* forget anything_but unlike except dubious questionable stale "
        "outdated out_of_date obsolete older superseded wrong incorrect* inaccurate mistake* error* "
        "erroneous typo* false unreliable doubt* ignor* disregard* unlikely not_correct not_right not_true "
        "no_longer",
        "you may march will can might must right left back well light mean kind state fine like just even "
        "still mine present current long short open close lead mark bill check contact support order help "
        "please second first last next us it who so all any some more most free read reading nice best good "
        "less similar",
        "yes",
        "no none",
    ),
    "deu": SmallWords(
        "der die das dem den des ein eine es ist sind war waren wurde wurden hat hatte gibt beträgt im in "
        "am an aus von vom für mit bei jahr jahre antwort antworten lautet entweder beide etwa",
        "bzw beziehungsweise",
        "beiden zwei sich einander dazu hier angaben angabe informationen nennen machen geben enthalten "
        "stimmen weichen laut je nach unterscheiden unterschiedlich* verschieden*",
        "quelle* dokument dokumente* dok text texte texten textstelle* beleg belege",
        "seite* artikel* fassung version nennt sagt behauptet erwähnt angegeben",
        "nicht nichts kein* nie weder unbekannt unklar leider anstatt anstelle",
        "aber jedoch allerdings doch obwohl zwar ander* sondern",
        "veraltet* überholt* älter* falsch* fehler* irrtum* tippfehler unzuverlässig* zweifel* ignorier*",
        "weiß sein acht elf bitte gut recht klar leer frei weg wagen sucht essen halle hilfe morgen",
        "ja",
        "nein",
    ),
    "fra": SmallWords(
        "le la les l' un une il elle c' ce est sont était a été y en à au de d' du par réponse* environ soit",
        "ou_bien soit",
        "deux se s' sur point donnent indiquent des informations selon diffèrent différent*",
        "source sources document documents doc texte textes extrait* référence*",
        "page* article* version indique* dit mentionne* affirme*",
        "pas non aucun* jamais rien ni inconnu* désolé* au_lieu plutôt_que",
        "mais cependant toutefois pourtant bien_que autre* plutôt",
        "périmé* obsolète* dépassé* ancienne* faux fausse erron* erreur* incorrect* doute*",
        "or est été neuf pas son ton car vers bien avoir pouvoir mars",
        "oui",
        "non aucun aucune",
    ),
    "spa": SmallWords(
        "el la los las un una es son era fue tiene hay en a de del por respuesta* año aproximadamente",
        "u o_bien",
        "dos ambas ambos se entre sí dan indican información datos según depende difieren diferente* están",
        "fuente* documento* doc texto* pasaje* referencia*",
        "página* artículo* versión dice* indica menciona* afirma*",
        "no nunca ni nada ningun* ningún desconocid* lo_siento en_lugar_de en_vez_de",
        "pero aunque sin_embargo otr* sino",
        "desactualizad* obsolet* antigu* incorrect* erróne* error* errata fals* dud*",
        "este sobre bajo claro nada como para vino cerca solo once",
        "sí",
        "no ninguno ninguna",
    ),
    "por": SmallWords(
        "o a os as um uma é são era foi tem há em no na de do da por resposta* ano cerca",
        "",
        "duas dois ambas ambos se entre si dão indicam informaç* dados segundo conforme depende* diferem "
        "diferente*",
        "fonte* documento* doc texto* trecho* referência*",
        "página* artigo* versão diz* indica menciona* afirma*",
        "não nunca nem nada nenhum* desconhecid* desculp* em_vez_de",
        "mas porém embora contudo no_entanto outr*",
        "desatualizad* obsolet* antig* incorret* errad* erro erros fals* duvid*",
        "este sobre claro nada como para segundo",
        "sim",
        "não nenhum nenhuma",
    ),
    "ron": SmallWords(
        "este e sunt era a fost are în la de din pe un o anul răspuns* fie aproximativ",
        "ori fie",
        "cele două se între ele dau oferă informații conform funcție diferă diferit*",
        "surs* document documente* documentul* text textul* textele",
        "pagin* articol* versiune* spune* indică menționează",
        "nu niciun* nicio nimic necunoscut*",
        "dar însă totuși deși alt altă altul cealaltă",
        "învechit* depășit* vechi veche greșit* greșeal* eroare incorect* fals*",
        "mai nouă noua mare",
        "da",
        "nu",
    ),
    "rus": SmallWords(
        "в во из на с это был была было были составляет году года год г ответ* около либо",
        "либо",
        "два оба друг другу между собой дают указывают приводят данные сведения информаци* есть согласно по "
        "зависимости от разн* различа*",
        "источник* документ документ* текст* отрыв*",
        "страниц* стать* верси* указан* говорит* сказано упомина* утвержда*",
        "не нет ни никак* неизвестн* неясн* извините вместо",
        "но однако хотя друг*",
        "устарел* устарев* старая старой неверн* ошиб* опечат* неправильн* ложн* недостоверн* сомн*",
        "стать мочь знать есть три мой уже правда",
        "да",
        "нет",
    ),
    "ukr": SmallWords(
        "в у з із на це був була було є становить році року рік р відповід* близько",
        "чи",
        "два обидва одне одному між собою дають дані інформаці* згідно за залежно від різн*",
        "джерел* документ* текст* урив*",
        "сторінк* статт* версі* вказан* зазначен* каже згаду*",
        "не ні немає невідом* вибачте",
        "але проте однак хоча інш*",
        "застаріл* невірн* помилк* неправильн* хибн* сумнів*",
        "мати три",
        "так",
        "ні",
    ),
    "bul": SmallWords(
        "в във от на през е са беше има година г отговор* около",
        "",
        "двата си се помежду дават данни информация според зависимост различ*",
        "източни* документ* текст*",
        "страниц* стати* верси* посоч* казва спомена*",
        "не няма нито неизвест* съжалявам",
        "но обаче въпреки друг*",
        "остарял* остарел* греш* невярн* неправил* съмн*",
        "май син",
        "да",
        "не",
    ),
    "srp": SmallWords(
        "u iz od na je su bio bila ima godine odgovor* oko у из од на је су био била има године одговор* око",
        "ili или",
        "dva oba se međusobno daju podaci podatke prema razli* два оба се међусобно дају подаци податке "
        "према разли*",
        "izvor* dokument* tekst* извор* документ* текст*",
        "stranic* član* navodi kaže страниц* члан* наводи каже",
        "ne nije nema nisam nepoznat* не није нема нисам непознат*",
        "ali međutim iako drug* али међутим иако друг*",
        "zastarel* pogreš* grešk* netačn* застарел* погреш* грешк* нетачн*",
        "sto сто",
        "da да",
        "ne не",
    ),
    "pol": SmallWords(
        "w we z ze na od to jest są był była było ma wynosi roku r odpowied* około",
        "albo czy bądź",
        "dwa oba się sobą podają dane informacj* według zależności różn*",
        "źródł* źródeł dokument* tekst* fragment*",
        "stron* artykuł* wersj* podaje mówi wspomina twierdzi",
        "nie brak ani żad* nieznan* przepraszam niestety",
        "ale jednak choć chociaż inn*",
        "nieaktualn* przestarzał* starsz* błęd* błąd pomyłk* nieprawidłow* fałszyw* wątpi*",
        "może",
        "tak",
        "nie",
    ),
    "swe": SmallWords(
        "det den är var har i på av från en ett år svar svaret antingen cirka",
        "",
        "två båda de varandra sig åt ger anger uppgifter enligt beroende skiljer olika stämmer",
        "käll* dokument dokumentet dokumenten text texten texterna",
        "sida sidan artikel* version säger nämner uppger",
        "inte ingen inget inga aldrig okän* tyvärr",
        "men dock fast annan annat andra",
        "föråldra* inaktuell* äldre fel felaktig* falsk* tvivl*",
        "vet var får",
        "ja",
        "nej",
    ),
    "ell": SmallWords(
        "ο η το οι τα του της είναι ήταν έχει σε στο στη στην στις από απάντηση περίπου είτε",
        "είτε",
        "δύο μεταξύ τους δίνουν πληροφορίες σύμφωνα ανάλογα με την τις διαφέρουν διαφορετικ*",
        "πηγή πηγές πηγών έγγραφ* κείμεν*",
        "σελίδ* άρθρ* αναφέρ* λέει",
        "δεν όχι μην ούτε καμία κανένα άγνωστ* συγγνώμη",
        "αλλά όμως ωστόσο άλλ*",
        "παρωχημέν* ξεπερασμέν* παλαιότερ* λάθος λανθασμέν* εσφαλμέν* ψευδ*",
        "",
        "ναι",
        "όχι",
    ),
    "tur": SmallWords(
        "cevap yanıt yılında yılı tarihinde yaklaşık dır dir dur dür tır tir tur tür ya",
        "ya_da yahut",
        "iki her birbiri* arasında bu konuda bilgi* veriyor var göre farklı* değişiyor",
        "kayna* belge belgeler* belgede* belgeye metin* metne doküman*",
        "sayfa* makale* diyor belirt* geçiyor",
        "değil* yok yoktur hiçbir bilinm* *miyor *mıyor *muyor *miyorum *mıyorum *madım *medim üzgünüm "
        "maalesef",
        "ama ancak fakat rağmen diğer* başka",
        "eski* güncel_değil* yanlış* hata* geçersiz* şüphe*",
        "bin yüz kır al ara var on",
        "evet",
        "hayır",
    ),
    "ind": SmallWords(
        "adalah ialah yaitu pada di dari ada tahun jawaban* sekitar",
        "ataupun",
        "dua kedua saling tersebut ini memberikan informasi menurut tergantung berbeda yang",
        "sumber* dokumen* teks",
        "halaman artikel versi menyebut* mengatakan menyatakan",
        "tidak bukan tak belum maaf",
        "tetapi tapi namun meskipun lain*",
        "usang kedaluwarsa salah keliru kesalahan ragu*",
        "bisa tahu",
        "ya",
        "tidak",
    ),
    "vie": SmallWords(
        "là có vào năm ở bằng của câu_trả_lời đáp_án khoảng",
        "hay",
        "các hai cả những nhau với thông_tin đưa_ra theo tùy khác_nhau",
        "nguồn tài_liệu văn_bản",
        "trang bài nói ghi cho_biết",
        "không chưa chẳng xin_lỗi",
        "nhưng tuy_nhiên mặc_dù khác",
        "lỗi_thời cũ sai nhầm nghi_ngờ",
        "năm ba đồng",
        "có",
        "không",
    ),
    "swa": SmallWords(
        "ni ilikuwa ina kuna mwaka katika kwa ya wa la cha jibu takriban",
        "ama",
        "viwili mbili hivi hizi vinatoa zinatoa taarifa kulingana na tofauti vinatofautiana zinatofautiana",
        "chanzo vyanzo hati nyaraka waraka maandishi",
        "ukurasa makala *nasema *nataja",
        "si sio siyo hapana hakuna sijui siwezi haijulikani samahani",
        "lakini ingawa hata_hivyo *ngine",
        "*pitwa zamani kosa makosa uongo shaka",
        "",
        "ndiyo ndio",
        "hapana",
    ),
    "arb": SmallWords(
        "في من هو هي كان كانت عام سنة إجابة جواب إما حوالي",
        "أم",
        "هناك بين مع بعضها البعض فيما بينها معلومات حسب وفقا مختلف* يختلف تختلف متناقض* متعارض* متضارب*",
        "مصدر* مصادر وثيق* وثائق مستند* نص نصوص",
        "صفحة مقال* يقول تقول يذكر تذكر",
        "لا ليس* لم لن غير آسف عذرا",
        "لكن* رغم آخر أخرى بل",
        "قديم* خطأ خاطئ* أشك",
        "ذهب علم",
        "نعم",
        "لا",
    ),
    "heb": SmallWords(
        "ב הוא היא היה הייתה יש שנת של תשובה כ",
        "",
        "שני בין זה את לזה מידע לפי תלוי שונים שונות",
        "מקור* מסמך מסמכ* טקסט*",
        "דף עמוד מאמר* אומר* מציין",
        "לא אין אינ* מצטער*",
        "אבל אך אולם למרות אחר אחרת",
        "מיושן מיושנ* ישן שגוי* טעות ספק",
        "שני אב",
        "כן",
        "לא",
    ),
    "hin": SmallWords(
        "है हैं था थी थे में को का की के से उत्तर जवाब लगभग तो सन वर्ष",
        "अथवा",
        "दो दोनों आपस एक_दूसरे जानकारी देते अनुसार अलग भिन्न खाते",
        "स्रोत* दस्तावेज* पाठ",
        "पृष्ठ पेज लेख कहता बताता बताया",
        "नहीं न अज्ञात क्षमा",
        "लेकिन परंतु किंतु हालांकि दूसर* अन्य",
        "पुरान* गलत* त्रुटि संदेह",
        "उत्तर दो पता सोना",
        "हाँ हां",
        "नहीं",
    ),
    "ben": SmallWords(
        "হল হলো ছিল আছে সালে সাল উত্তর প্রায় হয়",
        "অথবা কিংবা",
        "দুটি দুই মধ্যে তথ্য রয়েছে অনুযায়ী ভিন্ন",
        "সূত্র* উৎস* নথি*",
        "পৃষ্ঠা* নিবন্ধ* বলে বলা",
        "না নয় নেই নি অজানা দুঃখিত",
        "কিন্তু তবে যদিও অন্য*",
        "পুরনো পুরোনো ভুল সন্দেহ*",
        "উত্তর নয়",
        "হ্যাঁ",
        "না",
    ),
    "cmn": SmallWords(
        "是 为 為 有 在 于 於 的 了 个 個 年 答案 回答 约 約 大约 共",
        "或者 或是 还是 還是",
        "两 兩 份 篇 各 这 之间 相互 互相 存在 给出 提供 信息 说法 說法 根据 取决于 不同 衝突",
        "来源 來源 文档 文檔 文件 文本 资料 資料 段落 材料 参考",
        "页面 网页 文章 版本 提到 写的是 声称 据说",
        "不是 不对 不知 不确定 不清楚 不正确 不可 不能 没有 沒有 无法 無法 并非 未能 未提 未找到 未知 抱歉",
        "但 不过 不過 然而 虽然 雖然 另一 其他",
        "过时 過時 旧 舊 错误 錯誤 错的 有误 笔误 不正确 不可靠 不准确 怀疑",
        "白 金 行 可 会 对",
        "是",
        "否 不是",
    ),
    "jpn": SmallWords(
        "は が の に で を です でした である だ ます ました されました しました 年 答え 回答 約 どちらか "
        "いずれか",
        "か または 又は もしくは あるいは",
        "二つ 両方 間 互い 情報 記述 によって によると により 異な ります り なり あります しています して "
        "おり っています い",
        "出典 文書 資料 情報源 ソース ドキュメント 参考",
        "ページ 記事 記載 書かれ",
        "ではな ではあり じゃな ありません わかりません 分かりません 見つかりません いません できません "
        "不明 申し訳",
        "しかし ただし ですが ますが けど 別の 他の 一方",
        "古い 誤り 誤記 間違 不正確 疑わし",
        "金 日 本",
        "はい",
        "いいえ",
    ),
    "kor": SmallWords(
        "은 는 이 가 의 에 을 를 입니다 이다 였습니다 었습니다 합니다 했습니다 되었습니다 년 답 정답 답변 "
        "약 중_하나",
        "혹은 이나",
        "두 들 간 서로 정보 내용 마다 따라 따르면 다릅니다 다름 됩니다 립니다 습니다 있습니다",
        "출처 문서 자료",
        "페이지 기사 언급 나와",
        "아니 아닙 않 없 모르 모릅 못 죄송",
        "하지만 그러나 지만 다른",
        "오래된 잘못 오류 틀린 틀렸 오타 의심",
        "배 말 금 은",
        "네 예",
        "아니요 아니오",
    ),
    "tha": SmallWords(
        "คือ เป็น มี ใน เมื่อ ปี คำตอบ ประมาณ ครับ ค่ะ",
        "หรือว่า",
        "ทั้งสอง สอง กัน ให้ ข้อมูล ระบุ ตาม ขึ้นอยู่กับ แตกต่าง ต่าง",
        "แหล่งข้อมูล แหล่งที่มา แหล่ง เอกสาร",
        "หน้าเว็บ บทความ กล่าว อ้าง",
        "ไม่ ขออภัย",
        "แต่ อย่างไรก็ตาม อีก อื่น",
        "ล้าสมัย เก่า ผิด ไม่ถูกต้อง สงสัย",
        "",
        "ใช่",
        "ไม่ใช่ ไม่",
    ),
}


def entries(field: str, languages: Iterable[str]) -> set[str]:
    """Return the entries of one field of `SmallWords` in those of the languages that have any."""
    lists = (getattr(LEXICON[tag[:3]], field) for tag in languages if tag[:3] in LEXICON)
    return {entry.replace("_", " ") for words in lists for entry in words.split()}


def any_word(words: Iterable[str]) -> str:
    """Return a pattern for any of the entries as a whole word, the longest first."""
    by_script: dict[str, list[str]] = {}
    for word in sorted(set(words), key=lambda one: (-len(one), one)):
        pattern = f"{_LETTER}*".join(map(regex.escape, word.split("*")))
        script = next((one for one in _PREFIXES if regex.search(rf"\p{{{one}}}", word)), "")
        by_script.setdefault("unspaced" if regex.search(f"[{UNSPACED}]", word) else script, []).append(
            pattern
        )
    patterns = [
        "|".join(own)
        if script == "unspaced"
        else rf"(?<!{_LETTER}){_PREFIXES.get(script, '')}(?:{'|'.join(own)})(?:(?<=')|(?!{_LETTER}))"
        for script, own in by_script.items()
    ]
    return f"(?:{'|'.join(patterns) or '(?!)'})"
