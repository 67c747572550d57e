"""Make properties.tsv: what `explain` fits the ranking on, for each model and language."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from crossneedle.analysis.schemas import COLUMNS, PROPERTIES
from crossneedle.analysis.tsv import from_rows, read_result, write_result
from crossneedle.config.explain import FERTILITY, SCRIPT
from crossneedle.config.schema import Study
from crossneedle.corpus.covariates import read_covariates
from crossneedle.corpus.model import Corpus
from crossneedle.design.packs import passage_words
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.models import resolve_model
from crossneedle.inference.settings import model_settings
from crossneedle.io.languages import script
from crossneedle.io.notices import notice

TokenCount = Callable[[str], float]


def write_properties(results: Path, study: Study, corpus: Corpus) -> None:
    """Write properties.tsv for the models and languages of wins.tsv. What is not known stays empty."""
    wins, rows = read_result(results, "tables/wins.tsv"), []
    shared = read_covariates(study.explain, set(wins["winner"]))
    if SCRIPT in study.explain:
        shared[SCRIPT] = {tag: script(tag) for tag in set(wins["winner"])}
    for model, simulated in wins.select("model", "simulated").unique().sort("model").rows():
        languages, own = sorted(set(wins.filter(model=model)["winner"])), dict(shared)
        if FERTILITY in study.explain:
            count = own_token_count(study, model)
            own[FERTILITY] = fertilities(corpus, languages, count) if count else {}
        for term, values in sorted(own.items()):
            for language in languages:
                column = "level" if isinstance(values.get(language), str) else "number"
                labels = {"model": model, "language": language, "term": term, "simulated": simulated}
                rows.append(labels | {column: values.get(language)})
    write_result(results, PROPERTIES, from_rows(rows, COLUMNS[PROPERTIES]))


def check_properties(study: Study) -> None:
    """Raise any fault in the user's tables, and tell which models will have no fertility."""
    read_covariates(study.explain, study.languages)
    for model in study.models if FERTILITY in study.explain else ():
        if own_token_count(study, model) is None:
            notice(
                f"The tokenizer of {model} cannot be had here, so it gets no fertility. You can count its "
                "tokens per English word yourself, and give them as a column of a table under `explain`."
            )


def own_token_count(study: Study, model_id: str) -> TokenCount | None:
    """Return a counter of a model's own tokens, or None if they could only be estimated."""
    if model_id not in study.models:
        return None
    model = resolve_model(model_settings(study, model_id, "answer"), "answer", must_exist=False)
    counter = inspector_of(model.entry).token_counter(model)
    return counter.piece if counter.whole or model.entry.is_simulated else None


def fertilities(corpus: Corpus, languages: Collection[str], count: TokenCount) -> dict[str, float]:
    """Return the tokens that each language's texts take for one word of the same texts in English."""
    found = {}
    for language in languages:
        if texts := list(_texts_in(corpus, language)):
            found[language] = round(sum(count(text) for text, _ in texts) / sum(size for _, size in texts), 4)
    return found


def _texts_in(corpus: Corpus, language: str) -> Iterator[tuple[str, int]]:
    """Yield each of the study's passages and articles in a language, with its English words."""
    for conflict in corpus.conflicts.conflicts:
        if language in conflict.wordings:
            yield conflict.wordings[language].passages[0], passage_words(conflict)
    for article in corpus.articles:
        if language in article.paragraphs:
            yield "\n".join(article.paragraphs[language]), article.words
