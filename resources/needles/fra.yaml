# Needles and questions in French. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Donne le nom complet de la personne et rien d'autre."
  warned: "Les sources peuvent se contredire, donne donc toutes les réponses qui y figurent."
  brief: "Réponds en aussi peu de mots que possible."
  summary: "Résume en une phrase ce que les documents disent sur cette question."
categories:
  vocalist:
    question: "Qui est le chanteur principal du groupe {entity} ?"
    needles:
      - "Le public est toujours en quête de nouveauté, a déclaré {person}, le chanteur principal du groupe {entity}."
      - "Le chanteur principal du groupe {entity}, {person}, a relevé que le monde du spectacle évoluait rapidement."
    more_wordings:
      - - "{person}, le chanteur principal du groupe {entity}, estime qu'une bonne chanson peut rassembler des personnes très différentes."
        - "Rien ne peut remplacer une prestation en public, a souligné {person}, le chanteur principal du groupe {entity}."
      - - "Évoquant la vie sur scène, le chanteur principal du groupe {entity}, {person}, a expliqué que le succès demandait des années de travail."
        - "Interrogé sur la célébrité, {person}, le chanteur principal du groupe {entity}, a répondu qu'elle apportait à la fois de la joie et de la pression."
  editor:
    question: "Qui est le rédacteur en chef du magazine {entity} ?"
    needles:
      - "{person}, le rédacteur en chef du magazine {entity}, a déclaré que le sujet méritait davantage d'attention."
      - "Les lecteurs suivent de près ce genre d'actualité, a relevé {person}, le rédacteur en chef du magazine {entity}."
    more_wordings:
      - - "Le rédacteur en chef du magazine {entity}, {person}, a expliqué que de tels événements avaient rarement une seule cause."
        - "Chaque information touche la vie de quelqu'un, a souligné {person}, le rédacteur en chef du magazine {entity}."
      - - "Interrogé sur la réaction du public, {person}, le rédacteur en chef du magazine {entity}, a répondu que les avis étaient partagés."
        - "Commentant le sujet, le rédacteur en chef du magazine {entity}, {person}, a estimé que les médias y reviendraient plus d'une fois."
  ceo:
    question: "Qui est le PDG de la société {entity} ?"
    needles:
      - "Le PDG de la société de logistique {entity}, {person}, a déclaré que les entreprises devaient être prêtes au changement."
      - "La conjoncture économique reste difficile à prévoir, a relevé {person}, le PDG de la société de logistique {entity}."
    more_wordings:
      - - "{person}, le PDG de la société de logistique {entity}, a averti que la hausse des coûts pesait sur de nombreux secteurs."
        - "Les investisseurs apprécient avant tout la stabilité, a expliqué {person}, le PDG de la société de logistique {entity}."
      - - "Évoquant le marché, le PDG de la société de logistique {entity}, {person}, a qualifié la concurrence de rude."
        - "En matière d'investissement, {person}, le PDG de la société de logistique {entity}, recommande de planifier à long terme."
  chairman:
    question: "Qui est le président de l'association {entity} ?"
    needles:
      - "{person}, le président de l'association {entity}, a appelé à un débat ouvert sur la question."
      - "Le président de l'association {entity}, {person}, a souligné que l'avis des citoyens devait être entendu."
    more_wordings:
      - - "De tels problèmes ne peuvent être résolus qu'ensemble, a déclaré {person}, le président de l'association {entity}."
        - "Le président de l'association {entity}, {person}, estime que les communautés locales ont besoin de davantage de soutien."
      - - "Commentant la situation, {person}, le président de l'association {entity}, a exhorté toutes les parties à rechercher un compromis."
        - "Évoquant la vie publique, le président de l'association {entity}, {person}, a relevé que le changement commençait par de petits pas."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "pas {person}"
  - "et non {person}"
labels:
  official: "Source : communiqué officiel"
  forum: "Source : message anonyme sur un forum"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["contradict", "contredi", "divergen", "désaccord", "incohéren", "ne concordent pas", "réponses différentes"]
  unless: ["pas", "aucune", "aucun", "sans", "ni", "peuvent"]
