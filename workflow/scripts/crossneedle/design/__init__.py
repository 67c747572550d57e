"""Layouts, haystacks and prompts: pure functions of the corpus, the needles and the seed."""
