//! One finding for each cause: cycles, limits, what they lock, and what can be missed.

use serde_json::{Value, json};

use crate::support::*;

/// A job that one `meet` finishes.
pub fn job(id: &str, more: Value) -> Value {
    let mut job = json!({ "id": id, "objectives": [{ "id": "it" }] });
    job.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    job
}

pub fn world(content: Value) -> Workspace {
    Workspace::with(&serde_json::to_string_pretty(&content).unwrap())
}

fn findings(workspace: &Workspace, options: &str) -> Value {
    workspace.milepost(&format!("explore --json {options}")).json()["findings"].clone()
}

fn brief(findings: &Value) -> Value {
    findings.as_array().unwrap().iter().map(|it| json!([it["kind"], it["subject"], it["locks"]])).collect()
}

pub fn ring_of_three() -> Value {
    json!({ "jobs": [
        job("start", json!({})),
        job("lens", json!({ "after": ["start", "crown"] })),
        job("crown", json!({ "requires": { "first": "job[wyrm].state == 'done'" } })),
        job("wyrm", json!({ "after": ["lens"] })),
        job("feast", json!({ "after": ["crown"] })),
        job("rest", json!({ "after": ["feast"] })),
        job("either", json!({ "after": ["start", "wyrm"], "after_need": 1 })),
    ] })
}

#[test]
fn a_cycle_is_one_finding_with_its_ring_and_what_it_locks() {
    let workspace = world(ring_of_three());
    let reason = "lens needs crown, which needs wyrm, which needs lens; 2 more jobs wait on it";
    let cycle = json!([{
        "kind": "cycle", "subject": "job[lens]", "reason": reason,
        "ring": ["job[lens]", "job[crown]", "job[wyrm]"], "locks": ["job[feast]", "job[rest]"],
    }]);
    assert_eq!(findings(&workspace, ""), cycle);
    assert_has(&workspace.milepost("check").exits(1), &["error[cycle]", reason, "content/world.jsonc:"]);
    workspace.played("take start\nsave a.json");
    workspace.milepost("check a.json").exits(0);
}

#[test]
fn the_screen_shows_a_cycle_after_each_reload() {
    let workspace = world(ring_of_three());
    let mut sandbox = workspace.sandbox();
    for keys in ["keys 7", "keys E"] {
        sandbox.ask(keys);
        assert_has(&sandbox.screen(), &["lens needs crown", "1 error, 0 notes"]);
    }
    workspace.replace("content/world.jsonc", "job[wyrm]", "job[start]");
    sandbox.ask("reload");
    assert_has(&sandbox.screen(), &["No problems"]);
}

#[test]
fn a_ring_that_an_alternative_a_hook_or_the_game_opens_is_no_cycle() {
    let ring = |gate: &str, more: Value| {
        let jobs = [
            job("a", json!({ "requires": { "first": gate } })),
            job("b", json!({ "after": ["a"] })),
            job("c", more),
        ];
        world(json!({ "vars": [{ "id": "flag", "start": false }], "jobs": jobs }))
    };
    ring("job[b].state == 'done' or job[c].state == 'done'", json!({})).milepost("explore").exits(0);
    ring("job[b].state == 'done'", json!({ "apply": ["set job[b].state 'done'"] }))
        .milepost("check")
        .exits(0);
    ring("job[b].state == 'done' or var[flag]", json!({})).milepost("check").exits(0);
    ring("job[b].state == 'done' and var[flag]", json!({})).milepost("check").exits(1);
    ring("job[b].state == 'done'", json!({})).milepost("check").exits(1);
}

#[test]
fn a_cycle_is_found_among_jobs_that_only_the_game_finishes_and_among_perks() {
    let jobs = json!([{ "id": "a", "after": ["b"] }, { "id": "b", "after": ["a"] }]);
    assert_has(&world(json!({ "jobs": jobs })).milepost("check").exits(1), &["a needs b, which needs a"]);
    let perks = world(
        json!({ "profiles": [{ "id": "p" }, { "id": "q" }], "perks": [{ "id": "a", "after": ["b"], "points": 0 }, { "id": "b", "after": ["a"], "points": 0 }] }),
    );
    assert_eq!(brief(&findings(&perks, "")), json!([["cycle", "perk[a]", []]]));
}

