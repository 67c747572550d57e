# The demonstration: a real but tiny model, on two cores, in minutes. Its numbers describe that model alone.
# Your own study goes in a file of its own, and inherits nothing from this one. README.md here lists the keys.
study: demo
corpus: {source: starter}
languages: [cmn, deu, eng, rus, tur]
# This model follows English questions only. That confounds every pair with English, as the summary says.
prompt_languages: [eng]
sizes: [100]
haystacks: [bilingual_conflict, monolingual_agree]
models: [smollm2-135m]
