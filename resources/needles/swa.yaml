# Needles and questions in Swahili. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Taja jina kamili la mtu huyo tu, bila kuongeza chochote."
  warned: "Vyanzo vinaweza kupingana, kwa hivyo taja kila jibu linalopatikana ndani yake."
categories:
  vocalist:
    question: "Mwimbaji mkuu wa bendi ya {entity} ni nani?"
    needles:
      - "Mashabiki daima hutafuta kitu kipya, alisema {person}, mwimbaji mkuu wa bendi ya {entity}."
      - "Mwimbaji mkuu wa bendi ya {entity}, {person}, alieleza kuwa tasnia ya burudani inabadilika kwa kasi."
  editor:
    question: "Mhariri mkuu wa jarida la {entity} ni nani?"
    needles:
      - "{person}, mhariri mkuu wa jarida la {entity}, alisema habari hiyo inastahili kuangaziwa zaidi."
      - "Wasomaji hufuatilia kwa karibu habari za aina hii, alieleza {person}, mhariri mkuu wa jarida la {entity}."
  ceo:
    question: "Afisa mkuu mtendaji wa kampuni ya {entity} ni nani?"
    needles:
      - "Afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}, {person}, alisema biashara lazima ziwe tayari kwa mabadiliko."
      - "Bado ni vigumu kutabiri mwelekeo wa uchumi, alieleza {person}, afisa mkuu mtendaji wa kampuni ya usafirishaji ya {entity}."
  chairman:
    question: "Mwenyekiti wa jumuiya ya {entity} ni nani?"
    needles:
      - "{person}, mwenyekiti wa jumuiya ya {entity}, alitoa wito wa mjadala wa wazi kuhusu suala hilo."
      - "Mwenyekiti wa jumuiya ya {entity}, {person}, alisisitiza kuwa maoni ya wananchi lazima yasikilizwe."
