conflicts: {source: documents, path: help/}
models: [ours]
prompts: [open] # the question alone, with no instruction
model_catalog:
  ours: {backend: python, name: "adapter.py:answer", concurrency: 4}
gate: {max_gap: 0.2, stop_early: true}
