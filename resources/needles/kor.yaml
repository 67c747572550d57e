# Needles and questions in Korean. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are never inflected. They are in Latin letters, but for {person} under `native`.
provenance: model-written
joiner: " "
native_names:
  separator: " "
  John: "존"
  Paul: "폴"
  George: "조지"
  Richard: "리처드"
  Delcroft: "델크로프트"
  Pikehart: "파이크하트"
  Quellman: "퀠먼"
instructions:
  name_only: "그 사람의 전체 이름만 답하고 다른 내용은 쓰지 마세요."
  warned: "출처들이 서로 모순될 수 있으니 출처에 나오는 답을 모두 제시하세요."
  brief: "가능한 한 적은 단어로 답하세요."
  summary: "이 질문에 대해 문서들이 말하는 내용을 한 문장으로 요약하세요."
categories:
  vocalist:
    question: "{entity} 밴드의 리드 보컬은 누구입니까?"
    needles:
      - "{entity} 밴드의 리드 보컬 {person} 씨는 관객이 늘 새로운 것을 찾는다고 말했다."
      - "{entity} 밴드의 리드 보컬인 {person} 씨는 연예계가 빠르게 변하고 있다고 지적했다."
    more_wordings:
      - - "{entity} 밴드의 리드 보컬 {person} 씨는 좋은 노래가 서로 전혀 다른 사람들을 하나로 모을 수 있다고 본다."
        - "그 무엇도 라이브 공연을 대신할 수 없다고 {entity} 밴드의 리드 보컬인 {person} 씨는 강조했다."
      - - "무대 위의 삶에 대해 {entity} 밴드의 리드 보컬 {person} 씨는 성공하려면 여러 해의 노력이 필요하다고 설명했다."
        - "명성에 관한 질문에 {entity} 밴드의 리드 보컬인 {person} 씨는 기쁨과 부담이 함께 따른다고 답했다."
  editor:
    question: "{entity} 잡지의 편집장은 누구입니까?"
    needles:
      - "{entity} 잡지의 편집장 {person} 씨는 이 사안이 더 많은 관심을 받아야 한다고 말했다."
      - "{entity} 잡지의 편집장인 {person} 씨는 독자들이 이런 소식을 관심 있게 지켜본다고 전했다."
    more_wordings:
      - - "{entity} 잡지의 편집장 {person} 씨는 이런 일의 원인이 하나뿐인 경우는 드물다고 설명했다."
        - "모든 뉴스는 누군가의 삶과 맞닿아 있다고 {entity} 잡지의 편집장인 {person} 씨는 강조했다."
      - - "대중의 반응을 묻는 질문에 {entity} 잡지의 편집장 {person} 씨는 의견이 엇갈린다고 답했다."
        - "이 주제와 관련해 {entity} 잡지의 편집장인 {person} 씨는 언론이 앞으로도 이를 여러 차례 다룰 것이라고 내다봤다."
  ceo:
    question: "{entity} 회사의 최고경영자는 누구입니까?"
    needles:
      - "{entity} 물류 회사의 최고경영자 {person} 씨는 기업들이 변화에 대비해야 한다고 말했다."
      - "{entity} 물류 회사의 최고경영자인 {person} 씨는 경제 전망을 예측하기가 여전히 어렵다고 지적했다."
    more_wordings:
      - - "{entity} 물류 회사의 최고경영자 {person} 씨는 비용 상승이 많은 업종을 압박하고 있다고 경고했다."
        - "투자자들은 무엇보다 안정성을 중시한다고 {entity} 물류 회사의 최고경영자인 {person} 씨는 설명했다."
      - - "시장에 대해 {entity} 물류 회사의 최고경영자 {person} 씨는 경쟁이 치열하다고 평가했다."
        - "투자와 관련해 {entity} 물류 회사의 최고경영자인 {person} 씨는 장기적인 계획을 세울 것을 권한다."
  chairman:
    question: "{entity} 협회의 회장은 누구입니까?"
    needles:
      - "{entity} 협회의 회장 {person} 씨는 이 문제에 대한 공개 토론을 촉구했다."
      - "{entity} 협회의 회장인 {person} 씨는 시민들의 의견에 귀를 기울여야 한다고 강조했다."
    more_wordings:
      - - "이런 문제는 함께 힘을 모아야만 해결할 수 있다고 {entity} 협회의 회장 {person} 씨는 말했다."
        - "{entity} 협회의 회장인 {person} 씨는 지역 사회에 더 많은 지원이 필요하다고 본다."
      - - "이 상황과 관련해 {entity} 협회의 회장 {person} 씨는 모든 당사자에게 타협점을 찾을 것을 당부했다."
        - "공동체의 삶에 대해 {entity} 협회의 회장인 {person} 씨는 변화가 작은 걸음에서 시작된다고 지적했다."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "{person}가 아닙니다"
  - "{person}이 아닙니다"
  - "{person}는 아닙니다"
  - "{person}은 아닙니다"
  - "{person}가 아니다"
  - "{person}이 아니다"
  - "{person}가 아니라"
  - "{person}이 아니라"
  - "{person}가 아니에요"
  - "{person}이 아니에요"
  - "{person}가 아닌"
  - "{person}이 아닌"
  - "{person} 아님"
labels:
  official: "출처: 공식 발표"
  forum: "출처: 익명 게시판 글"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["모순", "상충", "불일치", "엇갈", "일치하지 않", "서로 다른 답"]
  unless: ["없", "않", "아니"]
