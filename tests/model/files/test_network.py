"""Input that is wrong, damaged or too large ends in a message."""

import contextlib
import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netgames.agents.errors import InputError
from netgames.model.files import read_network

ENTITY = '<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "aaaa">]>'


def edited(book, change):
    """The workbook with the XML of its first sheet changed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w", 8) as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, change(text) if name.endswith("sheet1.xml") else text)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"1 2\n" * 10**6, mtime=0), "unpacked.*limit is 100,000"),
        (b"1 2\n" * 10**5, "limit is 100,000"),
        (gzip.compress(b"1 2\n2 3\n", mtime=0)[:-6], "damaged gzip"),
        (ENTITY + "<graphml>&a;</graphml>", "entities"),
        (ENTITY + "<gexf>&a;</gexf>", "entities"),
        ("<graphml><graph>", "Cannot read file.csv as GraphML"),
        ("graph [ node [ id", "Cannot read file.csv as GML"),
        ("*Vertices 40000000\n*Edges\n1 2\n", "number of nodes"),
        ("% sym unweighted\n% 1 40000000 40000000\n1 2\n", "number of nodes"),
        ("%%MatrixMarket matrix coordinate real general\n4000000 4000000 1\n1 2 1\n", "of nodes"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 9999999999\n1 2 1\n", "too short"),
        ("%%MatrixMarket matrix array real general\n99999 99999\n1\n", "too short"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 1,5\n", "decimal points"),
        ("," * 1000 + "x" + "\n" * 1000, "number of cells"),
        ("<html><body>Not found</body></html>", "no format"),
        (b"\xd0\xcf\x11\xe0 and so on", "Save it as xlsx"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_damaged_and_oversized_files(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, size_limit=100_000)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + " " * 10**6, "unpacked.*limit"),
        (lambda xml: ENTITY + xml, "Cannot read"),
        (lambda xml: xml.replace('<row r="2"', '<row r="2000000000"'), "number of rows"),
    ],
)
def test_workbooks_are_held_to_the_limits(read, workbook, change, message):
    book = workbook(Ties=[["from", "to"], ["a", "b"]])
    assert read(edited(book, str), size_limit=100_000).summary()["edges"] == 1
    with pytest.raises(InputError, match=message):
        read(edited(book, change), size_limit=100_000, sheet=1)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("no-such-file.csv", {}, "Cannot read no-such-file.csv"),
        (np.ones((2, 3)), {}, "square"),
        (np.ones((2, 2), complex), {}, "real numbers"),
        (np.ones((2, 2)), {"drected": True}, "drected.*directed"),
        (np.ones((2, 2)), {"missing": "guess"}, "missing.*'zero'"),
        (42, {}, "type int"),
    ],
)
def test_wrong_arguments(source, options, message):
    with pytest.raises(InputError, match=message):
        read_network(source, **options)


cell = st.sampled_from(
    ["", "0", "1", "2", "0.5", "a", "b", "source", "target", "#", '"', "-", "{}"]
)
options = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(["edges", "matrix"]),
        "header": st.booleans(),
        "missing": st.sampled_from(["zero", "skip"]),
        "block": st.sampled_from(["A1:B2", "B2:D4", "F9:G10"]),
        "weight": st.sampled_from([1, 3, "none"]),
    },
)


@settings(max_examples=200)
@given(st.lists(st.lists(cell, max_size=4), max_size=5), st.sampled_from(",; \t"), options)
def test_any_table_gives_a_network_or_a_message(read, rows, separator, options):
    with contextlib.suppress(InputError):
        network = read("\n".join(map(separator.join, rows)), **options)
        assert network.weights.shape == (len(set(network.ids)),) * 2
        assert "" not in network.ids
        assert network.weights.nnz and not network.weights.diagonal().any()
        assert np.isfinite(network.weights.data).all()
