"""What a slow step shows in a log and in a terminal, and that a quick one shows nothing."""

import os
import sys
import time

import pytest

from crossneedle.io import notices
from crossneedle.io.jobs import reporting
from crossneedle.io.notices import progress, with_progress


@pytest.fixture
def every_step_is_slow(monkeypatch):
    for name in ("_SLOW_SECONDS", "_SECONDS_BETWEEN_LOG_LINES", "_SECONDS_BETWEEN_REDRAWS"):
        monkeypatch.setattr(notices, name, 0.01)


def read_until(text, read):
    shown, deadline = "", time.monotonic() + 60
    while text not in shown:
        assert time.monotonic() < deadline, shown
        shown += read()
        time.sleep(0.01)
    return shown


def test_a_quick_job_shows_nothing_but_what_it_always_reports(tmp_path, capsys):
    with reporting(tmp_path / "logs" / "count_pairs.log"):
        assert list(with_progress("abc", "Counting", "letters")) == ["a", "b", "c"]
        assert capsys.readouterr().err == ""
        with progress("granite", 2, "answers", always=True) as step:
            step.update(2)
    (line,) = capsys.readouterr().err.strip().splitlines()
    assert line.startswith("granite: 2/2 answers |")


def test_a_slow_job_shows_its_name_or_its_innermost_count_in_a_log(tmp_path, capsys, every_step_is_slow):
    def read():
        return capsys.readouterr().err

    with reporting(tmp_path / "logs" / "models" / "granite" / "plan_shards.log"):
        shown = read_until("Plan shards (granite): 00:0", read)
        for done, _ in enumerate(with_progress("ab", "Counting", "letters")):
            shown += read_until(f"Counting: {done}/2 letters", read)
    shown += read()
    assert "Counting: 2/2 letters" in shown
    assert shown.count("\r") == shown.count("\n")
    assert "\x1b" not in shown


def test_a_terminal_gets_one_line_that_is_redrawn_and_then_wiped(monkeypatch, every_step_is_slow):
    monkeypatch.setattr(notices, "_SLOW_SECONDS", 3600)
    screen, device = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as seen, os.fdopen(device, "w") as terminal:
        monkeypatch.setattr(sys, "stderr", terminal)
        with progress("Drawing", 3, "figures") as step:
            shown = read_until("0/3 figures", lambda: seen.read(4096).decode())
            step.update()
            shown += read_until("1/3 figures", lambda: seen.read(4096).decode())
        print("(end)", end="", file=terminal, flush=True)
        shown += read_until("(end)", lambda: seen.read(4096).decode())
    assert "\n" not in shown
    assert shown.endswith("\r\x1b[K(end)")
