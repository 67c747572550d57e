"""Values as users type them. The cases are model-written."""

import pytest

from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.domain.errors import UserError


def read(rows, kind=None):
    return value_of("id", {language: row.split("|") for language, row in rows.items()}, kind)


@pytest.mark.parametrize(
    ("rows", "kind", "quantity"),
    [
        ({"deu": "1.500"}, "number", "1500"),
        ({"eng": "1.500"}, "number", "1.5"),
        ({"eng": "1,500", "deu": "1,500"}, "number", "1500"),
        ({"rus": "1\u00a0500,25"}, "number", "1500.25"),
        ({"hin": "12,34,567"}, "number", "1234567"),
        ({"eng": "2,5"}, "number", "2.5"),
        ({"deu": "0.125"}, "number", "0.125"),
        ({"deu": "1.125", "eng": "1.125|1.1250"}, "number", "1.125"),
        ({"eng": "35%", "tur": "%35"}, "number", "35"),
        ({"eng": "$4"}, "number", "4"),
        ({"eng": "−5"}, "number", "-5"),
        ({"arb": "١٩٦٥"}, "number", "1965"),
        ({"eng": "1962.0", "cmn": "1962年", "tha": "2505"}, "number", "1962"),
        ({"cmn": "61.2万", "tur": "612 bin", "rus": "612 тыс."}, "number", "612000"),
        ({"eng": "$2.35 million", "deu": "2,35 Mio. Dollar"}, "number", "2350000"),
        ({"eng": "fourteen|14", "deu": "vierzehn"}, "number", "14"),
        ({"eng": "2019-03-04 00:00:00"}, "date", "2019-03-04"),
        ({"eng": "March 4th, 2019", "rus": "4 марта 2019 года", "cmn": "2019年3月4日"}, "date", "2019-03-04"),
        ({"vie": "ngày 4 tháng 11 năm 2019", "tha": "4 พฤศจิกายน 2562"}, "date", "2019-11-04"),
        ({"deu": "04.03.2019"}, "date", "2019-03-04"),
        ({"eng": "04/03/2019", "deu": "3. April 2019"}, "date", "2019-04-03"),
        ({"eng": "March 2019", "deu": "2019-03"}, "date", "2019-03"),
        ({"eng": "4 March"}, "date", "--03-04"),
        ({"eng": "12 km", "cmn": "12千米"}, "text", "12"),
        ({"eng": "5 miles", "deu": "8 km"}, "text", None),
        ({"eng": "Apollo 11"}, "text", None),
        ({"eng": "3M"}, "text", None),
        ({"eng": "007"}, "text", None),
        ({"eng": "1.2.3"}, "text", None),
        ({"eng": "2019-02-30"}, "text", None),
        ({"eng": "copper"}, "text", None),
        ({"tlh": "1500"}, "number", "1500"),
    ],
)
def test_kind_and_quantity_are_inferred(rows, kind, quantity):
    value = read(rows)
    assert (value.kind, value.quantity) == (kind, quantity)


@pytest.mark.parametrize(
    ("written", "kind", "quantity"),
    [
        ("about 40 km", "number", "40"),
        ("a dozen", "number", None),
        ("1962", "date", "1962"),
        ("Monday, 4 March 2019", "date", "2019-03-04"),
        ("the 5th century", "date", None),
        ("1984", "name", None),
    ],
)
def test_a_declared_kind_holds(written, kind, quantity):
    value = read({"eng": written}, kind)
    assert (value.kind, value.quantity, value.spellings) == (kind, quantity, (written,))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"eng": "04/03/2019"}, "can mean 2019-03-04 or 2019-04-03"),
        ({"eng": "1,234", "deu": "1,234"}, "can mean 1.234 or 1234"),
        ({"eng": "1.5", "deu": "1.500"}, r"'1.5' \(eng\) is 1.5, '1.500' \(deu\) is 1500"),
        ({"eng": "12", "deu": "14 km"}, "differs between languages"),
        ({"eng": "2019-03-04", "deu": "5. März 2019"}, "differs between languages"),
    ],
)
def test_doubt_is_an_error(rows, message):
    with pytest.raises(UserError, match=message):
        read(rows)
