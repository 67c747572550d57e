# Needles and questions in French. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Donne le nom complet de la personne et rien d'autre."
  warned: "Les sources peuvent se contredire, donne donc toutes les réponses qui y figurent."
categories:
  vocalist:
    question: "Qui est le chanteur principal du groupe {entity} ?"
    needles:
      - "Le public est toujours en quête de nouveauté, a déclaré {person}, le chanteur principal du groupe {entity}."
      - "Le chanteur principal du groupe {entity}, {person}, a relevé que le monde du spectacle évoluait rapidement."
  editor:
    question: "Qui est le rédacteur en chef du magazine {entity} ?"
    needles:
      - "{person}, le rédacteur en chef du magazine {entity}, a déclaré que le sujet méritait davantage d'attention."
      - "Les lecteurs suivent de près ce genre d'actualité, a relevé {person}, le rédacteur en chef du magazine {entity}."
  ceo:
    question: "Qui est le PDG de la société {entity} ?"
    needles:
      - "Le PDG de la société de logistique {entity}, {person}, a déclaré que les entreprises devaient être prêtes au changement."
      - "La conjoncture économique reste difficile à prévoir, a relevé {person}, le PDG de la société de logistique {entity}."
  chairman:
    question: "Qui est le président de l'association {entity} ?"
    needles:
      - "{person}, le président de l'association {entity}, a appelé à un débat ouvert sur la question."
      - "Le président de l'association {entity}, {person}, a souligné que l'avis des citoyens devait être entendu."