#[test]
fn a_source_that_stops_short_is_proved_to_and_one_that_does_not_is_played() {
    let ranks = |least: i64| {
        world(json!({
            "actions": [{ "id": "token", "requires": { "room": "self.rep < 8999" }, "apply": ["add self.rep 1"] }],
            "jobs": [job("top-rank", json!({ "minrep": least })), job("parade", json!({ "after": ["top-rank"] }))],
        }))
    };
    let reason = "it needs self.rep 9000, which never passes 8999: its only source, action[token], stops at \
                  `self.rep < 8999`; 1 more job waits on it";
    let expected = json!([{ "kind": "unreachable", "subject": "job[top-rank]", "reason": reason, "locks": ["job[parade]"] }]);
    assert_eq!(findings(&ranks(9000), ""), expected);
    assert_eq!(findings(&ranks(8999), ""), json!([]));
}

#[test]
fn of_jobs_that_pay_for_each_other_the_first_gap_is_the_cause() {
    let jobs = [(0, "a"), (40, "e"), (30, "d"), (10, "b"), (21, "c")]
        .map(|(least, id)| job(id, json!({ "minrep": least, "rep": 10 })));
    assert_eq!(
        brief(&findings(&world(json!({ "jobs": jobs })), "")),
        json!([["unreachable", "job[c]", ["job[e]", "job[d]"]]])
    );
}

#[test]
fn each_of_two_faults_is_named_though_one_lies_behind_the_other() {
    let jobs = [
        job("a", json!({ "minstage": 2 })),
        job("b", json!({ "after": ["a"] })),
        job("c", json!({ "after": ["b", "d"] })),
        job("d", json!({ "after": ["c"] })),
        job("e", json!({ "after": ["d"] })),
    ];
    let expected = json!([["cycle", "job[c]", ["job[e]"]], ["unreachable", "job[a]", ["job[b]"]]]);
    assert_eq!(brief(&findings(&world(json!({ "jobs": jobs })), "")), expected);
}

#[test]
fn a_long_chain_listed_backwards_is_played_down_each_of_two_exclusive_branches() {
    let chain = |side: &'static str, other: &'static str| {
        (0..2_500).rev().map(move |n| match n {
            0 => job(&format!("{side}0"), json!({ "excludes": [format!("{other}0")] })),
            _ => job(&format!("{side}{n}"), json!({ "after": [format!("{side}{}", n - 1)] })),
        })
    };
    let workspace = world(json!({ "jobs": chain("a", "b").chain(chain("b", "a")).collect::<Vec<_>>() }));
    assert_has(&workspace.milepost("explore").exits(0), &["5000 of 5000"]);
}

#[test]
fn ninety_ranked_perks_with_tiers_and_exclusive_keystones_are_all_reached() {
    let perk = |n: usize| {
        let (tree, place) = (n / 30, n % 30);
        let mut perk = json!({ "id": format!("t{n}"), "group": format!("tree{tree}"), "ranks": 1 + n % 5, "points": 1,
            "requires": { "tier": format!("me.spent[tree{tree}] >= {}", place / 5 * 5) } });
        if place >= 5 && n % 2 == 1 {
            perk["after"] = json!([format!("t{}", n - 5)]);
        }
        if place == 29 {
            perk["excludes"] = json!([format!("t{}", (n + 30) % 90), format!("t{}", n - 1)]);
        }
        perk
    };
    let workspace = world(json!({
        "profiles": (["a", "b", "c", "d"].map(|id| json!({ "id": id }))),
        "perks": (0..90).map(perk).collect::<Vec<_>>(),
        "actions": [{ "id": "train", "per_profile": true, "requires": { "room": "me.earned < 31" }, "apply": ["add me.earned 1", "add me.unspent 1"] }],
    }));
    assert_has(&workspace.milepost("explore --seconds 1").exits(0), &["91 of 91"]);
}

#[test]
fn the_starters_have_no_findings() {
    for starter in ["basic", "farm", "rpg"] {
        let workspace = Workspace::empty();
        workspace.milepost(&format!("init . --starter {starter}")).exits(0);
        assert_has(&workspace.milepost("explore --seconds 0.5").exits(0), &["0 findings"]);
    }
}

#[test]
fn what_is_neither_reached_nor_proved_says_how_close_play_came() {
    let workspace = world(json!({
        "vars": [{ "id": "coins", "start": 0 }, { "id": "tries", "start": 0 }],
        "actions": [{ "id": "dig", "requires": { "left": "var[tries] < 3" }, "apply": ["add var[tries] 1", "add var[coins] random(2, 2)"] }],
        "jobs": [job("vault", json!({ "requires": { "rich": "day >= 0 and var[coins] >= 7" } })), job("crown", json!({ "after": ["vault"] }))],
    }));
    let found = findings(&workspace, "--seconds 0.1");
    assert_eq!(brief(&found), json!([["not-reached", "job[vault]", ["job[crown]"]]]));
    assert_eq!(found[0]["closest"], json!({ "clause": "var[coins] >= 7", "best": 6 }));
}

