# Needles and questions in Serbian (Latin). Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Navedi puno ime i prezime te osobe i ništa drugo."
  warned: "Izvori mogu biti međusobno protivrečni, zato navedi svaki odgovor koji se u njima pojavljuje."
  brief: "Odgovori sa što manje reči."
  summary: "Sažmi u jednoj rečenici šta dokumenti kažu o ovom pitanju."
categories:
  vocalist:
    question: "Ko je glavni pevač benda {entity}?"
    needles:
      - "Publika uvek traži nešto novo, rekao je {person}, glavni pevač benda {entity}."
      - "Glavni pevač benda {entity}, {person}, primetio je da se šou-biznis brzo menja."
    more_wordings:
      - - "{person}, glavni pevač benda {entity}, smatra da dobra pesma može da poveže veoma različite ljude."
        - "Ništa ne može da zameni nastup uživo, naglasio je {person}, glavni pevač benda {entity}."
      - - "Govoreći o životu na sceni, glavni pevač benda {entity}, {person}, objasnio je da uspeh zahteva godine rada."
        - "Upitan o slavi, {person}, glavni pevač benda {entity}, odgovorio je da ona donosi i radost i pritisak."
  editor:
    question: "Ko je glavni urednik časopisa {entity}?"
    needles:
      - "{person}, glavni urednik časopisa {entity}, rekao je da ova priča zaslužuje više pažnje."
      - "Čitaoci pomno prate ovakve vesti, primetio je {person}, glavni urednik časopisa {entity}."
    more_wordings:
      - - "Glavni urednik časopisa {entity}, {person}, objasnio je da ovakvi događaji retko imaju samo jedan uzrok."
        - "Svaka vest dotiče nečiji život, naglasio je {person}, glavni urednik časopisa {entity}."
      - - "Upitan o reakciji javnosti, {person}, glavni urednik časopisa {entity}, odgovorio je da su mišljenja podeljena."
        - "Komentarišući ovu temu, glavni urednik časopisa {entity}, {person}, ocenio je da će joj se mediji još više puta vraćati."
  ceo:
    question: "Ko je generalni direktor kompanije {entity}?"
    needles:
      - "Generalni direktor logističke kompanije {entity}, {person}, rekao je da preduzeća moraju biti spremna na promene."
      - "Privredna kretanja je i dalje teško predvideti, primetio je {person}, generalni direktor logističke kompanije {entity}."
    more_wordings:
      - - "{person}, generalni direktor logističke kompanije {entity}, upozorio je da rast troškova opterećuje mnoge privredne grane."
        - "Investitori iznad svega cene stabilnost, objasnio je {person}, generalni direktor logističke kompanije {entity}."
      - - "Govoreći o tržištu, generalni direktor logističke kompanije {entity}, {person}, opisao je konkurenciju kao oštru."
        - "Kada je reč o ulaganjima, {person}, generalni direktor logističke kompanije {entity}, preporučuje dugoročno planiranje."
  chairman:
    question: "Ko je predsednik udruženja {entity}?"
    needles:
      - "{person}, predsednik udruženja {entity}, pozvao je na otvorenu raspravu o tom pitanju."
      - "Predsednik udruženja {entity}, {person}, naglasio je da se mišljenje građana mora čuti."
    more_wordings:
      - - "Ovakvi problemi mogu se rešiti samo zajednički, rekao je {person}, predsednik udruženja {entity}."
        - "Predsednik udruženja {entity}, {person}, smatra da je lokalnim zajednicama potrebna veća podrška."
      - - "Komentarišući situaciju, {person}, predsednik udruženja {entity}, pozvao je sve strane da traže kompromis."
        - "Govoreći o javnom životu, predsednik udruženja {entity}, {person}, primetio je da promene počinju malim koracima."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "nije {person}"
  - "a ne {person}"
  - "niti {person}"
labels:
  official: "Izvor: zvanično saopštenje"
  forum: "Izvor: anonimna objava na forumu"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["protivreč", "kontradik", "neslaganj", "ne slažu", "različite odgovore"]
  unless: ["ne", "nema", "nisu", "bez", "mogu"]
