//! The tests that are scripts, and the commands that run them: `run`, `test`, `render` and `init`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

/// Runs a folder's scripts on its own content or, if it has none, on the demo.
fn run_tests(folder: &Path) {
    let content =
        Some(folder.join("content")).filter(|it| it.exists()).unwrap_or_else(|| repository("content"));
    let mut command = std::process::Command::new(BINARY);
    command.arg("test").arg(folder).arg("--content").arg(content).args(is_updating().then_some("--update"));
    run(&mut command, b"").exits(0);
}

#[test]
fn the_rules_hold() {
    run_tests(&repository("tests/fixtures/harbour"));
    subfolders("tests/rules").iter().for_each(|folder| run_tests(folder));
}

#[test]
fn the_screens_match_their_snapshots() {
    subfolders("tests/screens").iter().for_each(|folder| run_tests(folder));
}

#[test]
fn a_script_stops_with_its_place_and_the_right_code() {
    let workspace = Workspace::harbour();
    for (script, code, says) in [
        ("morning\nexpect day == 3\nsave never.json", 1, &["s.play:2:1", "day is 2"][..]),
        ("set ines.unspent 7\nsave never.json", 1, &["s.play:1:1", "step.bound"]),
        ("\n\ntake cach", 2, &["s.play:3:6", "did you mean `catch`?"]),
        ("try mornin", 2, &["did you mean `morning`?"]),
        ("try expect false\ntry fail oops\n  MORNING   # a note\nprint day", 0, &["day = 2"]),
    ] {
        workspace.write("s.play", script);
        assert_has(&workspace.milepost("run s.play").exits(code), says);
    }
    assert!(!workspace.path("never.json").exists());
}

#[test]
fn quiet_shows_only_what_is_asked_for_and_files_go_beside_the_script() {
    let workspace = Workspace::harbour();
    workspace.write("sub/s.play", "morning\nexpect day == 2\nprint day * 10\nsave my game.json");
    assert_eq!(workspace.milepost("run sub/s.play --quiet").exits(0), "20\n");
    assert_eq!(workspace.json("sub/my game.json")["state"]["day"], 2);
}

#[test]
fn the_pipe_answers_each_line_before_the_next_and_goes_on_after_errors() {
    let workspace = Workspace::harbour();
    let mut child = workspace
        .command(BINARY)
        .args(["run", "-", "--json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &str| {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask("nonsense")["status"], "error");
    assert_eq!(ask("expect day == 9")["status"], "error");
    let changes = json!([{ "path": "var[fish]", "from": 0, "to": 2 }]);
    let step = json!({ "status": "resolved", "reason": null, "points": 0, "step": 1, "events": [], "changes": changes });
    assert_eq!(ask("# a comment gets no answer\n\nadd var[fish] 2"), step);
    assert_eq!(ask("print var[fish] / 4"), json!({ "status": "resolved", "value": 0.5 }));
    assert_eq!(ask("assess learn.boating")["reason"], "rpg.development-locked");
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_snapshot_must_exist_and_match_until_it_is_updated() {
    let workspace = Workspace::harbour();
    workspace.write("tests/a.play", "resize 80x24\nkeys 4\nsnapshot jobs");
    assert_has(&workspace.milepost("test").exits(1), &["is missing", "0 passed, 1 failed"]);
    workspace.write("tests/snapshots/a.old.txt", "");
    assert_has(
        &workspace.milepost("test --update").exits(0),
        &["wrote tests/snapshots/a.jobs.txt", "unused snapshot: tests/snapshots/a.old.txt"],
    );
    assert_eq!(
        workspace.read("tests/snapshots/a.jobs.txt"),
        workspace.milepost("render --keys 4 --size 80x24").out
    );
    workspace.patch("Supper for the inn", "Fish <&> chips");
    assert_has(
        &workspace.milepost("test --junit report.xml").exits(1),
        &["-│▸ Supper", "+│▸ Fish <&> chips"],
    );
    assert_has(&workspace.read("report.xml"), &["tests=\"1\" failures=\"1\"", "Fish &lt;&amp;&gt; chips"]);
    assert_has(&workspace.milepost("test content").exits(2), &["found no tests"]);
}

#[test]
fn a_frame_holds_no_absolute_path() {
    let workspace = Workspace::harbour();
    workspace.patch("\"add var[fish] 1\"", "\"fail snapped\"");
    let keys = "--keys '5<Enter>6y' --size 200x30";
    let absolute = workspace
        .milepost(&format!("render {keys} --content '{}'", workspace.path("content").display()))
        .exits(0);
    assert_has(&absolute, &["at content/world.jsonc:"]);
    assert_eq!(absolute, workspace.milepost(&format!("render {keys}")).exits(0));
}

#[test]
fn init_writes_a_world_whose_test_passes_and_overwrites_nothing() {
    let workspace = Workspace::empty();
    assert_has(&workspace.milepost("check").exits(2), &["there is no content"]);
    workspace.milepost("init .").exits(0);
    assert_has(&workspace.milepost("test").exits(0), &["1 passed, 0 failed"]);
    workspace.milepost("explore").exits(0);
    assert_eq!(workspace.json("milepost.schema.json"), workspace.milepost("schema").json());
    workspace.write("tests/first.play", "mine");
    assert_has(&workspace.milepost("init .").exits(2), &["nothing was written"]);
    assert_eq!(workspace.read("tests/first.play"), "mine");
}

#[test]
fn the_schema_has_bounds_required_fields_and_descriptions() {
    let milestone = &Workspace::empty().milepost("schema").json()["properties"]["milestones"]["items"];
    assert_eq!(milestone["required"], json!(["id", "points", "receipts"]));
    assert_eq!(
        milestone["properties"]["points"],
        json!({ "type": "integer", "minimum": 1, "maximum": 10_000, "description": "The points that it gives." })
    );
}

#[test]
fn every_help_has_an_example() {
    let workspace = Workspace::empty();
    let help = workspace.milepost("--help").exits(0);
    let listed = help.lines().skip_while(|it| *it != "Commands:").skip(1).take_while(|it| !it.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|it| it.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.len() >= 12);
    for command in commands {
        assert_has(&workspace.milepost(&format!("{command} --help")).exits(0), &["Example"]);
    }
    assert_has(&workspace.milepost("completions bash").exits(0), &["simulate"]);
    assert_has(&workspace.milepost("").exits(2), &["needs a terminal", "render", "run"]);
}
