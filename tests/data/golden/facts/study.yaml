conflicts: {source: starter, limit: 12}
languages: [cmn, deu, eng]
prompts: [brief, per_document]
haystacks: [bilingual_conflict, monolingual_agree, solo]
cues: [copies]
gate: {max_gap: 0.2}
baseline_model: old
models: [old, new]
model_catalog:
  old: {backend: simulated, reader: {languages: {eng: 2.5}, unread: {cmn: 0.15}, copies: 1, both: 0.05, none: 0.03, seed: 1}}
  new: {backend: simulated, reader: {languages: {eng: 0.4}, prompt_language: 0.6, both: 0.15, none: 0.03, seed: 2}}
