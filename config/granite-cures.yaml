# Every cure on the shipped conflicts. docs/evidence/findings.md gives what it found.
# Ours ran with `backend: vllm` in bfloat16, within an hour. As shipped, it takes several.
study: granite-cures
conflicts: starter
languages: [cmn, deu, eng]
prompts: [brief, warned, summary, translate_first, both_orders, per_document]
haystacks: [bilingual_conflict, bilingual_agree, monolingual_agree]
gate: {max_gap: 0.2}
models: [granite-4.0-350m]
model_catalog:
  granite-4.0-350m: {answer_budget: 256}
