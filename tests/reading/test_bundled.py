import numpy as np
import pytest

from gdreg import InputError, load
from gdreg.data.bundled import NAMES

# The shape, and a slope as R prints it.
KNOWN = {
    "anscombe": ((11, 8), "x1", "y1", 0.5001),
    "cars": ((50, 2), "speed", "dist", 3.9324),
    "mtcars": ((32, 11), "wt", "mpg", -5.3445),
    "penguins": ((344, 8), "flipper_length_mm", "body_mass_g", 49.6856),
    "wine_red": ((1599, 12), "alcohol", "quality", 0.3608),
    "wine_white": ((4898, 12), "alcohol", "quality", 0.3135),
}


@pytest.mark.parametrize("name", NAMES)
def test_shape_and_slope(name):
    (shape, x, y, slope), table = KNOWN[name], load(name)
    rows = table[[x, y]].dropna()
    assert table.shape == shape
    assert np.polyfit(rows[x], rows[y], 1)[0] == pytest.approx(slope, abs=5e-5)


def test_labels_and_missing_values():
    assert load("mtcars").loc["Fiat 128", "mpg"] == 32.4
    assert load("penguins")["sex"].isna().sum() == 11


def test_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="wine_red and wine_white"):
        load("wine")
