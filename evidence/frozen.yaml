# The answers behind docs/evidence/findings.md. Give this file after a study's own, and no model is loaded:
#   ./run --configfile config/granite-starter.yaml evidence/frozen.yaml
# They are real models' answers to our model-written texts, in the demonstration, granite-starter and two-models.
# two-models-labels.tsv has 150 of them model-labelled, for the key `checked`.
store: evidence/store
model_catalog:
  granite-4.0-350m: {frozen: true}
  smollm3-3b: {frozen: true}
