# The shipped conflicts, on a model that two CPU cores can run. docs/evidence/findings.md gives what it found.
study: granite-starter
conflicts: starter
languages: [cmn, deu, eng]
models: [granite-4.0-350m]
