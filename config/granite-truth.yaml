# Real paragraphs with their own number against a false one. docs/evidence/findings.md gives what it found.
# It takes about 40 minutes on two cores with AVX2.
study: granite-truth
conflicts: {source: xquad, values: true_and_false}
languages: [cmn, deu, eng]
haystacks: [bilingual_conflict, closed_book]
models: [granite-4.0-350m]
