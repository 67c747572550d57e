# granite with and without a trained adapter, on real paragraphs in two languages that the training lacks.
# docs/evidence/findings.md gives what it found.
# Ours ran through transformers in float32, on two cores with AVX2.
# The training has 2,788 examples of `practice` in Chinese, English and French, in 266 steps. Its settings
# were chosen by whether each token of the right answer was the likeliest, in 100 conflicts and 100
# agreements. A learning rate of 0.001 diverged. The last quarter of the steps may not be needed.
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
