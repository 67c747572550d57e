# The shipped conflicts, on a model that two CPU cores can run. docs/evidence/findings.md gives what it found.
# Ours ran through transformers in bfloat16, on a Xeon with AMX. It takes up to half an hour of one core,
# and counts may differ by a few between processors.
study: granite-starter
conflicts: starter
languages: [cmn, deu, eng]
models: [granite-4.0-350m]
