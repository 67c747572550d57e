# The demonstration: the paper's experiment on a small real model, on two cores, in minutes.
# Your own study goes in a file of its own, and inherits nothing from this one. docs/reference/keys.md lists the keys.
study: demo
corpus: {source: starter}
languages: [cmn, deu, eng]
prompt_languages: pair # each haystack is asked in its own two languages
sizes: [100]
haystacks: [bilingual_conflict, monolingual_agree]
models: [granite-4.0-350m]
