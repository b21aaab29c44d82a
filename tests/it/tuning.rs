//! Knobs, flows, `tune` and a player with a purpose, in worlds whose answers can be worked out by hand.

use serde_json::{Value, json};

use crate::support::*;

/// Each day earns `wage` and pays `rent`, so the money after N days is N × (wage − 4).
fn wages() -> Workspace {
    let workspace = Workspace::with(
        r#"{
  "values": [{ "id": "wage", "is": 14 }, { "id": "rate", "is": 1.0 }, { "id": "pay", "is": "value[wage] * value[rate]" }],
  "vars": [{ "id": "idle", "start": 7 }],
  "actions": [
    { "id": "work", "gives": { "self.money": "value[pay]" } },
    { "id": "rent", "gives": { "self.money": -4 } },
  ],
  "jobs": [{ "id": "supper" }],
}"#,
    );
    workspace.write("day.play", "do work\ndo rent");
    workspace
}

fn last_row(workspace: &Workspace, options: &str) -> String {
    let table =
        workspace.milepost(&format!("simulate day.play --runs 2 --days 3 --format csv {options}")).exits(0);
    table.lines().last().unwrap().into()
}

#[test]
fn set_tries_a_number_and_changes_no_file() {
    let workspace = wages();
    let before = workspace.read("content/world.jsonc");
    assert_eq!(last_row(&workspace, ""), "3,self.money,30,30,30,30,30,30");
    assert_has(&last_row(&workspace, "--set value[wage]=24"), &["3,self.money,60,"]);
    assert_has(
        &last_row(&workspace, "--set values[rate].is=2 --set actions[rent].gives[self.money]=-8"),
        &["3,self.money,60,"],
    );
    assert_eq!(workspace.read("content/world.jsonc"), before);
}

#[test]
fn run_route_and_explore_take_a_setting_and_a_reload_keeps_it() {
    let workspace = wages();
    workspace
        .pipe(
            "run - --set jobs[supper].money=9",
            "reload\ntake supper\ncomplete supper\nexpect self.money == 9",
        )
        .exits(0);
    assert_eq!(
        workspace.milepost("route 'self.money >= 100' --set value[wage]=50").exits(0),
        "repeat 2 do work\n"
    );
    workspace.patch(r#""supper""#, r#""supper", "objectives": [{ "id": "eat" }]"#);
    workspace.milepost("explore").exits(0);
    assert_has(
        &workspace.milepost("explore --set jobs[supper].minrep=1").exits(1),
        &["unreachable job[supper]"],
    );
}

#[test]
fn knobs_are_found_in_lists_hooks_and_sheets() {
    let workspace = Workspace::with(
        r#"{
  "tables": [{ "id": "t", "rows": [1, 2] }],
  "deeds": [{ "id": "fish" }],
  "boards": [{ "id": "quay", "slots": 1, "posts": [{ "kind": "fish", "need": [2, 2] }] }],
  "actions": [{ "id": "roll", "apply": [{ "pick": [{ "weight": 1, "apply": ["add self.rep 1"] }, { "weight": 0, "apply": ["add self.rep 5"] }] }] }],
  "sources": [{ "files": "jobs.csv", "section": "jobs" }],
}"#,
    );
    workspace.write("content/jobs.csv", "id,money\n12,3\n");
    for (settings, script) in [
        ("tables[t].rows[1]=9", "expect at(table[t], 2) == 9"),
        (
            "boards[quay].posts[0].need[0]=4 --set boards[quay].posts[0].need[1]=4",
            "expect board[quay].post[0].need == 4",
        ),
        (
            "actions[roll].apply[0].pick[0].weight=0 --set actions[roll].apply[0].pick[1].weight=1",
            "do roll\nexpect self.rep == 5",
        ),
        ("jobs[12].money=8", "take 12\ncomplete 12\nexpect self.money == 8"),
    ] {
        workspace.pipe("run -", script).exits(1);
        workspace.pipe(&format!("run - --set {settings}"), script).exits(0);
    }
}

#[test]
fn a_setting_that_cannot_hold_is_an_error() {
    let workspace = wages();
    for (option, words) in [
        ("--set value[wag]=1", "did you mean `value[wage]`"),
        ("--set value[pay]=1", "not an expression"),
        ("--set jobs[supper].title=1", "with jobs[supper].title=1, expected text"),
        ("--set jobs[supper].need=-1", "with jobs[supper].need=-1, expected a whole number of at least 0"),
        ("--set value[wage]=lots", "expected a number"),
        ("--set value[wage]", "KNOB=N"),
        ("--vary value[wage]=9..1", "the low end, 9, is above"),
        ("--vary value[wage]=1..9:0", "a step is above 0"),
        ("--vary value[wage]=1..99999:1", "limited to 1000 values"),
        ("--flows value[pay]", "only a stored number"),
    ] {
        assert_has(&workspace.milepost(&format!("simulate day.play {option}")).exits(2), &[words]);
    }
}

