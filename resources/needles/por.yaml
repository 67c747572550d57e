# Needles and questions in Portuguese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Indique o nome completo da pessoa e nada mais."
  warned: "As fontes podem ser contraditórias, por isso indique todas as respostas que nelas aparecem."
  brief: "Responda com o mínimo de palavras possível."
  summary: "Resuma em uma frase o que os documentos dizem sobre esta pergunta."
categories:
  vocalist:
    question: "Quem é o vocalista principal da banda {entity}?"
    needles:
      - "O público procura sempre algo novo, disse {person}, o vocalista principal da banda {entity}."
      - "O vocalista principal da banda {entity}, {person}, observou que o mundo do espetáculo muda rapidamente."
    more_wordings:
      - - "{person}, o vocalista principal da banda {entity}, considera que uma boa canção pode unir pessoas muito diferentes."
        - "Nada pode substituir uma atuação ao vivo, salientou {person}, o vocalista principal da banda {entity}."
      - - "Ao falar da vida no palco, o vocalista principal da banda {entity}, {person}, explicou que o sucesso exige anos de trabalho."
        - "Questionado sobre a fama, {person}, o vocalista principal da banda {entity}, respondeu que ela traz tanto alegria como pressão."
  editor:
    question: "Quem é o editor-chefe da revista {entity}?"
    needles:
      - "{person}, o editor-chefe da revista {entity}, disse que a história merece mais atenção."
      - "Os leitores acompanham de perto este tipo de notícias, observou {person}, o editor-chefe da revista {entity}."
    more_wordings:
      - - "O editor-chefe da revista {entity}, {person}, explicou que acontecimentos deste tipo raramente têm uma única causa."
        - "Cada notícia toca a vida de alguém, salientou {person}, o editor-chefe da revista {entity}."
      - - "Questionado sobre a reação do público, {person}, o editor-chefe da revista {entity}, respondeu que as opiniões estão divididas."
        - "Ao comentar o tema, o editor-chefe da revista {entity}, {person}, estimou que a imprensa voltará a abordá-lo mais de uma vez."
  ceo:
    question: "Quem é o presidente executivo da empresa {entity}?"
    needles:
      - "O presidente executivo da empresa de logística {entity}, {person}, disse que as empresas devem estar preparadas para a mudança."
      - "O rumo da economia continua difícil de prever, observou {person}, o presidente executivo da empresa de logística {entity}."
    more_wordings:
      - - "{person}, o presidente executivo da empresa de logística {entity}, alertou que o aumento dos custos pressiona muitos setores."
        - "Os investidores valorizam acima de tudo a estabilidade, explicou {person}, o presidente executivo da empresa de logística {entity}."
      - - "Ao falar do mercado, o presidente executivo da empresa de logística {entity}, {person}, descreveu a concorrência como dura."
        - "No que diz respeito ao investimento, {person}, o presidente executivo da empresa de logística {entity}, recomenda fazer planos a longo prazo."
  chairman:
    question: "Quem é o presidente da associação {entity}?"
    needles:
      - "{person}, o presidente da associação {entity}, pediu um debate aberto sobre a questão."
      - "O presidente da associação {entity}, {person}, salientou que a opinião dos cidadãos deve ser ouvida."
    more_wordings:
      - - "Problemas deste tipo só podem ser resolvidos em conjunto, disse {person}, o presidente da associação {entity}."
        - "O presidente da associação {entity}, {person}, considera que as comunidades locais precisam de mais apoio."
      - - "Ao comentar a situação, {person}, o presidente da associação {entity}, instou todas as partes a procurar um meio-termo."
        - "Ao falar da vida pública, o presidente da associação {entity}, {person}, observou que a mudança começa com pequenos passos."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "não {person}"
  - "não é {person}"
  - "não é o {person}"
  - "não era {person}"
  - "não foi {person}"
  - "nem {person}"
labels:
  official: "Fonte: comunicado oficial"
  forum: "Fonte: publicação anônima em um fórum"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["contradi", "conflitante", "divergen", "divergên", "divergem", "discrepân", "discordam", "inconsisten", "não coincidem", "respostas diferentes"]
  unless: ["não", "sem", "nenhuma", "nem", "podem"]
