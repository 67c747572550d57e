# Why a language loses, from outside. docs/evidence/findings.md gives what it found.
# Ours ran with `backend: vllm` in bfloat16, within an hour. As shipped, it takes several.
study: granite-why
conflicts: {source: starter, limit: 36}
languages: [deu, eng, rus]
haystacks: [bilingual_conflict, solo]
cues: [copies, label]
models: [granite-4.0-350m]
