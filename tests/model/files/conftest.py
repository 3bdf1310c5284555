import io

import openpyxl
import pytest

from netgames.model.files import read_network
from netgames.model.sources import Source


@pytest.fixture(scope="session")
def read():
    """Read a network from the text or bytes of a file."""

    def read(content, name="file.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        return read_network(Source(name, content), **options)

    return read


@pytest.fixture(scope="session")
def edges():
    """A network's weights by pair of ids, with an undirected edge once and its ids sorted."""

    def edges(network):
        entries = network.weights.tocoo()
        pairs = zip(entries.row, entries.col, entries.data, strict=True)
        found = {(network.ids[u], network.ids[v]): weight for u, v, weight in pairs}
        if network.directed:
            return found
        assert all(found[v, u] == weight for (u, v), weight in found.items())
        return {(u, v): weight for (u, v), weight in found.items() if u < v}

    return edges


@pytest.fixture(scope="session")
def workbook():
    """The bytes of an xlsx file with these rows on these sheets."""

    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            page = book.create_sheet(title)
            for row in rows:
                page.append(row)
        book.save(file := io.BytesIO())
        return file.getvalue()

    return workbook


def _semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def _header(change):
    return lambda text: change(text.split("\n", 1)[0]) + "\n" + text.split("\n", 1)[1]


def _cells(change):
    return lambda text: "".join(change(line.split(",")) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": _semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: _semicolons(text).replace(";", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "upper-case header": _header(str.upper),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n \n,,\n"),
    "title": lambda text: "Survey of 2020\n" + text,
    "title with a comma": lambda text: "Survey, second wave\n\n" + text,
    "padded titles": lambda text: "Survey,,\nSecond wave,,\n,,\n" + text,
    "comments": lambda text: '# From "a, b\n% and c\n' + text + "# End\n",
    "all quoted": _cells(lambda row: ",".join(f'"{cell}"' for cell in row)),
    "spaces and quotes": _cells(lambda row: ", ".join(f'"{cell}"' for cell in row)),
    "empty columns at both sides": _cells(lambda row: ",".join(["", *row, ""])),
    "Excel's sep line": lambda text: "sep=;\n" + _semicolons(text),
    "everything": lambda text: (
        "\ufeffSurvey, 2020;;\n;;\n" + _semicolons(_header(str.upper)(text)) + "\n;;\n"
    ).replace("\n", "\r\n"),
}


@pytest.fixture(params=SAVED_AS)
def saved_as(request):
    """Each way in which people and spreadsheets save the same comma-separated table."""
    return SAVED_AS[request.param]
