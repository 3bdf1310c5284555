"""Run the named benchmarks, or all of them, and print the results as Markdown tables."""

import importlib
import os
import subprocess
import sys

TOPICS = (
    "play",
    "diffusion",
    "stepping",
    "formulas",
    "rules",
    "scaling",
    "startup",
    "loading",
    "theory",
    "diffusion_theory",
    "studies",
    "app",
)


def report(topic: str) -> None:
    print(f"\n### {topic}\n\n| Workload | Measured | Target | Met |\n| --- | --- | --- | --- |")
    for row in importlib.import_module(f"{__package__}.{topic}").measure():
        verdict = {True: "yes", False: "**no**", None: ""}[
            row.met if row.met is None else bool(row.met)
        ]
        print(f"| {row.workload} | {row.measured} | {row.target} | {verdict} |", flush=True)


if __name__ == "__main__":
    topics = sys.argv[1:] or TOPICS
    if len(topics) == 1:
        report(topics[0])
    else:  # each in its own process, so that none inherits another's threads or memory
        runs = [
            subprocess.run([sys.executable, "-m", "benchmarks", t], env=os.environ) for t in topics
        ]
        sys.exit(max(run.returncode for run in runs))
