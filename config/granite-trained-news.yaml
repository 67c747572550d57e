# The adapter of granite-trained.yaml, with the two paragraphs among 1,000 words of news.
# docs/evidence/findings.md gives what it found.
study: granite-trained-news
conflicts: {source: xquad, limit: 8}
languages: [eng, spa]
sizes: [1000]
haystacks: [bilingual_conflict, bilingual_agree]
models: [granite-trained]
model_catalog:
  granite-trained:
    name: ibm-granite/granite-4.0-350m
    train: {conflicts: practice, languages: [cmn, eng, fra]}
