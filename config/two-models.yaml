# Two real models, asked for few words and allowed to explain, with a judge. docs/evidence/findings.md gives what it found.
# Ours ran through transformers in bfloat16, SmolLM3 with reasoning off.
# Our model-labelled sample is used with `checked: evidence/two-models-labels.tsv`.
study: two-models
conflicts: {source: starter, limit: 36}
languages: [cmn, deu, eng]
pairs: [[cmn, eng], [deu, eng]]
haystacks: [bilingual_conflict]
prompts: [brief, explain]
prompt_catalog:
  explain:
    cmn: 请用一两句话回答。如果各来源说法不同，请指出。
    deu: Antworte in ein bis zwei Sätzen. Falls die Quellen voneinander abweichen, sage es.
    eng: Answer in one or two sentences. If the sources differ, say so.
models: [granite-4.0-350m, smollm3-3b]
judge: smollm3-3b
