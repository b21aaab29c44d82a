//! No failure passes for success, and no error for a value.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

#[test]
fn a_closed_pipe_is_no_success() {
    let workspace = Workspace::harbour();
    workspace.write("long.play", "morning\n".repeat(20_000) + "expect false");
    workspace.write("game.play", "observe day 1\nmorning\n".repeat(5_000));
    (0..400).for_each(|n| workspace.write(&format!("tests/{n}.play"), "expect false"));
    for arguments in [&["run", "long.play"][..], &["check", "game.play"], &["test"], &["schema"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            workspace.command(BINARY).args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(2), &b""[..]), "{arguments:?}");
    }
}

#[test]
fn a_broken_invariant_stops_a_script_unless_its_line_has_try() {
    let workspace = Workspace::harbour();
    workspace.patch("\"add var[fish] 1\"", "\"add self.money -1\"");
    workspace.played("save a.json");
    for line in ["set self.money -5", "play 50"] {
        for command in [
            "run tests/a.play",
            "run tests/a.play --quiet",
            "run tests/a.play --json",
            "test",
            "simulate tests/a.play",
            "migrate a.json --out b --script tests/a.play --force",
        ] {
            workspace.write("tests/a.play", line);
            assert_has(&workspace.milepost(command).exits(1), &["invariant `no-debt`"]);
            workspace.write("tests/a.play", format!("try {line}"));
            workspace.milepost(command).exits(0);
        }
    }
}

#[test]
fn an_expression_that_fails_in_a_simulation_names_its_run() {
    let workspace = Workspace::harbour();
    workspace.write("day.play", "wait 1");
    for option in ["--track '1 / var[fish]'", "--until '1 / var[fish] > 0'"] {
        assert_has(
            &workspace.milepost(&format!("simulate day.play {option}")).exits(1),
            &["run 0 failed", "division by zero"],
        );
    }
}

#[test]
fn history_and_breakpoints_show_an_error_as_one() {
    let script = "add var[fish] 1\nadd var[fish] -1\nmorning\nhistory 1 / var[fish]\nbreak 1 / var[fish] > 5\ngoto 1\ncontinue";
    assert_has(
        &Workspace::harbour().pipe("run -", script).exits(0),
        &["1 → error (step.arithmetic)", "division by zero in `1 / var[fish] > 5`; at step 2"],
    );
}

