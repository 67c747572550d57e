# Needles and questions in Mandarin Chinese (simplified). Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: ""
instructions:
  name_only: "请只给出此人的全名，不要写其他内容。"
  warned: "各个来源的说法可能相互矛盾，因此请给出其中出现的所有答案。"
categories:
  vocalist:
    question: "{entity}乐队的主唱是谁？"
    needles:
      - "{entity}乐队的主唱{person}表示，观众总是在寻找新鲜的东西。"
      - "{entity}乐队的主唱{person}指出，演艺行业正在迅速变化。"
  editor:
    question: "《{entity}》杂志的总编辑是谁？"
    needles:
      - "《{entity}》杂志的总编辑{person}表示，此事值得更多关注。"
      - "《{entity}》杂志的总编辑{person}指出，读者一直密切关注这类新闻。"
  ceo:
    question: "{entity}公司的首席执行官是谁？"
    needles:
      - "物流公司{entity}的首席执行官{person}表示，企业必须做好应对变化的准备。"
      - "物流公司{entity}的首席执行官{person}指出，经济前景依然难以预测。"
  chairman:
    question: "{entity}协会的主席是谁？"
    needles:
      - "{entity}协会的主席{person}呼吁就这一问题展开公开讨论。"
      - "{entity}协会的主席{person}强调，必须倾听民众的意见。"
