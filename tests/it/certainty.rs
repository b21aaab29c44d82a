//! Proofs and previews claim no more than is so. The property tests on random worlds are in `src`.

use serde_json::json;

use crate::support::*;

#[test]
fn evidence_that_has_not_settled_yet_makes_no_false_proof() {
    // A combination lock, which random play cannot open and so cannot hide a false proof.
    let step = |key| json!({ "id": format!("step{key}"), "requires": { "later": "job[supper].state == 'done' and var[n] < 30" }, "apply": [format!("set var[n] (var[n] + 1) * (1 - min(1, abs(var[n] % 4 - {key})))")] });
    let far = json!({ "id": "far", "requires": { "later": "var[n] >= 30" } });
    let workspace = Workspace::with(
        r#"{
            "vars": [{ "id": "fish", "start": 3 }, { "id": "n", "start": 0 }],
            "deeds": [{ "id": "fish" }],
            "jobs": [{ "id": "supper", "kind": "fish", "need": 3 }],
        }"#,
    );
    workspace.write(
        "content/chain.json",
        json!({ "actions": (0..4).map(step).chain([far]).collect::<Vec<_>>() }).to_string(),
    );
    workspace.played("take supper\nsave-state a.json");
    workspace.patch(r#"{ "id": "fish" }"#, r#"{ "id": "fish", "evidence": { "*": "var[fish]" } }"#);
    let steps: String = (0..30).map(|n| format!("do step{}\n", n % 4)).collect();
    workspace.played(&format!("open a.json\nmorning\nhand-in supper\n{steps}expect var[n] == 30"));
    assert_eq!(workspace.milepost("explore --from a.json --json").json()["findings"], json!([]));
}

#[test]
fn a_computed_level_raises_an_npcs_skills_in_proofs_too() {
    // Behind a combination lock again, so that only the search can get there.
    let key = |key| json!({ "id": format!("key{key}"), "requires": { "open": "var[n] < 30" }, "apply": [format!("set var[n] 1 + var[n] * (1 - min(1, abs(var[n] % 4 - {key})))")] });
    let train = json!({ "id": "train", "apply": ["set-level eel (var[n])"] });
    let duel = json!({ "id": "duel", "requires": { "weak": "eel.skill[combat].raw >= 30" } });
    let world = json!({
        "vars": [{ "id": "n", "start": 1 }],
        "profiles": [{ "id": "eel", "npc": true }],
        "skills": { "learnable": ["combat"], "improve_chance": { "floor": 5, "ceiling": 20 }, "default_gain": 1, "cap_factor": 3, "npc_multiplier": 1 },
        "actions": (0..4).map(key).chain([train, duel]).collect::<Vec<_>>(),
    });
    let workspace = Workspace::with(&world.to_string());
    let keys: String = (1..30).map(|n| format!("do key{}\n", n % 4)).collect();
    workspace.played(&format!("{keys}do train\ndo duel\nexpect last.status == 'resolved'"));
    assert_eq!(workspace.milepost("explore --json").json()["findings"], json!([]));
}

#[test]
fn explore_says_whether_a_goal_was_reached_and_whether_dead_ends_were_decided() {
    let decided = Workspace::with(
        r#"{ "jobs": [{ "id": "a" }], "actions": [{ "id": "win", "apply": ["complete a"] }] }"#,
    );
    let report = decided.milepost("explore --json --goal \"job[a].state == 'done'\"").json();
    assert_eq!([&report["goal"], &report["dead_ends"]], ["reached", "none"]);
    let text = Workspace::demo().milepost("explore --seconds 0.2 --goal 'stage >= 1'").out;
    assert_has(&text, &["goal: reached", "dead ends: undecided"]);
}

fn preview(sandbox: &mut milepost::Sandbox, command: &str) -> Vec<(String, String)> {
    let lines = sandbox.ask(&format!("preview {command}"))["lines"].as_array().unwrap().clone();
    lines
        .iter()
        .map(|line| ["mark", "text"].map(|key| line[key].as_str().unwrap().to_owned()).into())
        .collect()
}

#[test]
fn a_preview_of_the_morning_lists_only_what_then_happens() {
    let workspace = Workspace::demo();
    for seed in 0..12 {
        let script = "set stage 1\nwait 1\npreview morning\nmorning\n";
        let out = workspace.pipe(&format!("run - --json --seed {seed}"), script).out;
        let answers: Vec<serde_json::Value> =
            out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let certain: Vec<_> =
            answers[2]["lines"].as_array().unwrap().iter().filter(|it| it["mark"] == "change").collect();
        let plain =
            |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let happened: Vec<_> = answers[3]["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {} → {}", plain(&it["path"]), plain(&it["from"]), plain(&it["to"])))
            .collect();
        assert_eq!(certain[0]["text"], "day 1 → 2");
        for line in certain {
            assert!(happened.contains(&plain(&line["text"])), "seed {seed}: {line}");
        }
    }
}

#[test]
fn a_failure_that_dice_cannot_avert_is_previewed_as_certain() {
    let workspace = Workspace::harbour();
    workspace.patch(
        r#""actions": ["#,
        r#""actions": [{ "id": "strain", "apply": ["use ines general.swim", "add ines.fatigue -1"] },"#,
    );
    let [(mark, text)] = &preview(&mut workspace.sandbox(), "do strain")[..] else { panic!("not one line") };
    assert_eq!(mark, "fail");
    assert_has(text, &["ines.fatigue"]);
}