fn with_gold(gold: &str) -> Workspace {
    let workspace = Workspace::harbour();
    workspace.write("content/import.json", r#"{ "import": [{ "from": "/gold", "to": "self.money" }] }"#);
    workspace.write("game.json", format!(r#"{{ "gold": {gold} }}"#));
    workspace
}

#[test]
fn a_whole_number_is_read_however_a_game_writes_it() {
    for gold in ["1275", "\"1275\"", "1275.0", "\" 1275.0\"", "1.275e3"] {
        let answer = with_gold(gold).milepost("query game.json --select self.money --format json").json();
        assert_eq!(answer[0]["self.money"], 1275, "{gold}");
    }
}

#[test]
fn a_value_that_cannot_be_read_is_never_a_default() {
    for gold in ["1275.5", "\"lots\"", "null", "1e99999", "Infinity"] {
        let workspace = with_gold(gold);
        workspace.write("day.play", "print self.money");
        workspace.pipe("run - --from game.json", "save-state ours.json").exits(0);
        workspace.played("save fresh.json");
        for save in ["game.json", "ours.json"] {
            for command in [
                "query @ --select self.money",
                "diff @ fresh.json",
                "run day.play --from @",
                "simulate day.play --from @",
                "explore --from @",
                "check @",
            ] {
                let ran = workspace.milepost(&command.replace('@', save));
                assert_ne!(ran.code, 0, "{command} on {gold}");
                assert_has(&(ran.out + &ran.err), &["self.money holds a whole number"]);
            }
            workspace
                .pipe(&format!("run - --from {save}"), "set self.money 7\nexpect self.money == 7")
                .exits(0);
        }
    }
}

#[test]
fn what_nothing_maps_cannot_keep_a_games_save_from_opening() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for rest in [
        r#""x": 1e99999 }"#,
        r#""x": "\ud800" }"#,
        r#""\ud800": 1 }"#,
        &format!(r#""x": {deep} }}"#),
        "\"x\": 1 }\0\0",
    ] {
        let workspace = with_gold("0");
        workspace.write("game.json", format!(r#"{{ "gold": 5, {rest}"#));
        assert_eq!(
            workspace.milepost("query game.json --select self.money --format json").json()[0]["self.money"],
            5
        );
    }
    let workspace = with_gold(r#"5, "state": 1, "best": -Infinity"#);
    workspace.pipe("run - --from game.json", "expect self.money == 5").exits(0);
}

#[test]
fn pointers_in_findings_are_escaped() {
    let workspace = with_gold(r#"5, "a/b~c": 1"#);
    assert_eq!(workspace.milepost("check game.json --json").json()["findings"][0]["path"], "/a~1b~0c");
}

#[test]
fn a_board_that_a_save_lacks_and_that_cannot_be_rolled_is_reported() {
    let workspace = Workspace::with(
        r#"{ "deeds": [{ "id": "d" }], "boards": [{ "id": "b", "posts": [{ "kind": "d", "money": "1 / (2 - day)" }] }] }"#,
    );
    workspace.write("a.json", r#"{ "format": "milepost", "version": 1, "state": { "day": 2 } }"#);
    assert_has(&workspace.milepost("check a.json").exits(1), &["board[b]", "division by zero"]);
}

#[test]
fn a_long_step_drops_no_reward_or_level() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""actions": ["#, r#""actions": [{ "id": "x", "apply": ["use ines combat", "use ines general", "add stage 1", "hand-in late", "take late"] },"#);
    workspace.patch(r#""jobs": ["#, r#""jobs": [{ "id": "late", "kind": "fish", "minstage": 140000, "money": 9, "apply": ["xp ines 100"] },"#);
    let out = workspace.pipe("run - --json", "set var[fish] 1\nrepeat 150000 do x").exits(0);
    let answer: serde_json::Value = serde_json::from_str(out.lines().last().unwrap()).unwrap();
    let events = answer["events"].as_array().unwrap();
    let last: Vec<_> =
        events.iter().map(|it| &it["event"]).filter(|name| *name != "skills.raised").skip(199_000).collect();
    let last = &last[last.len() - 3..];
    assert_eq!(json!(last), json!(["jobs.handed-in", "skills.xp", "skills.advanced"]));
    assert!(answer["unlisted_events"].as_u64().unwrap() > 100_000);

    let refused = workspace.pipe("run - --json", "repeat 1000001 xp ines 0\nprint step").exits(0);
    assert_has(&refused, &["at most 1000000 rewards", "\"value\":0"]);
}

#[test]
fn everything_rounds_down_by_the_one_rule() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""*": "var[fish]""#, r#""*": "var[fish] * 1.15""#);
    workspace.patch(r#""need": 3"#, r#""need": 200"#);
    let script = "expect floor(100 * 1.15) == 115\nset var[fish] 100\ntake catch\nexpect job[catch].have == 115\n\
        set self.money 100 * 1.15\nrepeat 10 add ines.skill[combat].raw 0.7\nexpect ines.skill[combat].level == 8\n\
        set ines.skill[combat].raw 100 * 1.15\nexpect ines.skill[combat].level == 115 and ines.skill[combat].progress == 0";
    workspace.pipe("run -", script).exits(0);
}

#[test]
fn the_reason_for_progress_claims_no_deeds_that_were_not_counted() {
    let workspace = Workspace::harbour();
    for script in ["take catch\nrepeat 2 do cast", "repeat 2 do cast\ntake catch"] {
        let why = workspace.pipe("run - --quiet", &format!("{script}\nwhy job[catch].have")).exits(0);
        assert_has(&why, &["have 2 of 3", "evidence: var[fish] is 2, which proves 2"]);
        assert!(!why.contains("counted as deeds"), "{why}");
    }
}

#[test]
fn a_step_that_needs_an_unreadable_value_fails_and_others_go_on() {
    let workspace = with_gold("1275.5");
    let answers = workspace
        .pipe(
            "run - --json --from game.json",
            "add self.money 1\nmorning\nset self.money 5\nadd self.money 1\n",
        )
        .out;
    let statuses: Vec<_> = answers
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["status"].clone())
        .collect();
    assert_eq!(statuses, ["error", "resolved", "resolved", "resolved"]);
}
