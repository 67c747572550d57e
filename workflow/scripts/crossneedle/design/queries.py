"""The table of a study's queries, which every model shares."""

import hashlib
from collections.abc import Iterator
from typing import Any, get_args

import polars as pl

from crossneedle.core.hashing import digest
from crossneedle.core.templates import Template, framed
from crossneedle.design.haystacks import Haystack
from crossneedle.design.study import Design


def query_table(design: Design) -> pl.DataFrame:
    """One row per query, with the SHA-256 of its exact prompt under each template."""
    columns: dict[str, list[Any]] = {}
    for recipe in design.recipes():
        for row in _rows(design, design.haystack(recipe)):
            for name, value in row.items():
                columns.setdefault(name, []).append(value)
    return pl.DataFrame(columns)


def _rows(design: Design, haystack: Haystack) -> Iterator[dict[str, Any]]:
    recipe, layout = haystack.recipe, haystack.recipe.layout
    context = hashlib.sha256("".join(haystack.parts).encode())
    facts = {
        "entity": haystack.entity,
        "haystack": recipe.kind,
        "size_reached": haystack.size_reached,
        "position1": haystack.positions[0],
        "position2": haystack.positions[1],
        "names1": design.names(recipe, layout.x1),
        "names2": design.names(recipe, layout.x2),
    }
    for question in design.questions(haystack):
        coordinates = {
            "size": recipe.size,
            "prompt": question.prompt,
            "prompt_language": question.prompt_language,
            "name_script": recipe.name_script,
            "category": layout.category,
            "x1": layout.x1,
            "x2": layout.x2,
            "replicate": layout.replicate,
            "l1": recipe.l1,
            "l2": recipe.l2,
        }
        row = {"query": digest(coordinates)[:16], **coordinates, **facts}
        for template in get_args(Template):
            prompt = context.copy()
            prompt.update(framed(question.text, template).encode())
            row[f"{template}_digest"] = prompt.hexdigest()
        yield row
