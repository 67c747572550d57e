# The paper's design on a model that two CPU cores can run. docs/evidence/findings.md gives what it found.
# Ours ran through transformers in bfloat16.
study: granite
corpus: {source: ntrex}
languages: [cmn, deu, eng]
sizes: [1000]
prompts: [name_only, warned]
haystacks: [bilingual_conflict, monolingual_agree]
models: [granite-4.0-350m]
