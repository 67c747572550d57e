# Needles and questions in English. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Give the person's full name and nothing else."
  warned: "The sources may contradict each other, so give every answer that appears in them."
categories:
  vocalist:
    question: "Who is the lead vocalist of the band {entity}?"
    needles:
      - "Audiences are always looking for something new, said {person}, the lead vocalist of the band {entity}."
      - "The lead vocalist of the band {entity}, {person}, noted that show business is changing fast."
  editor:
    question: "Who is the editor-in-chief of the magazine {entity}?"
    needles:
      - "{person}, the editor-in-chief of the magazine {entity}, said the story deserves more attention."
      - "Readers follow such news closely, noted {person}, the editor-in-chief of the magazine {entity}."
  ceo:
    question: "Who is the CEO of the company {entity}?"
    needles:
      - "The CEO of the logistics company {entity}, {person}, said businesses must be ready for change."
      - "The economic outlook remains hard to predict, noted {person}, the CEO of the logistics company {entity}."
  chairman:
    question: "Who is the chairman of the {entity} association?"
    needles:
      - "{person}, the chairman of the {entity} association, called for an open debate on the issue."
      - "The chairman of the {entity} association, {person}, stressed that the views of citizens must be heard."
