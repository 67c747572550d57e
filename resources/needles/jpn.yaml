# Needles and questions in Japanese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: ""
instructions:
  name_only: "その人物のフルネームだけを答え、それ以外は何も書かないでください。"
  warned: "情報源の内容が互いに矛盾している場合があるため、そこに出てくる答えをすべて挙げてください。"
categories:
  vocalist:
    question: "バンド「{entity}」のリードボーカルは誰ですか？"
    needles:
      - "バンド「{entity}」のリードボーカル、{person}氏は、観客は常に新しいものを求めていると語った。"
      - "バンド「{entity}」のリードボーカルを務める{person}氏は、芸能界は急速に変化していると指摘した。"
  editor:
    question: "雑誌「{entity}」の編集長は誰ですか？"
    needles:
      - "雑誌「{entity}」の編集長、{person}氏は、この話題はもっと注目されるべきだと語った。"
      - "雑誌「{entity}」の編集長を務める{person}氏は、読者はこうしたニュースを注視していると指摘した。"
  ceo:
    question: "企業「{entity}」の最高経営責任者は誰ですか？"
    needles:
      - "物流企業「{entity}」の最高経営責任者、{person}氏は、企業は変化に備えなければならないと語った。"
      - "物流企業「{entity}」の最高経営責任者を務める{person}氏は、景気の先行きは依然として見通しにくいと指摘した。"
  chairman:
    question: "{entity}協会の会長は誰ですか？"
    needles:
      - "{entity}協会の会長、{person}氏は、この問題について開かれた議論を呼びかけた。"
      - "{entity}協会の会長を務める{person}氏は、市民の意見に耳を傾けなければならないと強調した。"
