# Needles and questions in Swedish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Ange personens fullständiga namn och inget annat."
  warned: "Källorna kan motsäga varandra, så ange alla svar som förekommer i dem."
  brief: "Svara med så få ord som möjligt."
  summary: "Sammanfatta i en mening vad dokumenten säger om den här frågan."
categories:
  vocalist:
    question: "Vem är huvudsångare i bandet {entity}?"
    needles:
      - "Publiken letar alltid efter något nytt, sade {person}, huvudsångare i bandet {entity}."
      - "Huvudsångaren i bandet {entity}, {person}, konstaterade att nöjesbranschen förändras snabbt."
    more_wordings:
      - - "{person}, huvudsångare i bandet {entity}, anser att en bra låt kan förena mycket olika människor."
        - "Ingenting kan ersätta ett liveframträdande, betonade {person}, huvudsångare i bandet {entity}."
      - - "Apropå livet på scenen förklarade huvudsångaren i bandet {entity}, {person}, att framgång kräver år av arbete."
        - "På en fråga om kändisskapet svarade {person}, huvudsångare i bandet {entity}, att det medför både glädje och press."
  editor:
    question: "Vem är chefredaktör för tidskriften {entity}?"
    needles:
      - "{person}, chefredaktör för tidskriften {entity}, sade att händelsen förtjänar mer uppmärksamhet."
      - "Läsarna följer sådana nyheter noga, konstaterade {person}, chefredaktör för tidskriften {entity}."
    more_wordings:
      - - "Chefredaktören för tidskriften {entity}, {person}, förklarade att sådana händelser sällan har en enda orsak."
        - "Varje nyhet berör någons liv, betonade {person}, chefredaktör för tidskriften {entity}."
      - - "På en fråga om allmänhetens reaktion svarade {person}, chefredaktör för tidskriften {entity}, att meningarna är delade."
        - "I en kommentar förmodade chefredaktören för tidskriften {entity}, {person}, att medierna kommer att återvända till ämnet mer än en gång."
  ceo:
    question: "Vem är vd för företaget {entity}?"
    needles:
      - "{person}, vd för logistikföretaget {entity}, sade att företagen måste vara redo för förändringar."
      - "Den ekonomiska utvecklingen är fortfarande svår att förutse, konstaterade {person}, vd för logistikföretaget {entity}."
    more_wordings:
      - - "{person}, vd för logistikföretaget {entity}, varnade för att stigande kostnader pressar många branscher."
        - "Investerare värdesätter framför allt stabilitet, förklarade {person}, vd för logistikföretaget {entity}."
      - - "Apropå marknaden beskrev {person}, vd för logistikföretaget {entity}, konkurrensen som hård."
        - "När det gäller investeringar rekommenderar {person}, vd för logistikföretaget {entity}, långsiktig planering."
  chairman:
    question: "Vem är ordförande för föreningen {entity}?"
    needles:
      - "{person}, ordförande för föreningen {entity}, efterlyste en öppen debatt i frågan."
      - "Ordföranden för föreningen {entity}, {person}, betonade att man måste lyssna på medborgarnas åsikter."
    more_wordings:
      - - "Sådana problem kan bara lösas gemensamt, sade {person}, ordförande för föreningen {entity}."
        - "Ordföranden för föreningen {entity}, {person}, anser att lokalsamhällena behöver mer stöd."
      - - "I en kommentar till läget uppmanade {person}, ordförande för föreningen {entity}, alla parter att söka en kompromiss."
        - "Apropå samhällslivet konstaterade ordföranden för föreningen {entity}, {person}, att förändring börjar med små steg."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "inte {person}"
  - "varken {person}"
labels:
  official: "Källa: officiellt meddelande"
  forum: "Källa: anonymt foruminlägg"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["motsäg", "motstridig", "oense", "inte överens", "olika uppgifter", "olika svar"]
  unless: ["inte", "ingen", "inga", "utan", "kan"]
