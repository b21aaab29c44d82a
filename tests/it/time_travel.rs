//! Reloading, pins, history, explanations and export.

use milepost::Sandbox;
use serde_json::json;

use crate::support::*;

const FIRST_CATCH: &str = "take catch\nrepeat 3 do cast\nhand-in catch\nmorning";

fn why(world: &mut Sandbox, command: &str) -> String {
    let answer = world.ask(command);
    answer["lines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| format!("{} {}\n", line["mark"].as_str().unwrap(), line["text"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_reload_replays_keeps_the_cursor_and_counts_what_changed() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played(&format!("{FIRST_CATCH}\nundo"));
    workspace.patch(r#""money": 30"#, r#""money": 45"#);
    let answer = world.ask("reload");
    assert_eq!([&answer["changed"], &answer["first_changed"]], [1, 3]);
    world.play("expect step == 3 and self.money == 45").unwrap();
    assert_has(&why(&mut world, "why step"), &["before", "self.money 0 → 30", "now", "self.money 0 → 45"]);
}

#[test]
fn renaming_and_reordering_change_no_step() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played(&format!("{FIRST_CATCH}\nmorning"));
    workspace.patch(r#""id": "catch","#, r#""id": "first" }, { "id": "supper", "was": ["catch"],"#);
    workspace.patch(r#"{ "id": "wood" }"#, r#"{ "id": "timber", "was": ["wood"] }"#);
    assert_eq!(world.ask("reload")["changed"], 0);
    world.play("expect job[supper].state == 'done'").unwrap();
}

#[test]
fn broken_content_leaves_the_last_good_content_running() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played(FIRST_CATCH);
    let good = workspace.read("content/world.jsonc");
    for broken in [&good[..good.len() / 2], "", &good.replace("9 * need", "need / 0")] {
        workspace.write("content/world.jsonc", broken);
        assert_eq!(world.ask("reload")["status"], "error");
        assert_has(&world.screen(), &["content: 1 error"]);
        world.play("do cast\nexpect self.money == 30").unwrap();
    }
}

#[test]
fn a_step_whose_name_has_gone_stays_and_works_when_it_returns() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played("do cast\nmorning");
    workspace.patch(r#""id": "cast""#, r#""id": "casts""#);
    world.play("reload\nexpect var[fish] == 0 and day == 2\ngoto 1").unwrap();
    assert_has(&why(&mut world, "why step"), &["unknown action `cast`", "step.gone"]);
    workspace.patch(r#""id": "casts""#, r#""id": "cast""#);
    world.play("reload\nexpect var[fish] == 1").unwrap();
}

#[test]
fn a_pin_holds_its_state_through_reloads_until_it_is_let_go() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played(&format!("{FIRST_CATCH}\npin\nadd self.money 1"));
    workspace.patch(r#""money": 30"#, r#""money": 45"#);
    assert_has(&world.ask("reload").to_string(), &["the pin at step 4 holds"]);
    world.play("expect self.money == 31\ngoto 3\nexpect self.money == 45\ngoto 5\nunpin\nexpect self.money == 46").unwrap();
}

#[test]
fn undo_goes_back_past_what_the_trail_holds() {
    let mut world = Workspace::harbour().played(&"add var[fish] 1\n".repeat(10_000));
    world
        .play(&format!(
            "{}expect var[fish] == 1000\ngoto 9999\nexpect var[fish] == 9999",
            "undo\n".repeat(9_000)
        ))
        .unwrap();
    world.play("break var[fish] == 7\nreverse\nexpect step == 7\ncontinue\nexpect step == 10000").unwrap();
}

#[test]
fn history_lists_derived_changes_with_their_chain_of_hooks() {
    let mut world = Workspace::harbour().played(&format!("{FIRST_CATCH}\nbuy learn.boating"));
    let via = [
        "job[catch]: award ines harbour.first-catch publish",
        "milestone[harbour.first-catch]: set me.downtime true",
    ];
    assert_eq!(
        world.ask("history ines.downtime")["steps"],
        json!([{ "step": 3, "command": "hand-in catch", "from": false, "to": true, "via": via }])
    );
    // Untrained is 10 − 5; four points give 10 − 1 + 2.
    assert_eq!(
        world.ask("history ines.training[boating].score")["steps"],
        json!([{ "step": 5, "command": "buy learn.boating", "from": 5, "to": 11, "via": [] }])
    );
}

#[test]
fn why_shows_every_failing_gate_and_each_sum() {
    let mut world = Workspace::demo().played("boon ines skill general.swim 2 60 Eel oil\nset ines.level 3");
    let gates = why(&mut world, "why offer[steady-hands].status");
    assert_has(
        &gates,
        &[
            "fail not unlocked",
            "hook milestone[past-the-bar]: unlock steady-hands",
            "fail stage >= 1: stage is 0",
            "pass me.level >= 2",
            "fail price 5 > 4",
        ],
    );
    assert_has(
        &why(&mut world, "why offer[coordination.12].price"),
        &["(target 12 − coordination 11) × 20 = 20"],
    );
    assert_has(&why(&mut world, "why ines.tnl"), &["100 × tnl_rate 1.25 ^ (level 3 − 1) = 156"]);
    assert_has(
        &why(&mut world, "why ines.skill[general.swim].value"),
        &["boon Eel oil +2, 60 s left", "raw 1.6 + boons 2 = 3.6"],
    );
    assert_eq!(world.ask("why offer[steady-hands].status")["lines"][0]["line"], 26);
    world.play("repeat 2 do cast\ntake supper\nmorning").unwrap();
    assert_has(
        &why(&mut world, "why step"),
        &["quay slot 0 kept: 1 day old, and keep is 2", "bounties slot 1 replaced"],
    );
    assert_has(&why(&mut world, "why job[supper].have"), &["have 2 of 3", "evidence: var[fish] is 2"]);
}

#[test]
fn a_past_use_shows_its_roll_candidates_clamp_and_gain() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""floor": 5, "ceiling": 20"#, r#""floor": 100, "ceiling": 0"#);
    let mut world = workspace.played("set ines.skill[general].raw 3\nset ines.skill[general.fish].raw 2.9\nuse ines general.fish\nmorning\ngoto 3");
    let told = why(&mut world, "why step");
    assert_has(
        &told,
        &[
            "must be under 100",
            "general 3 is capped",
            "general.fish 2.9 has weight 9 of 9",
            "min(0.25, cap 3 − 2.9) = 0.1",
            "drawn below 0.1",
        ],
    );
}

#[test]
fn a_preview_gives_what_is_certain_and_only_the_odds_of_the_rest() {
    let told = why(&mut Workspace::harbour().played("take catch"), "preview do cast");
    assert_has(&told, &["var[fish] 0 → 1", "job[catch].have 0 → 1", "= 5.95%"]);
    assert!(!told.contains("rolled") && !told.contains(".raw"), "{told}");
}

#[test]
fn an_export_carries_loads_pins_seeds_notes_and_watches() {
    let workspace = Workspace::harbour();
    workspace.played(&format!("{FIRST_CATCH}\nset party.rep 9\nsave-state other.json"));
    let script = "repeat 50 do cast # lots\ntry fail x\nmorning\nskip 3\nload other.json party\nwatch party.rep\nwatch day > 1\nexport out/bug.play\nsave-state end.json";
    workspace.write("out/keep", "");
    workspace.pipe("run - --seed 99", script).exits(0);
    std::fs::remove_file(workspace.path("other.json")).unwrap();
    assert_has(
        &workspace.read("out/bug.play"),
        &[
            "repeat 50 do cast  # lots\ntry fail x\n# skipped: morning\n",
            "expect party.rep == 9\nexpect (day > 1) == false\n",
        ],
    );
    workspace.write("out/bug.play", workspace.read("out/bug.play") + "save-state ../again.json");
    workspace.milepost("run out/bug.play").exits(0);
    assert_eq!(workspace.read("again.json"), workspace.read("end.json"));
    assert_has(&workspace.pipe("run -", "export end.json").exits(2), &["is not an unedited export"]);
}
