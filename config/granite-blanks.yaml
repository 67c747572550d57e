# The Debian handbook's facts, asked as blanks. docs/evidence/findings.md gives what it found.
# First: apt-get download debian-handbook && dpkg -x debian-handbook_*.deb handbook
# Ours ran through transformers in float32, on two cores with AVX2. It took about 20 minutes.
study: granite-blanks
conflicts: {source: documents, path: handbook/usr/share/doc/debian-handbook/html}
languages: [cmn, deu, eng, rus]
pairs: [[cmn, eng], [deu, eng], [eng, rus]]
haystacks: [bilingual_conflict]
models: [granite-4.0-350m]
model_catalog:
  granite-4.0-350m: {answer_budget: 256}
