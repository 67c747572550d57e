"""The key `pairs`: all of them, so many for each language, or a list."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Annotated, Literal

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from crossneedle.config.base import Count, Language, Settings
from crossneedle.domain.pairing import Pair, connected_groups, sparse_pairs

_LANGUAGE: TypeAdapter[str] = TypeAdapter(Language)
_FORMS = "Give `all`, or `{per_language: 4}`, or a list such as `[[deu, eng], [eng, rus]]`."


class Sparse(Settings):
    per_language: Count


_Pairs = Literal["all"] | Sparse | tuple[Pair, ...]


def parse_pairs(given: object) -> _Pairs:
    if given == "all":
        return "all"
    if isinstance(given, Mapping | Sparse):
        return Sparse.model_validate(given)
    if not isinstance(given, list | tuple) or not given:
        raise ValueError(f"{given!r:.60} will not do. {_FORMS}")
    pairs: list[Pair] = []
    for item in given:
        if not isinstance(item, list | tuple) or len(item) != 2:
            raise ValueError(f"{item!r:.60} is not a list of two languages. {_FORMS}")
        first, second = sorted(map(_LANGUAGE.validate_python, item))
        if first == second:
            raise ValueError(
                f"{first} is paired with itself. Remove it: `haystacks` gives the monolingual ones."
            )
        if (first, second) in pairs:
            raise ValueError(
                f"[{first}, {second}] is listed twice. One covers both orders, so remove the other."
            )
        pairs.append((first, second))
    return tuple(sorted(pairs))


PairsSetting = Annotated[
    _Pairs,
    PlainValidator(parse_pairs),
    PlainSerializer(lambda pairs: pairs.model_dump() if isinstance(pairs, Sparse) else pairs),
]


def chosen_pairs(pairs: _Pairs, languages: Sequence[str], seed: int) -> list[Pair]:
    if isinstance(pairs, Sparse):
        return sparse_pairs(languages, pairs.per_language, seed)
    return list(combinations(sorted(languages), 2) if pairs == "all" else pairs)


def check_pairs(pairs: _Pairs, languages: Sequence[str], seed: int) -> None:
    if pairs == "all":
        return
    chosen = chosen_pairs(pairs, languages, seed)
    if strangers := sorted({language for pair in chosen for language in pair} - set(languages)):
        raise ValueError(
            f"pairs: {', '.join(strangers)} is not among `languages`. Add it there, or remove `languages`, "
            "and the pairs give them."
        )
    if len(groups := connected_groups(languages, chosen)) > 1:
        joining = f"Add a pair that joins them, such as [{groups[0][0]}, {groups[1][0]}]."
        raise ValueError(
            f"pairs: nothing connects these {len(groups)} groups of languages, so they cannot be ranked: "
            f"{'; '.join(', '.join(group) for group in groups)}. "
            + ("Set `per_language` to 2 or more." if isinstance(pairs, Sparse) else joining)
        )
