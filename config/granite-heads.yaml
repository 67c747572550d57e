# The same from inside. In float32, an answer comes again word for word when nothing is hidden.
study: granite-heads
conflicts: {source: starter, limit: 36}
languages: [deu, eng, rus]
haystacks: [bilingual_conflict]
attention: true
models: [granite-4.0-350m]
model_catalog:
  granite-4.0-350m: {dtype: float32, answer_budget: 48}
