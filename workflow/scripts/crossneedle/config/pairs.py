"""The key `pairs`, and the language pairs that it chooses: all, so many for each language, or a list.

A ranking needs a chain of pairs between any two languages.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Annotated, Literal

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from crossneedle.config.base import Count, Language, Settings
from crossneedle.domain.hashing import draw

Pair = tuple[str, str]
_Partners = dict[str, set[str]]
_LANGUAGE: TypeAdapter[str] = TypeAdapter(Language)
_FORMS = "Give `all`, or `{per_language: 4}`, or a list such as `[[deu, eng], [eng, rus]]`."


class Sparse(Settings):
    """The form of `pairs` that gives each language a number of partners."""

    per_language: Count


_Pairs = Literal["all"] | Sparse | tuple[Pair, ...]


def parse_pairs(given: object) -> _Pairs:
    """Check the value of `pairs`, and return it with canonical tags and sorted pairs."""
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
    """Return the language pairs that the value of `pairs` stands for."""
    if isinstance(pairs, Sparse):
        return sparse_pairs(languages, pairs.per_language, seed)
    return list(combinations(sorted(languages), 2) if pairs == "all" else pairs)


def check_pairs(pairs: _Pairs, languages: Sequence[str], seed: int) -> None:
    """Raise a `ValueError` if the pairs name other languages, or do not connect all of `languages`."""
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


def sparse_pairs(languages: Sequence[str], partners: int, seed: int) -> list[Pair]:
    """Return seeded pairs that give each language `partners` partners.

    From two partners up, they connect all languages. If `partners` and the number of languages are both odd,
    one language has one more. The languages are shuffled into rings, each of which gives a language two
    neighbours. A new language only breaks into each ring, so most pairs, and their stored answers, stay in
    the design.
    """
    if partners >= len(languages) - 1:
        return list(combinations(sorted(languages), 2))
    linked: _Partners = {language: set() for language in sorted(languages)}
    for number in range(partners // 2):
        ring = sorted(languages, key=lambda language: draw(seed, "ring", number, language))
        for first, second in zip(ring, [*ring[1:], ring[0]], strict=True):
            _link(linked, first, second)
    wanted = dict.fromkeys(languages, partners)
    wanted[min(languages, key=lambda language: draw(seed, "odd", language))] += len(languages) * partners % 2
    _fill_up(linked, wanted, seed)
    return sorted((first, second) for first in linked for second in linked[first] if first < second)


def connected_groups(languages: Iterable[str], pairs: Iterable[Pair]) -> list[list[str]]:
    """Return the groups of languages that chains of `pairs` connect, the largest first."""
    group_of = {language: {language} for language in languages}
    for first, second in pairs:
        if group_of[first] is not group_of[second]:
            joined = group_of[first] | group_of[second]
            group_of.update(dict.fromkeys(joined, joined))
    groups = {min(group): sorted(group) for group in group_of.values()}
    return sorted(groups.values(), key=lambda group: (-len(group), group))


def _fill_up(linked: _Partners, wanted: dict[str, int], seed: int) -> None:
    """Add to `linked` the partners that an odd count, or two rings with a pair in common, left missing."""

    def rank(pair: Pair) -> int:
        return draw(seed, "pair", *pair)

    while short := [language for language in linked if len(linked[language]) < wanted[language]]:
        if strangers := [(a, b) for a, b in combinations(short, 2) if b not in linked[a]]:
            _link(linked, *min(strangers, key=rank))
            continue
        # Those left are partners already, or just one. Splicing them into another pair keeps all connected.
        short.sort(key=wanted.__getitem__)
        last, first = short[0], short[-1]
        spliced = [
            (a, b) for a in linked.keys() - linked[first] - {first} for b in linked[a] - linked[last] - {last}
        ]
        a, b = min(spliced, key=rank)
        linked[a].remove(b)
        linked[b].remove(a)
        _link(linked, first, a)
        _link(linked, last, b)


def _link(linked: _Partners, first: str, second: str) -> None:
    linked[first].add(second)
    linked[second].add(first)
