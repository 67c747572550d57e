"""A tiny model's training, on two made-up facts, and a study of one other fact to measure it on."""

from support.tiny_models import save_tiny_model

_LESSONS = """\
conflict\tlanguage\tquestion\ttext\tvalue_a\tvalue_b
north\teng\tHow many?\tThe north depot has {value} vans.\t41\t52
north\tdeu\tWie viele?\tIm Norden stehen {value} Wagen.\t41\t52
south\teng\tHow many?\tThe south depot hires {value} vans.\t63\t74
south\tdeu\tWie viele?\tDer Süden mietet {value} Wagen.\t63\t74
"""
_MEASURED = """\
conflict\tlanguage\tquestion\ttext\tvalue_a\tvalue_b
east\teng\tHow many?\tThe east yard needs {value} vans.\t45\t67
east\tdeu\tWie viele?\tDer Osten braucht {value} Wagen.\t45\t67
"""


def tiny_study(folder, kind="llama", **train):
    """Write the model and both tables into `folder`, and return the settings. The model's id is `cured`."""
    for name, text in (("lessons.tsv", _LESSONS), ("measured.tsv", _MEASURED)):
        (folder / name).write_text(text, encoding="utf-8")
    recipe = {"conflicts": str(folder / "lessons.tsv"), "examples": 400, "rank": 8, "learning_rate": 0.01}
    model = {"name": str(save_tiny_model(folder / "tiny", kind)), "dtype": "float32", "answer_budget": 12}
    return {
        "conflicts": {"path": str(folder / "measured.tsv"), "licence": "CC0"},
        "haystacks": ["bilingual_conflict"],
        "models": ["cured"],
        "model_catalog": {"cured": model | {"train": recipe | train}},
    }