#[test]
fn vary_includes_both_ends() {
    let workspace = wages();
    let simulate =
        |options: &str| workspace.milepost(&format!("simulate day.play --runs 2 --days 1 {options}"));
    let column = |table: String| {
        table.lines().map(|row| row.split(',').take(4).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(
        column(simulate("--vary value[wage]=10..15:2 --format csv").exits(0)),
        [
            "value[wage] day track mean",
            "10 1 self.money 6",
            "12 1 self.money 8",
            "14 1 self.money 10",
            "15 1 self.money 11"
        ]
    );
    let all = simulate("--vary value[rate]=0..0.3:0.1 --format json").json();
    assert_eq!(
        all.as_array().unwrap().iter().map(|it| it["value[rate]"].clone()).collect::<Value>(),
        json!([0.0, 0.1, 0.2, 0.3])
    );
}

#[test]
fn a_sweep_from_a_save_may_change_the_size_of_the_state() {
    let workspace = Workspace::harbour();
    workspace.write("day.play", "roll-boards");
    workspace.played("set self.money 70\nsave-state a.json");
    let options = "--from a.json --vary boards[quay].slots=4..5 --track 'board[quay].posted + self.money' --days 1 --runs 2 --format csv";
    assert_has(
        &workspace.milepost(&format!("simulate day.play {options}")).exits(0),
        &["self.money,74,", "self.money,75,"],
    );
}

#[test]
fn flows_go_to_the_innermost_entry_and_leave_out_failed_steps() {
    let workspace = Workspace::with(
        r#"{
  "actions": [
    { "id": "trade", "costs": { "self.money": 2 }, "gives": { "self.money": 5 }, "apply": ["do toll"] },
    { "id": "toll", "helper": true, "apply": ["add self.money -1"] },
    { "id": "botch", "apply": ["add self.money 1000", "fail oops"] },
  ],
  "jobs": [{ "id": "once", "money": 40 }],
  "triggers": [{ "id": "gift", "on": "start", "apply": ["add self.money 50"] }, { "id": "rent", "on": "morning", "apply": ["add self.money -8"] }],
}"#,
    );
    workspace
        .write("day.play", "repeat 2 do trade\ntry do botch\ntake once\ncomplete once\nadd self.money 1");
    assert_eq!(
        workspace.milepost("simulate day.play --runs 2 --days 4 --flows self.money --format csv").exits(0),
        "source,in,out,noise\njob[once],10,0,0\naction[trade],10,4,0\nthe script,1,0,0\naction[toll],0,2,0\ntrigger[rent],0,6,0\n"
    );
}

#[test]
fn tune_ranks_the_knobs_by_a_tenth_less_and_more() {
    let answer = wages().milepost("tune day.play --track self.money --days 10 --runs 3 --format json").json();
    let effects = |knob: &Value| {
        json!([
            knob["knob"],
            knob["less"]["value"],
            knob["less"]["effect"],
            knob["more"]["effect"],
            knob["matters"]
        ])
    };
    assert_eq!(answer["median"], 100);
    assert_eq!(
        answer["knobs"].as_array().unwrap().iter().map(effects).collect::<Value>(),
        json!([
            ["value[rate]", 0.9, -20, 10, true],
            ["value[wage]", 13, -10, 10, true],
            ["actions[rent].gives[self.money]", -5, -10, 10, true],
            ["vars[idle].start", 6, 0, 0, false],
        ])
    );
}

#[test]
fn tune_finds_the_value_for_a_target_or_says_why_there_is_none() {
    let workspace = wages();
    let tune = |options: &str| workspace.milepost(&format!("tune day.play --runs 3 {options}"));
    // 1,000 lands on day 10 with 100 to 111 a day.
    let found =
        tune("--until 'self.money >= 1000' --vary value[wage]=5..500 --target 10 --format json").json();
    assert!((104..=115).contains(&found["value"].as_i64().unwrap()), "{found}");
    assert_eq!(
        json!([found["knob"], found["median"], found["file"], found["line"]]),
        json!(["value[wage]", 10, "content/world.jsonc", 2])
    );
    assert_has(
        &tune("--track self.money --vary value[wage]=5..50 --target 600").exits(0),
        &["value[wage] = 24", "change 14 to 24 at content/world.jsonc:2"],
    );
    assert_has(
        &tune("--track self.money --vary value[wage]=5..9 --target 600").exits(1),
        &["goes from 30 ± 0 at 5 to 150 ± 0 at 9"],
    );
    assert_has(
        &tune("--track self.money --vary value[wage]=5..50 --target 615").exits(1),
        &["jumps from 600 ± 0 at 24 to 630 ± 0 at 25"],
    );
    assert_has(
        &tune("--track 'abs(value[wage] - 20)' --vary value[wage]=5..50 --target 3").exits(1),
        &["does not move steadily"],
    );
}

#[test]
fn answers_are_the_same_on_any_number_of_cores() {
    let workspace = Workspace::empty();
    workspace.milepost("init . --starter farm").exits(0);
    workspace.write("day.play", "play 9 toward value[farming] >= 1\nplay 5");
    for command in [
        "tune day.play --knobs sow --runs 30 --days 8",
        "simulate day.play --runs 50 --days 8 --flows self.money --vary value[yield]=1..2",
    ] {
        let on = |cores| {
            run(
                workspace
                    .command(BINARY)
                    .args(command.split(' '))
                    .args(["--format", "json"])
                    .env("RAYON_NUM_THREADS", cores),
                b"",
            )
            .exits(0)
        };
        assert_eq!(on("1"), on("5"));
    }
}

fn moves(workspace: &Workspace, script: &str) -> Vec<String> {
    let answers = workspace.pipe("run - --json", script).exits(0);
    let last: Value = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    last["steps"].as_array().unwrap().iter().map(|it| it["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_player_with_a_purpose_works_back_from_it_and_stops_there() {
    let workspace = Workspace::with(
        r#"{
  "vars": [{ "id": "wood", "start": 0 }, { "id": "axe", "start": false }],
  "deeds": [{ "id": "chop" }],
  "actions": [
    { "id": "nap" },
    { "id": "find-axe", "apply": ["set var[axe] true"] },
    { "id": "chop", "requires": { "bare": "var[axe]" }, "gives": { "var[wood]": 1 }, "apply": ["count chop"] },
    { "id": "burn", "costs": { "var[wood]": 1 } },
  ],
  "jobs": [{ "id": "logs", "kind": "chop", "need": 2 }, { "id": "other", "kind": "chop" }],
}"#,
    );
    assert_eq!(
        moves(&workspace, "play 50 toward job[logs].state == 'done'"),
        ["take logs", "do find-axe", "do chop", "do chop", "hand-in logs"]
    );
    assert_eq!(moves(&workspace, "play 2 toward var[wood] >= 9"), ["do find-axe", "do chop"]);
    assert_eq!(moves(&workspace, "play 5 toward day > 1"), [""; 0]);
    assert_has(&workspace.pipe("run -", "play 5 towards day > 1").exits(2), &["play N toward EXPR"]);
}

#[test]
fn it_prepares_for_the_morning_and_then_stops() {
    let workspace = Workspace::empty();
    workspace.milepost("init . --starter farm").exits(0);
    // 100 money pays for five plots, and the first job will pay for more.
    let expected = [["do sow"; 5].as_slice(), &["take first-crop"]].concat();
    assert_eq!(moves(&workspace, "play 50 toward value[farming] >= 5"), expected);
}

#[test]
fn it_trades_only_at_a_profit() {
    let workspace = Workspace::with(
        r#"{
  "vars": [{ "id": "wood", "start": 0 }],
  "actions": [
    { "id": "buy", "costs": { "self.money": 10 }, "gives": { "var[wood]": 1 } },
    { "id": "sell", "costs": { "var[wood]": 1 }, "gives": { "self.money": 6 } },
    { "id": "gamble", "costs": { "self.money": 5 }, "gives": { "self.money": 4 } },
  ],
}"#,
    );
    let script = "set self.money 20\nplay 50 toward self.money >= 30";
    assert_eq!(moves(&workspace, script), [""; 0]);
    workspace.patch(r#""self.money": 6"#, r#""self.money": 15"#);
    assert_eq!(moves(&workspace, script), ["do buy", "do sell", "do buy", "do sell"]);
}

#[test]
fn moves_that_share_a_gate_open_and_close_with_both_of_theirs() {
    let chore = |n| {
        format!(
            r#"{{ "id": "c{n}", "requires": {{ "no": "var[energy] >= 1 and day > {n}" }}, "apply": ["add var[energy] -1", "set var[last] {n}"] }}"#
        )
    };
    let chores = Vec::from_iter((1..=40).map(chore)).join(",");
    let workspace = Workspace::with(&format!(
        r#"{{ "vars": [{{ "id": "energy", "start": 3 }}, {{ "id": "last", "start": 0 }}], "actions": [{chores}] }}"#
    ));
    let mut world = workspace.played("play 5\nexpect var[energy] == 3");
    for _ in 0..200 {
        world
            .play("morning\nset var[energy] 3\nplay 5\nexpect var[energy] == 0 and var[last] < day")
            .unwrap();
    }
    assert_eq!(value(&mut world, "step"), 200 * 5);
}
