import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etsbook import DataError
from etsbook.history.numbers import read_numbers


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", " .", "'.", "\xa0,"]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}", "R$ {}", "{} pcs"]),
    st.sampled_from(["-{}", "({})", "{}-", "−{}"]),
)
def test_formatted_money_reads_back(cents, marks, dress, minus):
    plain = (f"{abs(amount) / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents)
    cells = [
        dress.format(minus.format(text) if amount < 0 else text) for amount, text in zip(cents, plain, strict=True)
    ]
    assert read_numbers(cells).values == [amount / 100 for amount in cents]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "2,5"], None, [1.234, 2.5]),
        (["1,234", "1,234,567"], None, [1234, 1234567]),
        (["1.234", "0.125"], ";", [1.234, 0.125]),
        (["1.234", "987"], ";", [1234, 987]),
        (["1,234", "987"], "\t", [1234, 987]),
        (["1,234", "4321"], None, [1.234, 4321]),
        (["1,234", "2,345"], ",", [1234, 2345]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["€1.234"], None, [1234]),
        (["12,34,567", "($5)", "$ -", "12.5%", "1e3", 7], None, [1234567, -5, 0, 0.125, 1000, 7]),
        (["", " ", "n/a", "#N/A", "-", "NaN", None], None, [None] * 7),
    ],
)
def test_the_column_decides(cells, separator, expected):
    numbers = read_numbers(cells, separator=separator)
    assert (numbers.values, numbers.faults) == (expected, {})


@pytest.mark.parametrize(
    ("cells", "separator"), [(["1.234", "2.345"], ";"), (["1,234"], "\t"), (["987", "1.023"], ",")]
)
def test_a_mark_that_could_be_either_is_asked_about(cells, separator):
    with pytest.raises(DataError, match=r"could be 1\.\d+ or 1\d+.*--decimal"):
        read_numbers(cells, separator=separator)
    point, comma = (read_numbers(cells, decimal).values[-1] for decimal in ("point", "comma"))
    assert max(point, comma) == pytest.approx(1000 * min(point, comma))


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ("1.5", "decimal comma"),
        ("1.23.4", "not a number"),
        ("12k", "not a number"),
        ("(5", "not a number"),
        ("inf", "not a number"),
        (True, "not a number"),
        ("#REF!", "spreadsheet error"),
        ("1e31", "limit"),
        (10**400, "limit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_cell_is_never_guessed(cell, fault):
    numbers = read_numbers(["1,5", "2,25", cell])
    assert numbers.values == [1.5, 2.25, None]
    assert fault in numbers.faults[2]
