# The same facts with written questions. Name it after granite-blanks.yaml, whose other settings it needs.
study: granite-written
writer: smollm3-3b
