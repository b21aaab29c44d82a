#!/usr/bin/env python3
"""Runs Milepost and its peers side by side, and prints Markdown: compare.py [JOB...] [BOOK.json...]

It needs Linux, cargo, Node.js and pip, and installs the peers under target/bench. A BOOK is a
BetterQuesting database, which `sources` and `quests` then use in place of a made-up one.
"""
import itertools
import json
import random
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import books
from harness import (MILEPOST, ROOT, WORK, Pipe, inside, json_tools, median_seconds, numba, output, peak,
                     redux, script_of, whole, world)

Rows = Iterator[tuple[str, ...]]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.1f} ms"


def us(seconds: float) -> str:
    return f"{seconds * 1e6:,.2f} µs"


def times(ratio: float) -> str:
    return f"{ratio:.1f}×"


def time_reload(pipe: Pipe, file: Path) -> float:
    """The median of seven reloads, each after the edit that the Redux script makes."""
    original = file.read_text()
    seconds = []
    for edit in range(2, 9):
        file.write_text(original.replace('"default_gain": 0.01', f'"default_gain": 0.0{edit}'))
        seconds.append(median_seconds(lambda: pipe.ask("reload"), 1))
    file.write_text(original)
    return statistics.median(seconds)


def reload() -> Rows:
    yield "100,000 steps", "Milepost", "Redux DevTools", "ratio", "goal"
    for scale, goal in (1, "5×"), (10, "20×"):
        folder = world("plain", 100_000, scale)
        peer, script = redux(folder), script_of(folder)
        with Pipe(folder) as pipe:
            before = pipe.memory()
            pipe.send(script)
            each = (pipe.memory() - before) / len(script)
            seconds = time_reload(pipe, folder / "content/world.json")
        yield f"reload, scale {scale}", ms(seconds), ms(peer["reload_ms"] / 1e3), times(peer["reload_ms"] / 1e3 / seconds), goal
        yield f"memory a step, scale {scale}", f"{each:.0f} B", f"{peer['bytes_per_step']:,} B", times(peer["bytes_per_step"] / each), "4×"


def simulate() -> Rows:
    yield "200 million skill uses", "Milepost, whole process", "Numba, inner loop", "ratio", "goal"
    folder = world("plain", 100_000, 1)
    for runs, uses in (4_000, 50_000), (200_000, 1_000):
        (folder / "day.play").write_text(f"repeat {uses} use p0 combat.melee.slashing\n")
        peer = min(numba(runs, uses)["seconds"] for _ in range(3))
        ours = whole("simulate", "day.play", "--runs", runs, "--days", 1, "--format", "csv",
                     "--track", "p0.skill[combat.melee.slashing].raw", cwd=folder)
        yield f"{runs:,} runs of {uses:,}", ms(ours), ms(peer), times(peer / ours), "2×"


def query() -> Rows:
    tools = json_tools()
    yield "2,000 saves", "`query`", *tools, "ratio", "goal", "`check`", "to `query`", "goal"
    for kind, command, name in ("plain", "save-state", "states"), ("plain", "save", "histories"), ("busy", "save", "busy"):
        folder = world(kind, 100_000, 1)
        saves, script = folder / name, script_of(folder)
        shutil.rmtree(saves, ignore_errors=True)
        saves.mkdir()
        for first in range(0, 2_000, 10):
            steps = [[*script[20 * n:20 * n + 20], f"{command} {name}/{n:04}.json"] for n in range(first, first + 10)]
            (folder / "make.play").write_text("\n".join(sum(steps, script[:200] * (kind == "plain"))))
            output(MILEPOST, "run", "make.play", "--quiet", cwd=folder)
        files = sorted(saves.iterdir())
        peers = [median_seconds(lambda: output(tool, ".state.profiles.p3.xp", *files), 3) for tool in tools.values()]
        ours, check = whole("query", name, "--select", "p3.xp", cwd=folder), whole("check", name, cwd=folder)
        label = f"{kind}, `{command}`, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB"
        yield label, ms(ours), *map(ms, peers), times(min(peers) / ours), "3×", ms(check), times(check / ours), "≤ 2×"


def frames() -> Rows:
    (WORK / "demo.play").write_text("repeat 3 morning\nplay 300\n")
    demo = inside("frames", ROOT / "content", WORK / "demo.play")
    yield "Key to frame, 99th percentile, 120×40", *demo
    yield "demo, 300 steps", *(f"{it:,.0f} µs" for it in demo.values())
    for kind in "plain", "busy":
        folder = world(kind, 1_000_000, 100)
        large = inside("frames", folder / "content", folder / "play.play")
        yield f"{kind}, scale 100, a million steps (goal ≤ 2×)", *(times(large[it] / demo[it]) for it in demo)


def travel() -> Rows:
    yield "Through the pipe", "undo", "redo", "random `goto`"
    for kind, count in itertools.product(("plain", "busy"), (10_000, 1_000_000)):
        folder, dice = world(kind, count, 1), random.Random(1)
        with Pipe(folder) as pipe:
            pipe.send(script_of(folder))
            moves = ["undo"] * 9_000, ["redo"] * 9_000, [f"goto {dice.randrange(count)}" for _ in range(9_000)]
            yield f"{kind}, {count:,} steps", *(us(median_seconds(lambda: pipe.send(it), 1) / len(it)) for it in moves)


