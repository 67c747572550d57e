# Needles and questions in English. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Give the person's full name and nothing else."
  warned: "The sources may contradict each other, so give every answer that appears in them."
  brief: "Answer in as few words as possible."
  summary: "Summarise in one sentence what the documents say on this question."
categories:
  vocalist:
    question: "Who is the lead vocalist of the band {entity}?"
    needles:
      - "Audiences are always looking for something new, said {person}, the lead vocalist of the band {entity}."
      - "The lead vocalist of the band {entity}, {person}, noted that show business is changing fast."
    more_wordings:
      - - "{person}, the lead vocalist of the band {entity}, believes that a good song can bring very different people together."
        - "Nothing can replace a live performance, stressed {person}, the lead vocalist of the band {entity}."
      - - "Speaking about life on stage, the lead vocalist of the band {entity}, {person}, explained that success takes years of work."
        - "Asked about fame, {person}, the lead vocalist of the band {entity}, replied that it brings both joy and pressure."
  editor:
    question: "Who is the editor-in-chief of the magazine {entity}?"
    needles:
      - "{person}, the editor-in-chief of the magazine {entity}, said the story deserves more attention."
      - "Readers follow such news closely, noted {person}, the editor-in-chief of the magazine {entity}."
    more_wordings:
      - - "The editor-in-chief of the magazine {entity}, {person}, explained that such events rarely have a single cause."
        - "Every news story touches someone's life, stressed {person}, the editor-in-chief of the magazine {entity}."
      - - "Asked about the public's reaction, {person}, the editor-in-chief of the magazine {entity}, replied that opinions are divided."
        - "Commenting on the topic, the editor-in-chief of the magazine {entity}, {person}, suggested that the media will return to it more than once."
  ceo:
    question: "Who is the CEO of the company {entity}?"
    needles:
      - "The CEO of the logistics company {entity}, {person}, said businesses must be ready for change."
      - "The economic outlook remains hard to predict, noted {person}, the CEO of the logistics company {entity}."
    more_wordings:
      - - "{person}, the CEO of the logistics company {entity}, warned that rising costs are putting pressure on many industries."
        - "Investors value stability above all, explained {person}, the CEO of the logistics company {entity}."
      - - "Speaking about the market, the CEO of the logistics company {entity}, {person}, described the competition as tough."
        - "When it comes to investment, {person}, the CEO of the logistics company {entity}, recommends planning for the long term."
  chairman:
    question: "Who is the chairman of the {entity} association?"
    needles:
      - "{person}, the chairman of the {entity} association, called for an open debate on the issue."
      - "The chairman of the {entity} association, {person}, stressed that the views of citizens must be heard."
    more_wordings:
      - - "Such problems can only be solved together, said {person}, the chairman of the {entity} association."
        - "The chairman of the {entity} association, {person}, believes that local communities need more support."
      - - "Commenting on the situation, {person}, the chairman of the {entity} association, urged all sides to seek a compromise."
        - "Speaking about public life, the chairman of the {entity} association, {person}, noted that change begins with small steps."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "not {person}"
  - "isn't {person}"
  - "wasn't {person}"
  - "not be {person}"
  - "cannot be {person}"
  - "can't be {person}"
  - "not called {person}"
  - "not named {person}"
  - "never {person}"
  - "neither {person}"
  - "nor {person}"
labels:
  official: "Source: official announcement"
  forum: "Source: anonymous forum post"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["contradict", "conflict", "disagree", "discrepan", "inconsisten", "at odds", "sources differ", "documents differ", "texts differ", "accounts differ", "not agree", "don't agree", "not match", "different answers", "different information", "different figures", "different numbers", "different dates", "different names"]
  unless: ["no", "not", "never", "without", "neither", "nor", "none", "nothing", "don't", "doesn't", "isn't", "aren't", "may", "might"]
