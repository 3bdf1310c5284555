"""What a user can state about a network file where the file itself leaves room for doubt."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Format = Literal["table", "xlsx", "graphml", "gexf", "gml", "pajek", "matrixmarket"]
Layout = Literal["edges", "matrix"]
Missing = Literal["error", "zero", "one", "skip"]
BothWays = Literal["sum", "mean"]
Decimal = Literal[".", ","]


class ReadOptions(BaseModel):
    """How to read a network. Whatever is left out is taken from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    directed: bool | None = Field(default=None, description="Whether links go one way only.")
    reverse: bool = Field(default=False, description="Let an edge from u to v mean v senses u.")
    format: Format | None = Field(default=None, description="The format of the file.")
    layout: Layout | None = Field(
        default=None, description="Whether a table lists edges or is an adjacency matrix."
    )
    sheet: str | int | None = Field(
        default=None, description="The sheet of a workbook, by name or by number from 1."
    )
    block: str | None = Field(
        default=None, description="The cells of a table that hold the network, such as A1:P16."
    )
    header: bool | None = Field(
        default=None, description="Whether the first row of a table names its columns."
    )
    source_column: str | int | None = Field(
        default=None, description="The column where edges start, by name or by number from 1."
    )
    target_column: str | int | None = Field(
        default=None, description="The column where edges end, by name or by number from 1."
    )
    weight: str | int | None = Field(
        default=None, description='The column or edge attribute of link strengths, or "none".'
    )
    probability: str | int | None = Field(
        default=None, description='The column or edge attribute of link probabilities, or "none".'
    )
    label: str | None = Field(
        default=None, description="The node attribute of a graph file that gives the players' ids."
    )
    missing: Missing = Field(
        default="error",
        description="What an empty cell means: an error, no link, a weight of 1, or a row to skip.",
    )
    both_ways: BothWays | None = Field(
        default=None,
        description="How the weights of u to v and v to u combine in a network made undirected.",
    )
    separator: str | None = Field(
        default=None, description='The character between cells, or "tab" or "space".'
    )
    decimal: Decimal | None = Field(default=None, description="The decimal mark.")
    encoding: str = Field(
        default="utf-8", description="The encoding of a text file, such as cp1252 or utf-16."
    )
