"""`netgames list`."""

from .common import console


def list_bundled() -> None:
    """Describe the bundled experiments and studies."""
    from rich.table import Table

    from ...model.experiments.catalogue import bundled, parse
    from ...model.sources import Source

    def tables(collection: str) -> dict[str, dict[str, str]]:
        return {name: parse(Source.read(path)) for name, path in bundled(collection).items()}

    experiments = tables("experiments")
    teams = {name: t for name, t in experiments.items() if t.get("model") == "competing-diffusion"}
    sections = {
        "Gradient play: netgames run NAME": {
            n: t for n, t in experiments.items() if n not in teams
        },
        "Competing diffusion: netgames run NAME": teams,
        "Studies: netgames sweep NAME": tables("studies"),
    }
    terminal = console()
    for heading, entries in sections.items():
        table = Table(box=None, show_header=False)
        table.add_column(style="cyan", min_width=20, no_wrap=True)
        for name, settings in entries.items():
            table.add_row(name, settings.get("description", ""))
        terminal.print(heading, style="bold")
        terminal.print(table, "")
