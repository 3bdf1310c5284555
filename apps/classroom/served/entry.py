"""The module that Solara serves. Each visitor gets a visit, and so a model, of their own."""

# pyright: reportPrivateImportUsage=false

from typing import Any

import solara

from .. import page
from . import server


@solara.component
def Layout(children: list[Any]) -> solara.Element:
    return solara.v.Html(tag="div", children=children)


@solara.component
def Page() -> solara.Element:
    query = solara.use_router().search or ""
    visit = solara.use_memo(lambda: server.welcome(query), [])
    return page.Page(visit)
