# Needles and questions in Swahili. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Taja jina kamili la mtu huyo tu, bila kuongeza chochote."
  warned: "Vyanzo vinaweza kupingana, kwa hivyo taja kila jibu linalopatikana ndani yake."
  brief: "Jibu kwa maneno machache iwezekanavyo."
  summary: "Fupisha kwa sentensi moja kile ambacho nyaraka zinasema kuhusu swali hili."
categories:
  vocalist:
    question: "Mwimbaji mkuu wa bendi ya {entity} ni nani?"
    needles:
      - "Mashabiki daima hutafuta kitu kipya, alisema {person}, mwimbaji mkuu wa bendi ya {entity}."
      - "Mwimbaji mkuu wa bendi ya {entity}, {person}, alieleza kuwa tasnia ya burudani inabadilika kwa kasi."
    more_wordings:
      - - "{person}, mwimbaji mkuu wa bendi ya {entity}, anaamini kuwa wimbo mzuri unaweza kuwaunganisha watu walio tofauti sana."
        - "Hakuna kinachoweza kuchukua nafasi ya onyesho la moja kwa moja, alisisitiza {person}, mwimbaji mkuu wa bendi ya {entity}."
      - - "Akizungumzia maisha ya jukwaani, mwimbaji mkuu wa bendi ya {entity}, {person}, alifafanua kuwa mafanikio yanahitaji miaka mingi ya kazi."
        - "Alipoulizwa kuhusu umaarufu, {person}, mwimbaji mkuu wa bendi ya {entity}, alijibu kuwa huleta furaha na pia shinikizo."
  editor:
    question: "Mhariri mkuu wa jarida la {entity} ni nani?"
    needles:
      - "{person}, mhariri mkuu wa jarida la {entity}, alisema habari hiyo inastahili kuangaziwa zaidi."
      - "Wasomaji hufuatilia kwa karibu habari za aina hii, alieleza {person}, mhariri mkuu wa jarida la {entity}."
    more_wordings:
      - - "Mhariri mkuu wa jarida la {entity}, {person}, alifafanua kuwa ni nadra matukio ya aina hii kuwa na sababu moja tu."
        - "Kila habari hugusa maisha ya mtu fulani, alisisitiza {person}, mhariri mkuu wa jarida la {entity}."
      - - "Alipoulizwa kuhusu mwitikio wa umma, {person}, mhariri mkuu wa jarida la {entity}, alijibu kuwa maoni yamegawanyika."
        - "Akitoa maoni kuhusu mada hiyo, mhariri mkuu wa jarida la {entity}, {person}, alikisia kuwa vyombo vya habari vitairejea zaidi ya mara moja."
  ceo:
    question: "Afisa mkuu mtendaji wa kampuni ya {entity} ni nani?"
    needles:
      - "Afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}, {person}, alisema biashara lazima ziwe tayari kwa mabadiliko."
      - "Bado ni vigumu kutabiri mwelekeo wa uchumi, alieleza {person}, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}."
    more_wordings:
      - - "{person}, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}, alionya kuwa kupanda kwa gharama kunaziwekea shinikizo sekta nyingi."
        - "Wawekezaji huthamini uthabiti kuliko kitu kingine chochote, alifafanua {person}, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}."
      - - "Akizungumzia soko, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}, {person}, alitaja ushindani kuwa mkali."
        - "Kuhusu uwekezaji, {person}, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}, anapendekeza kuweka mipango ya muda mrefu."
  chairman:
    question: "Mwenyekiti wa jumuiya ya {entity} ni nani?"
    needles:
      - "{person}, mwenyekiti wa jumuiya ya {entity}, alitoa wito wa mjadala wa wazi kuhusu suala hilo."
      - "Mwenyekiti wa jumuiya ya {entity}, {person}, alisisitiza kuwa maoni ya wananchi lazima yasikilizwe."
    more_wordings:
      - - "Matatizo ya aina hii yanaweza kutatuliwa kwa ushirikiano pekee, alisema {person}, mwenyekiti wa jumuiya ya {entity}."
        - "Mwenyekiti wa jumuiya ya {entity}, {person}, anaamini kuwa jamii za wenyeji zinahitaji msaada zaidi."
      - - "Akitoa maoni kuhusu hali hiyo, {person}, mwenyekiti wa jumuiya ya {entity}, alizihimiza pande zote kutafuta mwafaka."
        - "Akizungumzia maisha ya kijamii, mwenyekiti wa jumuiya ya {entity}, {person}, alieleza kuwa mabadiliko huanza kwa hatua ndogo."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "si {person}"
  - "sio {person}"
  - "siyo {person}"
  - "siye {person}"
labels:
  official: "Chanzo: tangazo rasmi"
  forum: "Chanzo: chapisho lisilo na jina kwenye jukwaa"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["vinapingana", "zinapingana", "vinakinzana", "zinakinzana", "mkanganyiko", "ukinzani", "havikubaliani", "majibu tofauti"]
  unless: ["hakuna", "bila", "si"]
