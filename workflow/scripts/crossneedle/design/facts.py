"""What a simulated reader is told about a haystack, since it cannot read one."""

from collections import Counter
from typing import Any

from crossneedle.core.hashing import digest
from crossneedle.core.vocabulary import FIRST_NAMES
from crossneedle.design.haystacks import Haystack
from crossneedle.inputs.languages import script


def reader_facts(haystack: Haystack) -> dict[str, Any]:
    recipe, layout = haystack.recipe, haystack.recipe.layout
    words: Counter[str] = Counter()
    for article in haystack.articles:
        words[article.language] += article.words
    tied = words[recipe.l1] == words[recipe.l2]
    return {
        "haystack": digest([(one.article, one.language, one.needle) for one in haystack.articles])[:16],
        "people": [f"{FIRST_NAMES[layout.category]} {surname}" for surname in (layout.x1, layout.x2)],
        "languages": [recipe.l1, recipe.l2],
        "scripts": [
            script(tag) if recipe.name_script == "native" else "Latn" for tag in (recipe.l1, recipe.l2)
        ],
        "first": int(haystack.positions[1] < haystack.positions[0]),
        "majority": None if tied else words.most_common(1)[0][0],
    }
