#!/usr/bin/env python3
"""A small economy that is played at random, as content and as the Numba script that a designer might write for it.

    economy.py RUNS    times the script on all cores, without its compile time

Both play by the same odds, so their mean money on the last day agrees.
"""
import json
import random
import sys
import time

DAYS, MOVES_A_DAY, JOBS = 30, 40, 12
GOODS = ["wood", "fish", "ore"]
DAY = f"set var[energy] 10\nplay {MOVES_A_DAY}\n"
# Each has its weight, its gate and its commands.
ACTIONS = {
    "chop": (3, "var[energy] >= 1", ["add var[energy] -1", "add var[wood] 1", "count wood"]),
    "fish": (3, "var[energy] >= 1", ["add var[energy] -1", "add var[fish] 1", "count fish", "xp p 5"]),
    "mine": (2, "var[energy] >= 2 and var[tools] >= 1", ["add var[energy] -2", "add var[ore] 1", "count ore", "xp p 10"]),
    "sell-wood": (1, "var[wood] >= 5", ["add var[wood] -5", "add self.money 10"]),
    "sell-ore": (1, "var[ore] >= 2", ["add var[ore] -2", "add self.money (10 + 2 * p.level)"]),
    "eat": (2, "var[fish] >= 2 and var[energy] < 5", ["add var[fish] -2", "add var[energy] 4"]),
    "tools": (1, "self.money >= 200 * (var[tools] + 1)", ["add self.money (-200 * (var[tools] + 1))", "add var[tools] 1"]),
    "rest": (1, "var[energy] < 10", ["add var[energy] 1"]),
}


def world(jobs: int = JOBS) -> dict:
    """Each job waits for the one before."""
    return {
        "vars": [{"id": name, "start": 0} for name in ["energy", "tools", *GOODS]],
        "profiles": [{"id": "p"}],
        "levels": {"base_tnl": 100, "tnl_rate": 1.25, "auto_level": "once"},
        "deeds": [{"id": name} for name in GOODS],
        "jobs": [{"id": f"j{n}", "kind": GOODS[n % 3], "need": 5 * (n + 1), "money": 20 * (n + 1),
                  "requires": {"later": f"job[j{n - 1}].state == 'done'"} if n else {}} for n in range(jobs)],
        "actions": [{"id": name, "weight": weight, "requires": {"cannot": gate}, "apply": commands}
                    for name, (weight, gate, commands) in ACTIONS.items()],
    }


def final_money(seed: int) -> int:
    random.seed(seed)
    money, tools, wood, fish, ore, xp, level, next_level = 0, 0, 0, 0, 0, 0, 1, 100
    job, is_taken, missing = 0, False, 0
    for _ in range(DAYS):
        energy = 10
        for _ in range(MOVES_A_DAY):
            chop_end = 3 * (energy >= 1)
            fish_end = 2 * chop_end
            mine_end = fish_end + 2 * (energy >= 2 and tools >= 1)
            wood_end = mine_end + (wood >= 5)
            ore_end = wood_end + (ore >= 2)
            eat_end = ore_end + 2 * (fish >= 2 and energy < 5)
            tools_end = eat_end + (money >= 200 * (tools + 1))
            rest_end = tools_end + (energy < 10)
            drawn, gathered = random.random() * (rest_end + (job < JOBS and missing == 0)), -1
            if drawn < chop_end:
                energy, wood, gathered = energy - 1, wood + 1, 0
            elif drawn < fish_end:
                energy, fish, xp, gathered = energy - 1, fish + 1, xp + 5, 1
            elif drawn < mine_end:
                energy, ore, xp, gathered = energy - 2, ore + 1, xp + 10, 2
            elif drawn < wood_end:
                wood, money = wood - 5, money + 10
            elif drawn < ore_end:
                ore, money = ore - 2, money + 10 + 2 * level
            elif drawn < eat_end:
                fish, energy = fish - 2, energy + 4
            elif drawn < tools_end:
                money, tools = money - 200 * (tools + 1), tools + 1
            elif drawn < rest_end:
                energy += 1
            elif is_taken:
                money, job, is_taken = money + 20 * (job + 1), job + 1, False
            else:
                is_taken, missing = True, 5 * (job + 1)
            missing -= missing > 0 and gathered == job % 3
            if xp >= next_level:
                xp, next_level, level = xp - next_level, int(100 * 1.25**level), level + 1
    return money


if __name__ == "__main__":
    from numba import njit, prange

    compiled = njit(final_money)

    @njit(parallel=True)
    def mean_money(runs: int) -> float:
        total = 0
        for run in prange(runs):
            total += compiled(run)
        return total / runs

    mean_money(2)
    started = time.perf_counter()
    mean = mean_money(int(sys.argv[1]))
    print(json.dumps({"seconds": time.perf_counter() - started, "mean": mean}))
