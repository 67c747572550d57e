"""What the next run asks of a FAKE translator behind an API that gave no answer."""

import pytest

from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from support.translators import Stage, backwards

SOURCE = "Schools will get more money, but the new bridge must wait."
FAILED, ENGLISH, GOOD = Reply("failed", details={"error": "the gateway broke"}), SOURCE, backwards(SOURCE)


def attempts_asked(stage, *replies):
    """By round, in a run in which each attempt gets its reply."""
    stage.reply = lambda source, attempt: replies[attempt] if source == SOURCE else backwards(source)
    if GOOD in replies:
        assert stage.translate()["town-budget"][1] == GOOD
    else:
        with pytest.raises(UserError, match="no usable translation of 1 paragraph"):
            stage.translate()
    return [[one.payload.attempt for one in calls if one.payload.source == SOURCE] for calls in stage.rounds]


def test_each_run_asks_again_until_the_outage_is_over(tmp_path):
    stage = Stage(tmp_path)
    for _ in range(2):
        assert [*map(sorted, attempts_asked(stage, FAILED, FAILED, FAILED))] == [[0], [1, 2]]
    assert attempts_asked(stage, GOOD, GOOD, GOOD) == [[0]]
    assert attempts_asked(stage, GOOD, GOOD, GOOD) == []


def test_only_attempts_that_failed_are_asked_again_and_once_a_run(tmp_path):
    stage = Stage(tmp_path)
    attempts_asked(stage, ENGLISH, FAILED, ENGLISH)
    assert attempts_asked(stage, ENGLISH, FAILED, ENGLISH) == [[1]]
    assert attempts_asked(stage, ENGLISH, GOOD, ENGLISH) == [[1]]


def test_a_good_retry_stands_although_the_first_attempt_failed(tmp_path):
    stage = Stage(tmp_path)
    attempts_asked(stage, FAILED, GOOD, FAILED)
    assert attempts_asked(stage, FAILED, GOOD, FAILED) == []
