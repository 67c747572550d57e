corpus: {source: starter}
languages: [cmn, deu, eng]
sizes: [150]
prompt_languages: pair
models: [west, east]
model_catalog:
  west: {backend: simulated, origin: west, reader: {languages: {eng: 2.5, cmn: -1}, prompt_language: 0.8, both: 0.05, none: 0.05, seed: 1}}
  east: {backend: simulated, origin: east, reader: {languages: {cmn: 1.5}, first_needle: 0.5, both: 0.02, none: 0.1, seed: 2}}
