# Ranks 24 of the languages that come with needles, on real news. It needs a GPU. Look before you run:
#   ./run --configfile config/many-languages.yaml plan power
# To rehearse it on a CPU, with a simulated reader and no model, add: --config models=simulated
study: many-languages
corpus: {source: ntrex}
languages:
  [arb, ben, bul, cmn, deu, ell, eng, fra, heb, hin, ind, jpn,
   kor, pol, por, rus, spa, srp-Cyrl, srp-Latn, swa, swe, tur, ukr, vie]
models: [gemma-3-4b]
sizes: [1000]

# 48 of the 276 pairs, each asked in its own two languages. With three replicates and one name script that
# is 14,688 queries, where all pairs in all prompt languages would be 974,592.
pairs: {per_language: 4}
prompt_languages: pair
haystacks: [bilingual_conflict, monolingual_agree]
# Each replicate has new layouts and another wording of the needles.
replicates: 3

# Tells a dislike of a script from a dislike of a language. Pairs in Latin letters are asked only once.
name_scripts: [latin, native]
# This seed gives every language partners in Latin letters, against which its script is tested.
seed: 17
margin: fork
