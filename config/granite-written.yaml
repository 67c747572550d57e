# The same facts with written questions. Name it after granite-blanks.yaml, whose other settings it needs.
# Ours ran through transformers in float32, on two cores with AVX2.
# The writer took about 50 minutes and kept 223 of 283 questions. granite took 12 minutes.
study: granite-written
writer: smollm3-3b
