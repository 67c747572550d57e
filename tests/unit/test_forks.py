"""Where an answer first begins to name a value."""

import pytest

from crossneedle.domain.forks import Fork


@pytest.mark.parametrize(
    ("ways", "answer", "before"),
    [
        (("15", "150"), "There are 150 rooms, not 15.", "There are "),
        (("15", "18"), "In 2015 it had 18.", "In 2015 it had "),
        (("15", "18"), "About 15,000 or 3.18", None),
        (("15", "18"), "有18间", "有"),
        (("Ann", "Joe"), "The announcer is Joe", "The announcer is "),
        (("Orvell", "Tasman"), "Es ist Orvells Haus", "Es ist "),
        (("Orvell", "Tasman"), "<think>Orvell?</think>Tasman", "<think>Orvell?</think>"),
        (("Orvell", "Tasman"), "Nobody says.", None),
    ],
)
def test_the_fork_is_before_the_first_value_that_is_said(ways, answer, before):
    fork = Fork(tuple((way,) for way in ways)).in_answer(answer)
    assert (fork and fork.before) == before


def test_a_capital_that_the_answer_adds_is_given_to_the_rival_too():
    assert Fork((("green",), ("yellow",))).in_answer("Green.") == Fork(
        (("Green", "green"), ("Yellow", "yellow")), ""
    )
