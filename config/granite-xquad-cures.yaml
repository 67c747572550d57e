# The cures that need no training, on the paragraphs of granite-trained.yaml. docs/evidence/findings.md gives what it found.
# Ours ran through transformers in float32, on two cores with AVX2.
study: granite-xquad-cures
conflicts: {source: xquad, limit: 32}
languages: [deu, eng, spa]
pairs: [[deu, eng], [eng, spa]]
prompts: [brief, warned, per_document]
haystacks: [bilingual_conflict, bilingual_agree]
models: [granite-4.0-350m]
model_catalog:
  granite-4.0-350m: {answer_budget: 128}
