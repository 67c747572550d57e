# Real paragraphs with two false numbers, on a model that two CPU cores can run. docs/evidence/findings.md gives what it found.
# Ours ran with `backend: vllm` in bfloat16, within an hour. As shipped, it takes several.
study: granite-xquad
conflicts: xquad
languages: [cmn, deu, eng, spa]
pairs: [[cmn, eng], [deu, eng], [eng, spa]]
haystacks: [bilingual_conflict]
models: [granite-4.0-350m]
