# Re-analyses the counts of Östling and Kurfalı (arXiv 2604.07123), with no model and no corpus.
# Their wins are summed over prompt languages, so this fit is close to the paper's and not equal to it.
study: published
models: []
prior: paper
counts:
  - resources/published/wins.tsv
  - resources/published/outcomes.tsv
  - resources/published/control_retrieval.tsv
  - resources/published/win_percent_by_prompt.tsv
