# Ranks 24 languages on NTREX's facts, with a model that two CPU cores can run. docs/evidence/findings.md gives what it found.
# It takes about 40 minutes on two cores with AVX2.
study: granite-ntrex
conflicts: {source: ntrex, limit: 20}
languages:
  [arb, ben, bul, cmn, deu, ell, eng, fra, heb, hin, ind, jpn,
   kor, pol, por, rus, spa, srp-Cyrl, srp-Latn, swa, swe, tur, ukr, vie]
pairs: {per_language: 3}
explain: [script, fertility]
models: [granite-4.0-350m]
