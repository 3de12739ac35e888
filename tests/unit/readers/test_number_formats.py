from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xai_core.readers.number_formats import format_number

EPOCH = datetime(1899, 12, 30)


@pytest.mark.parametrize(
    ("value", "format_code", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12345678901234.0, "General", "12345678901234"),
        (42, "00000", "00042"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.0#", ".5"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (0, '0;-0;"none"', "none"),
        (0.125, "0.0%", "12.5%"),
        (12345, "0.00E+00", "1.23E+04"),
        (1_500_000, '0.0,," M"', "1.5 M"),
        (3, "0.00\\ [$€-407]", "3.00 €"),
        (7, "@", "7"),
        (1.5, "# ?/?", "1.5"),
        (5, "[>3]0.0;0.00", "5"),
        (45415, "dd/mm/yyyy;@", "03/05/2024"),
        (45415, "dd.mm.yy", "03.05.24"),
        (45415, "[$-409]ddd, d mmmm yyyy", "Fri, 3 May 2024"),
        (45415.55, "m/d/yy h:mm AM/PM", "5/3/24 1:12 PM"),
        (61.5 / 86_400, "mm:ss.0", "01:01.5"),
        (1.5, "[h]:mm", "36:00"),
        (-1, "yyyy", "-1"),
        (1e300, "yyyy", "1e+300"),
    ],
)
def test_format_number_format_code_returns_displayed_text(value, format_code, expected):
    assert format_number(value, format_code, EPOCH) == expected


@given(st.floats(), st.text('0#?.,;%Ee+ymdhs[]$"\\_*@/', max_size=10))
def test_format_number_any_format_code_returns_text(value, format_code):
    assert isinstance(format_number(value, format_code, EPOCH), str)