#[test]
fn a_move_that_shuts_a_job_out_unasked_is_a_note_with_a_script() {
    let workspace = world(json!({
        "vars": [{ "id": "burnt", "start": false }, { "id": "key", "start": 0 }],
        "actions": [{ "id": "burn", "requires": { "late": "day >= 3" }, "apply": ["set var[burnt] true"] }],
        "jobs": [
            job("library", json!({ "requires": { "stands": "not var[burnt]" } })),
            job("thesis", json!({ "after": ["library"] })),
            job("guild", json!({ "excludes": ["thieves"] })),
            job("thieves", json!({ "deadline": 1, "fails_when": "var[burnt]" })),
        ],
    }));
    let report: Value = serde_json::from_str(&workspace.milepost("explore --json").exits(0)).unwrap();
    assert_eq!(brief(&report["findings"]), json!([["missable", "job[library]", ["job[thesis]"]]]));
    let script: Vec<_> =
        report["findings"][0]["script"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    assert_eq!(script.last(), Some(&"do burn"));
    assert_eq!(workspace.played(&script.join("\n")).ask("take library")["status"], "blocked");
}

#[test]
fn against_old_content_only_what_is_new_or_mended_is_reported() {
    let jobs = |a: i64, b: i64| json!({ "jobs": [job("a", json!({ "minrep": a })), job("b", json!({ "minrep": b })), job("c", json!({ "minstage": 3 }))] });
    let workspace = world(jobs(0, 5));
    workspace.write("old/world.jsonc", jobs(5, 0).to_string());
    let report = workspace.milepost("explore --against old --json").json();
    assert_eq!(brief(&report["findings"]), json!([["unreachable", "job[b]", []]]));
    assert_eq!(brief(&report["mended"]), json!([["unreachable", "job[a]", []]]));
    assert_has(&workspace.milepost("explore --against content").exits(0), &["0 new findings"]);
    workspace.played("set self.rep 5\nsave a.json");
    workspace.milepost("explore --against old --from a.json").exits(0);
}

#[test]
fn reordering_or_widening_a_cycle_mends_nothing() {
    let ring = |ids: &[&str]| json!({ "jobs": (0..ids.len()).map(|at| job(ids[at], json!({ "after": [ids[(at + 1) % ids.len()]] }))).collect::<Vec<_>>() });
    for (ids, new_findings) in [(&["b", "a"][..], 0), (&["c", "b", "a"], 1)] {
        let workspace = world(ring(ids));
        workspace.write("old/world.jsonc", ring(&["a", "b"]).to_string());
        let report = workspace.milepost("explore --against old --json").json();
        assert_eq!(
            (report["findings"].as_array().unwrap().len(), &report["mended"]),
            (new_findings, &json!([]))
        );
    }
}

#[test]
fn one_shortage_is_one_finding_and_a_job_that_can_only_fail_opens_nothing() {
    let jobs = [
        job("a", json!({ "minstage": 1 })),
        job("b", json!({ "minstage": 1 })),
        json!({ "id": "cure", "deadline": 2, "objectives": [{ "id": "it", "holds": "self.rep > 0" }] }),
        job("end", json!({ "after": ["cure"] })),
    ];
    let expected = json!([["unreachable", "job[a]", ["job[b]"]], ["unreachable", "job[cure]", ["job[end]"]]]);
    assert_eq!(brief(&findings(&world(json!({ "jobs": jobs })), "")), expected);
}

#[test]
fn a_trigger_that_never_runs_is_the_cause_of_what_waits_for_it() {
    let workspace = world(json!({
        "profiles": [{ "id": "p" }],
        "triggers": [
            { "id": "points", "when": "stage > 0", "apply": ["add p.earned 3", "add p.unspent 3"] },
            { "id": "idle", "when": "stage > 1", "apply": ["add self.money 1"] },
        ],
        "perks": [{ "id": "a", "points": 1 }, { "id": "b", "points": 2 }],
    }));
    assert_eq!(
        brief(&findings(&workspace, "--seconds 0.1")),
        json!([["unreachable", "trigger[points]", ["perk[a]", "perk[b]"]]])
    );
}
