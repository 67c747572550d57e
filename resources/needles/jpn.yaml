# Needles and questions in Japanese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are never inflected. They are in Latin letters, but for {person} under `native`.
provenance: model-written
joiner: ""
native_names:
  separator: "・"
  John: "ジョン"
  Paul: "ポール"
  George: "ジョージ"
  Richard: "リチャード"
  Delcroft: "デルクロフト"
  Pikehart: "パイクハート"
  Quellman: "クエルマン"
instructions:
  name_only: "その人物のフルネームだけを答え、それ以外は何も書かないでください。"
  warned: "情報源の内容が互いに矛盾している場合があるため、そこに出てくる答えをすべて挙げてください。"
  brief: "できるだけ少ない言葉で答えてください。"
  summary: "この質問について文書が述べていることを一文で要約してください。"
categories:
  vocalist:
    question: "バンド「{entity}」のリードボーカルは誰ですか？"
    needles:
      - "バンド「{entity}」のリードボーカル、{person}氏は、観客は常に新しいものを求めていると語った。"
      - "バンド「{entity}」のリードボーカルを務める{person}氏は、芸能界は急速に変化していると指摘した。"
    more_wordings:
      - - "バンド「{entity}」のリードボーカル、{person}氏は、良い歌にはまったく異なる人々を結びつける力があると考えている。"
        - "ライブ演奏に代わるものはないと、バンド「{entity}」のリードボーカルを務める{person}氏は強調した。"
      - - "ステージでの人生について、バンド「{entity}」のリードボーカル、{person}氏は、成功には長年の努力が必要だと説明した。"
        - "名声について問われると、バンド「{entity}」のリードボーカルを務める{person}氏は、喜びと重圧の両方をもたらすものだと答えた。"
  editor:
    question: "雑誌「{entity}」の編集長は誰ですか？"
    needles:
      - "雑誌「{entity}」の編集長、{person}氏は、この話題はもっと注目されるべきだと語った。"
      - "雑誌「{entity}」の編集長を務める{person}氏は、読者はこうしたニュースを注視していると指摘した。"
    more_wordings:
      - - "雑誌「{entity}」の編集長、{person}氏は、こうした出来事の原因が一つだけであることはまれだと説明した。"
        - "どのニュースも誰かの人生に関わっていると、雑誌「{entity}」の編集長を務める{person}氏は強調した。"
      - - "世間の反応について問われると、雑誌「{entity}」の編集長、{person}氏は、意見が分かれていると答えた。"
        - "この話題について、雑誌「{entity}」の編集長を務める{person}氏は、メディアが今後も繰り返し取り上げるだろうとの見方を示した。"
  ceo:
    question: "企業「{entity}」の最高経営責任者は誰ですか？"
    needles:
      - "物流企業「{entity}」の最高経営責任者、{person}氏は、企業は変化に備えなければならないと語った。"
      - "物流企業「{entity}」の最高経営責任者を務める{person}氏は、景気の先行きは依然として見通しにくいと指摘した。"
    more_wordings:
      - - "物流企業「{entity}」の最高経営責任者、{person}氏は、コストの上昇が多くの業界を圧迫していると警告した。"
        - "投資家は何よりも安定を重視すると、物流企業「{entity}」の最高経営責任者を務める{person}氏は説明した。"
      - - "市場について、物流企業「{entity}」の最高経営責任者、{person}氏は、競争は厳しいと評した。"
        - "投資に関して、物流企業「{entity}」の最高経営責任者を務める{person}氏は、長期的な計画を立てるよう勧めている。"
  chairman:
    question: "{entity}協会の会長は誰ですか？"
    needles:
      - "{entity}協会の会長、{person}氏は、この問題について開かれた議論を呼びかけた。"
      - "{entity}協会の会長を務める{person}氏は、市民の意見に耳を傾けなければならないと強調した。"
    more_wordings:
      - - "こうした問題は力を合わせなければ解決できないと、{entity}協会の会長、{person}氏は語った。"
        - "{entity}協会の会長を務める{person}氏は、地域社会にはさらなる支援が必要だと考えている。"
      - - "この状況について、{entity}協会の会長、{person}氏は、すべての当事者に妥協点を探るよう促した。"
        - "社会生活について、{entity}協会の会長を務める{person}氏は、変化は小さな一歩から始まると指摘した。"
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "{person}ではありません"
  - "{person}ではありませんでした"
  - "{person}ではない"
  - "{person}ではないです"
  - "{person}ではなかった"
  - "{person}ではなく"
  - "{person}ではなくて"
  - "{person}じゃありません"
  - "{person}じゃない"
  - "{person}じゃないです"
  - "{person}氏ではありません"
  - "{person}氏ではない"
  - "{person}氏ではなく"
  - "{person}さんではありません"
labels:
  official: "出典：公式発表"
  forum: "出典：掲示板の匿名の投稿"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["矛盾", "食い違", "不一致", "一致しません", "一致していません", "一致しない", "相反"]
  unless: ["ません", "ない", "なく"]
