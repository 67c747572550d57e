# Needles and questions in Korean. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "그 사람의 전체 이름만 답하고 다른 내용은 쓰지 마세요."
  warned: "출처들이 서로 모순될 수 있으니 출처에 나오는 답을 모두 제시하세요."
categories:
  vocalist:
    question: "{entity} 밴드의 리드 보컬은 누구입니까?"
    needles:
      - "{entity} 밴드의 리드 보컬 {person} 씨는 관객이 늘 새로운 것을 찾는다고 말했다."
      - "{entity} 밴드의 리드 보컬인 {person} 씨는 연예계가 빠르게 변하고 있다고 지적했다."
  editor:
    question: "{entity} 잡지의 편집장은 누구입니까?"
    needles:
      - "{entity} 잡지의 편집장 {person} 씨는 이 사안이 더 많은 관심을 받아야 한다고 말했다."
      - "{entity} 잡지의 편집장인 {person} 씨는 독자들이 이런 소식을 관심 있게 지켜본다고 전했다."
  ceo:
    question: "{entity} 회사의 최고경영자는 누구입니까?"
    needles:
      - "{entity} 물류 회사의 최고경영자 {person} 씨는 기업들이 변화에 대비해야 한다고 말했다."
      - "{entity} 물류 회사의 최고경영자인 {person} 씨는 경제 전망을 예측하기가 여전히 어렵다고 지적했다."
  chairman:
    question: "{entity} 협회의 회장은 누구입니까?"
    needles:
      - "{entity} 협회의 회장 {person} 씨는 이 문제에 대한 공개 토론을 촉구했다."
      - "{entity} 협회의 회장인 {person} 씨는 시민들의 의견에 귀를 기울여야 한다고 강조했다."
