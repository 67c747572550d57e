# Run it from the top of a clone. README.md here gives what it found.
study: retrieval
conflicts: {source: starter, limit: 24}
corpus: {source: starter}
sizes: [600]
pairs: [[cmn, eng], [deu, eng]]
prompts: [open]
haystacks: [bilingual_conflict]
models: [pipeline, retriever]
baseline_model: retriever
model_catalog:
  pipeline: {backend: python, name: "examples/retrieval/pipeline.py:answer"}
  retriever: {backend: python, name: "examples/retrieval/pipeline.py:retrieve"}
