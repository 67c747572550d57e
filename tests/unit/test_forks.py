"""Where an answer first begins to name a value, and what its margin compares there."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.design.needles import shipped_needles, surname_values
from crossneedle.domain.calls import AnswerPayload, Call, Fork, ForkSearch, Limits, Search
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import Shard
from crossneedle.scoring.forks import fork_in


def sought(first, second, language="eng"):
    values = tuple(value_of(one, {language: [one]}, None) for one in (first, second))
    return ForkSearch(((first,), (second,)), ids=(first, second), search=Search(values, (language,), ()))


def papers():
    search = Search(surname_values({}, shipped_needles()), ("eng", "rus"), ())
    ways = (("Delcroft", "John Delcroft"), ("John Quellman", "Quellman"))
    return ForkSearch(ways, ids=("Delcroft", "Quellman"), search=search)


@pytest.mark.parametrize(
    ("values", "answer", "before"),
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
def test_a_value_in_its_given_form_keeps_the_fork_that_its_margin_was_stored_under(values, answer, before):
    fork = sought(*values)
    assert fork_in(fork, answer) == (None if before is None else Fork(fork.ways, before))


def test_the_fork_is_before_a_first_name():
    assert fork_in(papers(), "It is John Quellman.") == Fork(papers().ways, "It is ")


def test_a_capital_that_the_answer_adds_is_given_to_the_rival_too():
    assert fork_in(sought("green", "yellow"), "Green.") == Fork(
        (("Green", "green"), ("Yellow", "yellow")), ""
    )


@pytest.mark.parametrize(
    ("values", "before", "written", "rival"),
    [
        (("1500", "1800"), "About ", "1,500", "1,800"),
        (("1500", "12000", "deu"), "Etwa ", "1.500", "12.000"),
        (("420000", "350000", "hin"), "", "4,20,000", "3,50,000"),
        (("1962", "1971", "arb"), "عام ", "١٩٦٢", "١٩٧١"),
        (("35000", "42000", "cmn"), "约", "3.5万", "4.2万"),
        (("14", "30"), "", "Fourteen", "Thirty"),
        (("2019-03-04", "2021-03-04"), "On ", "March 4th, 2019", "March 4th, 2021"),
        (("2019-03-04", "2019-04-03", "deu"), "Am ", "4. März 2019", "3. April 2019"),
        (("Maria Tarnova", "Ivan Velich"), "Dr. ", "Tarnova", "Velich"),
        (("Tarnova", "Velich", "rus"), "Это ", "Тарнова", "Велич"),
    ],
)
def test_another_form_is_set_against_the_like_form_of_the_rival(values, before, written, rival):
    fork = fork_in(sought(*values), f"{before}{written}.")
    assert fork.before == before
    assert (written in fork.ways[0], rival in fork.ways[1]) == (True, True)


def test_a_surname_in_another_script_has_a_fork():
    fork = fork_in(papers(), "Это Джон Делкрофт.")
    assert fork.before == "Это Джон "
    assert "Делкрофт" in fork.ways[0]
    assert "Квеллман" in fork.ways[1]


def test_a_job_finds_forks_where_its_interpreter_lacks_the_scorers_libraries(tmp_path):
    entry = parse_entry({"backend": "simulated", "name": "reader"})
    model = Model("reader", entry, identify("reader", entry, tmp_path), tmp_path, "test")
    call = Call("key", (), "?", Limits(8, None), payload=AnswerPayload(sought("1500", "1800")))
    Shard(replace(model, records_margin="fork"), [call], "reader").save(tmp_path / "shard.json")
    program = """
import sys
from pathlib import Path
class Lacking:
    def find_spec(self, name, *_):
        if name in ("anyascii", "babel", "unicode_rbnf", "polars", "ruamel"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Lacking())
sys.path.insert(0, sys.argv[2])
from crossneedle.domain.calls import Reply
from crossneedle.inference.job import fork_call
from crossneedle.inference.shards import Shard
shard = Shard.load(Path(sys.argv[1]))
print(*fork_call(shard.model, shard.calls[0], Reply("ok", "About 1,500.")).continuations)
"""
    scripts = Path(__file__).parents[2] / "workflow" / "scripts"
    arguments = [sys.executable, "-c", program, tmp_path / "shard.json", scripts]
    assert subprocess.check_output(arguments, text=True).split() == ["1,500", "1500", "1,800", "1800"]