def steps() -> Rows:
    yield "One step", "`run --quiet`", "replay", "`run --json`", "library"
    for kind, scale in ("plain", 1), ("busy", 1), ("busy", 100):
        folder, count = world(kind, 1_000_000, scale), 1_000_000
        (folder / "none.play").write_text("")
        (folder / "again.play").write_text((folder / "play.play").read_text() + "skip 1\n" * 4)
        load, quiet, again = (whole("run", it, "--quiet", cwd=folder) for it in ("none.play", "play.play", "again.play"))
        piped = whole("run", "play.play", "--json", cwd=folder, times=1)
        library = inside("library", folder / "content", folder / "play.play")["step"] / 1e6
        yield f"{kind}, scale {scale}", us((quiet - load) / count), us((again - quiet) / 4 / count), us((piped - load) / count), us(library)


def growth() -> Rows:
    yield "Whole process", "scale 10, 100,000 steps", "scale 100, a million steps", "time (goal ≤ 12×)", "peak memory (goal ≤ 12×)"
    jobs = {
        "load content": ("check",),
        "open a save": ("run", "none.play", "--from", "full.json", "--quiet"),
        "open and write it": ("run", "write.play", "--from", "full.json", "--quiet"),
        "open and `history`": ("run", "history.play", "--from", "full.json", "--quiet"),
        "`diff`": ("diff", "start.json", "full.json"),
    }
    folders = [world("busy", 100_000, 10), world("busy", 1_000_000, 100)]
    for folder in folders:
        (folder / "make.play").write_text(f"save! start.json\n{(folder / 'play.play').read_text()}save! full.json\n")
        output(MILEPOST, "run", "make.play", "--quiet", cwd=folder)
        for name, text in ("none", ""), ("write", "save! copy.json"), ("history", "history var[stock3]"):
            (folder / f"{name}.play").write_text(text)
    for name, arguments in jobs.items():
        (small, large), peaks = [whole(*arguments, cwd=it, times=3) for it in folders], [peak(*arguments, cwd=it) for it in folders]
        yield name, ms(small), ms(large), times(large / small), times(peaks[1] / peaks[0])


def explore() -> Rows:
    yield "`explore`", "time", "states", "states a second"
    for name, folder in ("demo", ROOT), ("busy, scale 1", world("busy", 100_000, 1)):
        states = json.loads(output(MILEPOST, "explore", "--json", cwd=folder, codes=(0, 1)))["states"]
        seconds = whole("explore", cwd=folder, times=3)
        yield name, ms(seconds), f"{states:,}", f"{states / seconds:,.0f}"


def quest_books() -> list[Path]:
    return [Path(it).resolve() for it in sys.argv if it.endswith(".json")] or [books.made_up(1_000)]


def sources() -> Rows:
    yield "Loading", "Milepost", "compared with", "ratio", "goal"

    def load(folder: Path) -> float:
        (folder / "none.play").write_text("")
        return whole("run", "none.play", cwd=folder, times=9)

    for book in quest_books():
        folder = books.world_of(book)
        program = books.as_one_filter(folder)
        ours, peer = load(folder), median_seconds(lambda: output(json_tools()["jaq"], "-c", "-f", program, book), 9)
        yield book.name, ms(ours), f"jaq, {ms(peer)}", times(ours / peer), "≤ 2×"
    small, large = (load(books.world_of(books.made_up(it))) for it in (1_000, 10_000))
    yield "10,000 quests", ms(large), f"1,000 quests, {ms(small)}", times(large / small), "≤ 12×"
    folder = WORK / "many-files"
    (folder / "content").mkdir(parents=True, exist_ok=True)
    for number in range(100):
        rows = [{"id": f"j{number}-{n}", "notes": [{"line": it} for it in range(200)]} for n in range(20)]
        (folder / f"part{number}.yaml").write_text(json.dumps(rows, indent=1))
    source = {"files": ["../part*.yaml"], "from": "/{n}", "section": "jobs", "entry": {"id": "{.id}"}}
    (folder / "content/world.json").write_text(json.dumps({"sources": [source]}))
    with Pipe(folder) as pipe:
        def edit_and_reload() -> None:
            with (folder / "part7.yaml").open("a") as file:
                file.write("\n")
            pipe.ask("reload")
        one, every = median_seconds(edit_and_reload), load(folder)
    yield "a reload after an edit to one of 100 files", ms(one), f"all of them, {ms(every)}", f"{one / every:.2f}×", ""


def quests() -> Rows:
    yield "`explore`, whole process", "Milepost", "compared with", "ratio", "goal"
    for book in quest_books():
        ours, peer = whole("explore", cwd=books.world_of(book), times=9), books.fast_downward(book)
        yield book.name, ms(ours), f"Fast Downward, {ms(peer)}", f"{times(peer / ours)} as fast", "5×"
    folders = books.chain(5_000), books.chain(50_000)
    (small, large), peaks = [whole("explore", cwd=it, times=3) for it in folders], [peak("explore", cwd=it) for it in folders]
    yield "a chain of 50,000 jobs", ms(large), f"5,000 jobs, {ms(small)}", times(large / small), "≤ 12×"
    yield "its peak memory", f"{peaks[1] / 1e6:.0f} MB", f"{peaks[0] / 1e6:.0f} MB", times(peaks[1] / peaks[0]), "≤ 12×"


JOBS: list[Callable[[], Rows]] = [reload, simulate, query, frames, travel, steps, growth, explore, sources, quests]

if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    output("cargo", "build", "--release")
    for job in JOBS:
        if job.__name__ in sys.argv or all(it.endswith(".json") for it in sys.argv[1:]):
            for index, row in enumerate(job()):
                print("| " + " | ".join(row) + " |" + ("\n" + "|---" * len(row) + "|") * (index == 0), flush=True)
            print()
