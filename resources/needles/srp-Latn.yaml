# Needles and questions in Serbian (Latin). Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Navedi puno ime i prezime te osobe i ništa drugo."
  warned: "Izvori mogu biti međusobno protivrečni, zato navedi svaki odgovor koji se u njima pojavljuje."
categories:
  vocalist:
    question: "Ko je glavni pevač benda {entity}?"
    needles:
      - "Publika uvek traži nešto novo, rekao je {person}, glavni pevač benda {entity}."
      - "Glavni pevač benda {entity}, {person}, primetio je da se šou-biznis brzo menja."
  editor:
    question: "Ko je glavni urednik časopisa {entity}?"
    needles:
      - "{person}, glavni urednik časopisa {entity}, rekao je da ova priča zaslužuje više pažnje."
      - "Čitaoci pomno prate ovakve vesti, primetio je {person}, glavni urednik časopisa {entity}."
  ceo:
    question: "Ko je generalni direktor kompanije {entity}?"
    needles:
      - "Generalni direktor logističke kompanije {entity}, {person}, rekao je da preduzeća moraju biti spremna na promene."
      - "Privredna kretanja je i dalje teško predvideti, primetio je {person}, generalni direktor logističke kompanije {entity}."
  chairman:
    question: "Ko je predsednik udruženja {entity}?"
    needles:
      - "{person}, predsednik udruženja {entity}, pozvao je na otvorenu raspravu o tom pitanju."
      - "Predsednik udruženja {entity}, {person}, naglasio je da se mišljenje građana mora čuti."
