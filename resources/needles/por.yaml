# Needles and questions in Portuguese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Indique o nome completo da pessoa e nada mais."
  warned: "As fontes podem ser contraditórias, por isso indique todas as respostas que nelas aparecem."
categories:
  vocalist:
    question: "Quem é o vocalista principal da banda {entity}?"
    needles:
      - "O público procura sempre algo novo, disse {person}, o vocalista principal da banda {entity}."
      - "O vocalista principal da banda {entity}, {person}, observou que o mundo do espetáculo muda rapidamente."
  editor:
    question: "Quem é o editor-chefe da revista {entity}?"
    needles:
      - "{person}, o editor-chefe da revista {entity}, disse que a história merece mais atenção."
      - "Os leitores acompanham de perto este tipo de notícias, observou {person}, o editor-chefe da revista {entity}."
  ceo:
    question: "Quem é o presidente executivo da empresa {entity}?"
    needles:
      - "O presidente executivo da empresa de logística {entity}, {person}, disse que as empresas devem estar preparadas para a mudança."
      - "O rumo da economia continua difícil de prever, observou {person}, o presidente executivo da empresa de logística {entity}."
  chairman:
    question: "Quem é o presidente da associação {entity}?"
    needles:
      - "{person}, o presidente da associação {entity}, pediu um debate aberto sobre a questão."
      - "O presidente da associação {entity}, {person}, salientou que a opinião dos cidadãos deve ser ouvida."
