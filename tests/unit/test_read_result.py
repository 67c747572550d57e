import pytest

from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import from_rows, write_result
from crossneedle.domain.errors import UserError
from crossneedle.tables.tsv import read_result

WINS = "tables/wins.tsv"


def test_a_study_is_read_by_its_path_as_text(tmp_path):
    write_result(tmp_path, WINS, from_rows([{"winner": "deu", "wins": 3}], COLUMNS[WINS]))
    assert read_result(str(tmp_path), WINS).select("winner", "wins").rows() == [("deu", 3)]
    assert read_result(tmp_path, "tables/cells.tsv").is_empty()


def test_what_is_no_study_or_no_table(tmp_path):
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(UserError, match="holds no results"):
            read_result(folder, WINS)
    with pytest.raises(UserError, match=r"Did you mean 'tables/wins\.tsv'"):
        read_result(tmp_path, "tables/wins")
