# Needles and questions in German. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Nenne den vollständigen Namen der Person und sonst nichts."
  warned: "Die Quellen können einander widersprechen, nenne daher jede Antwort, die darin vorkommt."
categories:
  vocalist:
    question: "Wer ist der Leadsänger der Band {entity}?"
    needles:
      - "Das Publikum sei immer auf der Suche nach Neuem, sagte {person}, der Leadsänger der Band {entity}."
      - "Der Leadsänger der Band {entity}, {person}, wies darauf hin, dass sich das Showgeschäft rasch verändere."
  editor:
    question: "Wer ist der Chefredakteur des Magazins {entity}?"
    needles:
      - "{person}, der Chefredakteur des Magazins {entity}, sagte, das Thema verdiene mehr Aufmerksamkeit."
      - "Die Leser verfolgten solche Nachrichten aufmerksam, erklärte {person}, der Chefredakteur des Magazins {entity}."
  ceo:
    question: "Wer ist der Vorstandschef des Unternehmens {entity}?"
    needles:
      - "Der Vorstandschef des Logistikunternehmens {entity}, {person}, sagte, die Firmen müssten auf Veränderungen vorbereitet sein."
      - "Die wirtschaftliche Entwicklung sei weiterhin schwer vorherzusagen, erklärte {person}, der Vorstandschef des Logistikunternehmens {entity}."
  chairman:
    question: "Wer ist der Vorsitzende des Vereins {entity}?"
    needles:
      - "{person}, der Vorsitzende des Vereins {entity}, forderte eine offene Debatte über das Thema."
      - "Der Vorsitzende des Vereins {entity}, {person}, betonte, die Meinung der Bürger müsse gehört werden."
