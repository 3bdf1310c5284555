"""What the side panel and the inspector say, as the data that browser/report.vue shows."""

from typing import Any

import numpy as np

from ...agents.errors import InputError
from .drawing.sketch import number
from .theory import Inquiry
from .visit import Visit

type Block = dict[str, Any]
"""Any of `title`, `verdict`, `value`, `note`, `facts`, `ranking` and `folded` paragraphs."""

_RANKED = 5


def _unanswered(inquiry: Inquiry) -> list[Block]:
    if inquiry.error is None:
        return [{"note": "Working it out…"}]
    known = isinstance(inquiry.error, InputError)
    return [{"note": str(inquiry.error) if known else "This could not be worked out here."}]


def assumptions(visit: Visit) -> list[Block]:
    """The paper's assumptions, for the settings now in force."""
    spell = visit.theory.spells[-1] if visit.theory.spells else None
    if spell is None or spell.inquiry.answer is None:
        return _unanswered(spell.inquiry if spell else visit.theory.policy)
    stated = visit.base.model == "gradient-play"  # whose details give their own numbers
    blocks: list[Block] = [
        {
            "title": found.name,
            "verdict": found.verdict,
            "value": "" if found.value is None or stated else number(found.value),
            "note": found.detail,
        }
        for found in spell.inquiry.answer.assumptions
    ]
    notes = ["While this tab is open, the charts also show the paper's bound, if one applies."]
    if spell.start:
        notes = ["After a change, theory's curves stop. Only its steady levels still apply."]
    if not spell.is_plain:
        notes = ["Theory's curves stop while an agent is away or held, or a link is edited. "
                 "These verdicts are for the settings alone."]  # fmt: skip
    return blocks + [{"note": note} for note in spell.inquiry.answer.notes + notes]


def policy(visit: Visit) -> list[Block]:
    inquiry = visit.theory.policy
    if (answers := inquiry.answer) is None:
        return _unanswered(inquiry)
    names = {
        "total_activity": "Total activity",
        "welfare": "Welfare at equilibrium",
        "optimal_welfare": "At the social optimum",
        "price_of_anarchy": "Price of anarchy",
    }
    facts = [(name, number(answers[k], 4)) for k, name in names.items() if answers[k] is not None]
    blocks: list[Block] = [{"title": "Welfare, on the expected network", "facts": facts}]
    if (falls := answers["intercentrality"]) is not None:
        note = "How far total activity falls if one player is removed."
        ranking = _ranking(visit, falls, removable=True)
        blocks.append({"title": "Key players", "note": note, "ranking": ranking})
    if (incentives := answers["incentives"]) is not None:
        welfare = number(answers["welfare_with_incentives"], 4)
        sizes = incentives if incentives.ndim == 1 else np.linalg.norm(incentives, axis=1)
        note = f"These changes to players' benefits raise welfare most, to {welfare}."
        ranking = _ranking(visit, sizes)
        blocks.append({"title": "Where to spend the budget", "note": note, "ranking": ranking})
    return blocks + [{"note": note} for note in answers["notes"]]


def _ranking(visit: Visit, values: np.ndarray, removable: bool = False) -> list[dict[str, Any]]:
    """The largest few. Players who were removed stay listed, so that they can be brought back."""
    labels, away = visit.run.scene.labels, visit.run.scene.engine.situation.away
    values = np.nan_to_num(values)
    order = np.argsort(-(values if removable else np.abs(values)).round(9), kind="stable")
    rows = [row for row in order.tolist() if labels[row] not in away][:_RANKED]
    rows += [row for row, label in enumerate(labels) if removable and label in away][:_RANKED]
    largest = np.abs(values).max() or 1.0
    return [
        {
            "agent": str(row),
            "name": labels[row],
            "share": round(float(abs(values[row]) / largest), 3),
            "value": "away" if labels[row] in away else number(values[row]),
            "button": ("Return" if labels[row] in away else "Remove") if removable else "",
        }
        for row in rows
    ]


def inspection(visit: Visit, agent: int) -> dict[str, Any]:
    run, scene = visit.run, visit.run.scene
    neighbours = "Pause to see whom it hears."
    if (heard := visit.heard()) is not None:
        listed = ", ".join(scene.labels[int(other)][:24] for other in heard[:8]) or "nobody"
        verb = "Hears" if scene.present()[agent] else "Would hear"
        neighbours = f"{verb} {listed}" + f" and {len(heard) - 8} more" * (len(heard) > 8)
    if visit.linking:
        neighbours = f"To {visit.linking} a link, click the agent at its other end."
    label, contest = scene.labels[agent], run.contest
    presence = "Return" if label in scene.engine.situation.away else "Remove"
    buttons = [("presence", presence), ("cut", "Cut a link"), ("add", "Add a link")]
    facts, score = scene.facts(agent), ""
    if contest and contest.agent == agent:
        buttons.insert(0, ("hand back", "Hand back"))
        yours, theirs = contest.scores(scene.engine)
        leader = "You lead." if yours < theirs else "The learner leads." if yours > theirs else ""
        score = f"Mean regret: you {number(yours)}, the learner {number(theirs)}. {leader}"
        if run.round == contest.began:
            score = "Press Play, and try to have less regret than the learner would."
    elif scene.playable(agent, run.reach):
        buttons.insert(0, ("take over", "Take over"))
    return {
        "agent": str(agent),
        "name": f"{scene.agent_name} {label}",
        "absent": not scene.present()[agent],
        "facts": facts,
        "neighbours": neighbours,
        "linking": visit.linking,
        "buttons": buttons,
        "score": score,
        "legend": scene.cost_chart(agent, run.reach).legend(),
    }
