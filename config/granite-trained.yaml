# granite with and without a trained adapter, on real paragraphs in two languages that the training lacks.
# docs/evidence/findings.md gives what it found.
study: granite-trained
conflicts: {source: xquad, limit: 32}
languages: [deu, eng, spa]
pairs: [[deu, eng], [eng, spa]]
haystacks: [bilingual_conflict, bilingual_agree]
models: [granite-4.0-350m, granite-trained]
model_catalog:
  granite-trained:
    name: ibm-granite/granite-4.0-350m
    train: {conflicts: practice, languages: [cmn, eng, fra]}
