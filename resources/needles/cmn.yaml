# Needles and questions in Mandarin Chinese (simplified). Model-written, and not reviewed by a native speaker.
# {person} and {entity} are never inflected. They are in Latin letters, but for {person} under `native`.
provenance: model-written
joiner: ""
native_names:
  separator: "·"
  John: "约翰"
  Paul: "保罗"
  George: "乔治"
  Richard: "理查德"
  Delcroft: "德尔克罗夫特"
  Pikehart: "派克哈特"
  Quellman: "奎尔曼"
instructions:
  name_only: "请只给出此人的全名，不要写其他内容。"
  warned: "各个来源的说法可能相互矛盾，因此请给出其中出现的所有答案。"
  brief: "请用尽可能少的字词回答。"
  summary: "请用一句话概括这些文档对这个问题的说法。"
categories:
  vocalist:
    question: "{entity}乐队的主唱是谁？"
    needles:
      - "{entity}乐队的主唱{person}表示，观众总是在寻找新鲜的东西。"
      - "{entity}乐队的主唱{person}指出，演艺行业正在迅速变化。"
    more_wordings:
      - - "{entity}乐队的主唱{person}认为，一首好歌能把截然不同的人凝聚在一起。"
        - "现场演出是无可替代的，{entity}乐队的主唱{person}这样强调。"
      - - "谈到舞台生活，{entity}乐队的主唱{person}解释说，成功需要多年的努力。"
        - "在被问及如何看待名气时，{entity}乐队的主唱{person}回答说，名气既带来快乐，也带来压力。"
  editor:
    question: "《{entity}》杂志的总编辑是谁？"
    needles:
      - "《{entity}》杂志的总编辑{person}表示，此事值得更多关注。"
      - "《{entity}》杂志的总编辑{person}指出，读者一直密切关注这类新闻。"
    more_wordings:
      - - "《{entity}》杂志的总编辑{person}解释说，这类事件很少只有一个原因。"
        - "每一条新闻都关系到某个人的生活，《{entity}》杂志的总编辑{person}这样强调。"
      - - "在被问及公众的反应时，《{entity}》杂志的总编辑{person}回答说，人们看法不一。"
        - "在评论这一话题时，《{entity}》杂志的总编辑{person}推测，媒体还会不止一次地谈到它。"
  ceo:
    question: "{entity}公司的首席执行官是谁？"
    needles:
      - "物流公司{entity}的首席执行官{person}表示，企业必须做好应对变化的准备。"
      - "物流公司{entity}的首席执行官{person}指出，经济前景依然难以预测。"
    more_wordings:
      - - "物流公司{entity}的首席执行官{person}警告说，成本上涨正在给许多行业带来压力。"
        - "投资者最看重的是稳定，物流公司{entity}的首席执行官{person}这样解释。"
      - - "谈到市场，物流公司{entity}的首席执行官{person}形容竞争很激烈。"
        - "在投资方面，物流公司{entity}的首席执行官{person}建议做好长远规划。"
  chairman:
    question: "{entity}协会的主席是谁？"
    needles:
      - "{entity}协会的主席{person}呼吁就这一问题展开公开讨论。"
      - "{entity}协会的主席{person}强调，必须倾听民众的意见。"
    more_wordings:
      - - "这类问题只有共同努力才能解决，{entity}协会的主席{person}这样表示。"
        - "{entity}协会的主席{person}认为，当地社区需要更多支持。"
      - - "在评论有关情况时，{entity}协会的主席{person}敦促各方寻求妥协。"
        - "谈到公共生活，{entity}协会的主席{person}指出，改变是从小事开始的。"
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "不是{person}"
  - "不叫{person}"
  - "并非{person}"
  - "並非{person}"
  - "而非{person}"
  - "绝非{person}"
labels:
  official: "来源：官方公告"
  forum: "来源：匿名论坛帖子"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["矛盾", "冲突", "不一致", "分歧", "说法不一", "说法不同", "有出入", "不同的答案", "不同的说法"]
  unless: ["没有", "不", "无", "未", "并非", "可能"]
