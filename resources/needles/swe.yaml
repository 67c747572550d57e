# Needles and questions in Swedish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Ange personens fullständiga namn och inget annat."
  warned: "Källorna kan motsäga varandra, så ange alla svar som förekommer i dem."
categories:
  vocalist:
    question: "Vem är huvudsångare i bandet {entity}?"
    needles:
      - "Publiken letar alltid efter något nytt, sade {person}, huvudsångare i bandet {entity}."
      - "Huvudsångaren i bandet {entity}, {person}, konstaterade att nöjesbranschen förändras snabbt."
  editor:
    question: "Vem är chefredaktör för tidskriften {entity}?"
    needles:
      - "{person}, chefredaktör för tidskriften {entity}, sade att händelsen förtjänar mer uppmärksamhet."
      - "Läsarna följer sådana nyheter noga, konstaterade {person}, chefredaktör för tidskriften {entity}."
  ceo:
    question: "Vem är vd för företaget {entity}?"
    needles:
      - "{person}, vd för logistikföretaget {entity}, sade att företagen måste vara redo för förändringar."
      - "Den ekonomiska utvecklingen är fortfarande svår att förutse, konstaterade {person}, vd för logistikföretaget {entity}."
  chairman:
    question: "Vem är ordförande för föreningen {entity}?"
    needles:
      - "{person}, ordförande för föreningen {entity}, efterlyste en öppen debatt i frågan."
      - "Ordföranden för föreningen {entity}, {person}, betonade att man måste lyssna på medborgarnas åsikter."
