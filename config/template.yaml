# A Crossneedle study. As written, it is a trial of a tiny real model that takes a minute or two on a CPU.
# Remove a key to get its default. The target `plan` shows queries, tokens and cost, and calls no model.

study: trial # results go to results/trial/
# store: store # every model call is kept here and never repeated; studies can share it

# What the sources disagree about. By default the paper's needles; `init facts.csv` writes a table for your own facts.
# conflicts: facts.csv # or `starter`, `xquad` or `ntrex`. Then remove `layouts`, and `sizes` for the two passages alone
# conflicts: help/ # or your pages, as help/en/returns.html or returns.de.md. The target `scan` tells what they give

# `starter` is fictional and comes with Crossneedle (sizes 100 to 2,500).
# `ntrex`, the default, is real news, downloaded once. For your own articles: {source: folder, path: my-articles}
corpus: {source: starter}

languages: [deu, eng] # two or more; de, German and the like work too. Default: [cmn, deu, eng, rus, tur]
# prompt_languages: [deu, eng] # of the question; by default, the same. Leaving one out confounds its pairs
sizes: [100] # of a haystack, in English words. The paper has 1000, 2500, 5000, 10000 and 25000
# prompts: [name_only, open, warned]
# name_scripts: [latin, native] # native spells each needle's person in its own language's script
# margin: fork # also record the log-odds of the two values, where the answer comes to one; not for API models
# replicates: 1 # more layouts; the target `power` tells how many a bias needs
# pairs: {per_language: 4} # for many languages, with `prompt_languages: pair`
# explain: [script, fertility] # what goes with the ranking of many languages; also a table of your own
layouts: 4 # an even number for a trial. Remove this for a real study: a claim needs more

# Ids from the shipped catalogue (qwen3-4b, gemma-3-4b, llama-3.1-8b, gpt-5.2, simulated, ...) or from your own.
models: [smollm2-135m]
# model_catalog:
#   my-gpu-model: {backend: vllm, name: Qwen/Qwen3-8B, origin: east, chat_template_kwargs: {enable_thinking: false}}
#   my-server: {backend: openai, name: some-model, base_url: "http://localhost:8000/v1", concurrency: 8}
#   gpt-5.2: {mode: flex} # with no `name`, this changes the shipped entry

# budget_usd: 10 # the most that this study may spend on API calls
# prior: weak # or `paper`
# seed: 1
