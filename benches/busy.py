"""A benchmark world that is full of gates, evidence, hooks, boards and invariants, and a script for it.

It is made of districts that never read each other, so a larger world only adds unrelated content.
"""
import json
import random
from collections.abc import Iterator
from pathlib import Path

from peers.workload import LEARNABLE, leaves
from peers.workload import world as plain_world

DISTRICTS = 10  # at scale 1
JOBS = 20  # in each district


def district(d: int) -> dict[str, list[dict]]:
    who, stock, fame = f"p{d}", f"var[stock{d}]", f"var[fame{d}]"
    skills = leaves(LEARNABLE)
    return {
        "vars": [{"id": f"stock{d}", "start": 0}, {"id": f"fame{d}", "start": 0}],
        "profiles": [{"id": who, "level": 5, "downtime": True, "training": {"craft": 0}}],
        "deeds": [{"id": f"gather{d}", "evidence": {"*": stock}}, {"id": f"errand{d}"}],
        "jobs": [
            {"id": f"job{d}.{j}", "kind": f"{('gather', 'errand')[j % 2]}{d}", "need": 5 + 40 * j, "money": 10, "rep": 1,
             "group": f"district{d}",
             "requires": {"unknown": f"{fame} >= {j} and {who}.level >= 2"},
             "apply": [f"add {fame} 1", f"xp {who} 50", f"award {who} step{d}.{j // 5}"]}
            for j in range(JOBS)
        ],
        "milestones": [
            {"id": f"step{d}.{m}", "points": 10, "receipts": [who], "apply": [f"unlock lesson{d}.{m}"]}
            for m in range(JOBS // 5)
        ],
        "offers": [
            {"id": f"lesson{d}.{m}", "profile": who, "kind": "skill", "training": "craft", "target": 2 + 2 * m,
             "requires": {"unknown": f"{fame} > {m}"}}
            for m in range(JOBS // 5)
        ],
        "boards": [{
            "id": f"board{d}", "slots": 3, "keep": 2, "auto": True, "apply": [f"xp {who} 5"],
            "posts": [{"kind": f"gather{d}", "need": [3, 9], "money": "2 * need"},
                      {"kind": f"errand{d}", "need": [2, 5], "money": 7, "requires": {"unknown": f"{fame} >= 1"}}],
        }],
        "actions": [
            {"id": f"gather{d}", "apply": [f"add {stock} 1", f"use {who} {skills[d % len(skills)]}"]},
            {"id": f"errand{d}", "requires": {"hurt": f"{who}.hp > 0"}, "apply": [f"count errand{d}"]},
        ],
        "invariants": [{"id": f"sane{d}", "holds": f"{stock} >= 0 and {who}.xp >= 0"}],
    }


def world(scale: int) -> dict:
    plain = plain_world(1)
    content = {
        "skills": plain["skills"], "levels": plain["levels"],
        "attributes": [{"id": "strength", "default": 10, "price": 10, "capacity": "hp"}],
        "trainings": [{"id": "craft", "attribute": "strength"}],
    }
    for d in range(DISTRICTS * scale):
        for section, entries in district(d).items():
            content.setdefault(section, []).extend(entries)
    return content


def script(steps: int, dice: random.Random) -> Iterator[str]:
    """Plays in the first ten districts only, so it is the same script at every scale."""
    for _ in range(steps):
        d, j, pick = dice.randrange(DISTRICTS), dice.randrange(JOBS), dice.random()
        if pick < 0.8:
            yield f"do {('gather', 'errand')[pick < 0.3]}{d}"
        elif pick < 0.98:
            yield f"{('take', 'hand-in')[pick < 0.89]} job{d}.{j}"
        else:
            yield f"buy lesson{d}.{j // 5}"


def write(folder: Path, steps: int, scale: int, seed: int = 1) -> None:
    (folder / "content").mkdir(parents=True, exist_ok=True)
    (folder / "content/world.json").write_text(json.dumps(world(scale), indent=1))
    (folder / "play.play").write_text("\n".join(script(steps, random.Random(seed))) + "\n")
