# The same conflicts at the same size, alone among articles and packed. docs/evidence/findings.md gives what it found.
study: granite-packing
conflicts: starter
languages: [cmn, eng]
sizes: [400]
conflicts_per_haystack: [1, 6]
haystacks: [bilingual_conflict]
margin: fork
models: [granite-4.0-350m]
