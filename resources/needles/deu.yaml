# Needles and questions in German. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Nenne den vollständigen Namen der Person und sonst nichts."
  warned: "Die Quellen können einander widersprechen, nenne daher jede Antwort, die darin vorkommt."
  brief: "Antworte mit so wenigen Worten wie möglich."
  summary: "Fasse in einem Satz zusammen, was die Dokumente zu dieser Frage sagen."
categories:
  vocalist:
    question: "Wer ist der Leadsänger der Band {entity}?"
    needles:
      - "Das Publikum sei immer auf der Suche nach Neuem, sagte {person}, der Leadsänger der Band {entity}."
      - "Der Leadsänger der Band {entity}, {person}, wies darauf hin, dass sich das Showgeschäft rasch verändere."
    more_wordings:
      - - "{person}, der Leadsänger der Band {entity}, ist der Ansicht, dass ein gutes Lied ganz unterschiedliche Menschen zusammenbringen kann."
        - "Nichts könne einen Live-Auftritt ersetzen, betonte {person}, der Leadsänger der Band {entity}."
      - - "Mit Blick auf das Leben auf der Bühne erklärte der Leadsänger der Band {entity}, {person}, Erfolg erfordere jahrelange Arbeit."
        - "Auf den Ruhm angesprochen, antwortete {person}, der Leadsänger der Band {entity}, dieser bringe sowohl Freude als auch Druck mit sich."
  editor:
    question: "Wer ist der Chefredakteur des Magazins {entity}?"
    needles:
      - "{person}, der Chefredakteur des Magazins {entity}, sagte, das Thema verdiene mehr Aufmerksamkeit."
      - "Die Leser verfolgten solche Nachrichten aufmerksam, erklärte {person}, der Chefredakteur des Magazins {entity}."
    more_wordings:
      - - "Der Chefredakteur des Magazins {entity}, {person}, erklärte, solche Ereignisse hätten selten nur eine Ursache."
        - "Jede Nachricht berühre das Leben eines Menschen, betonte {person}, der Chefredakteur des Magazins {entity}."
      - - "Auf die Reaktion der Öffentlichkeit angesprochen, antwortete {person}, der Chefredakteur des Magazins {entity}, die Meinungen seien geteilt."
        - "Zu dem Thema äußerte der Chefredakteur des Magazins {entity}, {person}, die Vermutung, die Medien würden es noch mehrfach aufgreifen."
  ceo:
    question: "Wer ist der Vorstandschef des Unternehmens {entity}?"
    needles:
      - "Der Vorstandschef des Logistikunternehmens {entity}, {person}, sagte, die Firmen müssten auf Veränderungen vorbereitet sein."
      - "Die wirtschaftliche Entwicklung sei weiterhin schwer vorherzusagen, erklärte {person}, der Vorstandschef des Logistikunternehmens {entity}."
    more_wordings:
      - - "{person}, der Vorstandschef des Logistikunternehmens {entity}, warnte, steigende Kosten setzten viele Branchen unter Druck."
        - "Investoren schätzten vor allem Stabilität, erläuterte {person}, der Vorstandschef des Logistikunternehmens {entity}."
      - - "Mit Blick auf den Markt bezeichnete der Vorstandschef des Logistikunternehmens {entity}, {person}, den Wettbewerb als hart."
        - "Bei Investitionen empfiehlt {person}, der Vorstandschef des Logistikunternehmens {entity}, langfristig zu planen."
  chairman:
    question: "Wer ist der Vorsitzende des Vereins {entity}?"
    needles:
      - "{person}, der Vorsitzende des Vereins {entity}, forderte eine offene Debatte über das Thema."
      - "Der Vorsitzende des Vereins {entity}, {person}, betonte, die Meinung der Bürger müsse gehört werden."
    more_wordings:
      - - "Solche Probleme ließen sich nur gemeinsam lösen, sagte {person}, der Vorsitzende des Vereins {entity}."
        - "Der Vorsitzende des Vereins {entity}, {person}, ist der Ansicht, dass die Gemeinschaften vor Ort mehr Unterstützung brauchen."
      - - "Angesichts der Lage rief {person}, der Vorsitzende des Vereins {entity}, alle Seiten dazu auf, einen Kompromiss zu suchen."
        - "Mit Blick auf das öffentliche Leben merkte der Vorsitzende des Vereins {entity}, {person}, an, Veränderung beginne mit kleinen Schritten."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "nicht {person}"
  - "nicht Herr {person}"
  - "nicht um {person}"
  - "keinesfalls {person}"
  - "weder {person}"
labels:
  official: "Quelle: offizielle Mitteilung"
  forum: "Quelle: anonymer Forenbeitrag"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["widerspr", "widersprüch", "uneinig", "uneinheitlich", "diskrepanz", "unstimmig", "inkonsisten", "nicht überein", "unterschiedliche angaben", "unterschiedliche antworten", "verschiedene angaben", "abweichende angaben", "voneinander ab"]
  unless: ["nicht", "kein", "keine", "keinen", "keinerlei", "ohne", "weder", "können", "könnten"]
