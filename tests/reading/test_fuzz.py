"""Whatever the bytes and the options, the outcome is a table or an InputError."""

import io
import random

import pytest

from gdreg import InputError, read_table

SEEDS = [
    "x,y,g\n1.5,2,a\n2.5,3,b\n3.5,5,a\n4,7,b\n5,8,a\n",
    'Title\n\n"";"x";"y"\n"1";1,5;1.200\n"2";2,5;950\n"3";NA;2.300,5\n',
    '"x" "y"\n"a" 1 2\n"b" 3 4\n"c" 5 7\n',
    "1\t$2\t5%\n3\t$4\t6%\n5\t$9\t7%\n",
    "# note\nsep=|\n2019|2020\nTRUE|1\nfalse|2\nTotal|3\n",
    "x\n1\n2\n",
]
PIECES = [
    *',;\t| \n\r".-#$%?*01e()\\\'', "\r\n", "\n\n", ",,", '""', "NA", "inf", "1e999", "9" * 400,
    "9" * 20, "Total", "TRUE", "é", "€", "\u00a0", "\ufeff", "\x0c", "\x1c", "\x01", "²", "٣",
    "sep=", "x", "1.234", "1,234", "Unnamed: 0",
]  # fmt: skip
OPTIONS = {
    "sep": [",", ";", "space", "\t", ".", "\\"],
    "decimal": [".", ","],
    "header": [True, False, 1, 2, 5, 99],
    "encoding": ["utf-8", "utf-16", "cp1252", "utf-7", "hex"],
    "missing": ["1", -9, [], ["a", "NA"]],
}


def mutant(rng):
    text = rng.choice(SEEDS)
    for _ in range(rng.choice([1, 2, 4, 12])):
        at, cut = rng.randrange(len(text) + 1), rng.choice([0, 0, 1, 3, 30])
        text = text[:at] + rng.choice(["", *PIECES]) + text[at + cut :]
    options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.1}
    return text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace"), options


@pytest.mark.parametrize("seed", range(4))
def test_a_table_or_an_input_error(seed):
    rng, tables = random.Random(seed), 0
    for _ in range(500):
        data, options = mutant(rng)
        try:
            table = read_table(io.BytesIO(data), **options)
        except InputError:
            continue
        assert table.size and table.columns.is_unique, (data, options)
        tables += 1
    assert 100 < tables < 500
