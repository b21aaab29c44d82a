//! A game's log, with no `observe` in it: each line says that the game did it.

use serde_json::{Value, json};

use crate::support::*;

/// The code and the line of each finding.
fn findings(log: &str) -> Value {
    let workspace = Workspace::demo();
    workspace.write("game.play", log);
    let ran = workspace.milepost("check game.play --json");
    let found = ran.json()["findings"].as_array().unwrap().clone();
    assert_eq!(ran.code, i32::from(found.iter().any(|it| it["severity"] == "error")));
    found.iter().map(|it| json!([it["code"], it["line"]])).collect()
}

#[test]
fn what_the_rules_block_or_allow_once_is_refused() {
    const PAID: &str = "take supper\ncount fish 3\nhand-in supper\n";
    for (log, line) in [
        ("hand-in supper".to_owned(), 1),
        ("morning\ntake wreckers".into(), 2),
        ("do rest".into(), 1),
        ("set self.money 12\nrepeat 3 do rest".into(), 2),
        (format!("{PAID}hand-in supper"), 4),
        (format!("{PAID}complete supper"), 4),
        (format!("{PAID}take supper"), 4),
        (format!("{PAID}award ines first-catch"), 4),
        (format!("{PAID}buy boating.4\nbuy boating.4"), 5),
        ("take supper\ncount fish 3\nrepeat 2 hand-in supper".into(), 3),
    ] {
        assert_eq!(findings(&log), json!([["refused", line]]), "{log}");
    }
    assert_eq!(findings("unlock sea-legs\nunlock sea-legs\ndispel ines nothing"), json!([]));
}

#[test]
fn a_line_that_was_only_tried_or_whose_outcome_is_expected_is_exempt() {
    assert_eq!(findings("try hand-in supper\ntry post quay 0 pearl 500 99999 0"), json!([]));
    assert_eq!(findings("hand-in supper\n\nexpect day == 1\nexpect last.status == 'blocked'"), json!([]));
    assert_eq!(
        findings("hand-in supper\nmorning\nexpect last.status == 'resolved'"),
        json!([["refused", 1]])
    );
}

#[test]
fn an_export_marks_what_was_only_tried() {
    let workspace = Workspace::demo();
    workspace.pipe("run -", "hand-in supper\ntake supper\nrepeat 2 take firewood\nexport a.play").exits(0);
    assert_has(
        &workspace.read("a.play"),
        &["\ntry hand-in supper\ntake supper\ntry repeat 2 take firewood\n"],
    );
    workspace.milepost("check a.play").exits(0);
}

#[test]
fn a_divergence_cites_the_lines_refused_since_its_value_was_last_observed() {
    let workspace = Workspace::demo();
    workspace.write(
        "game.play",
        "hand-in eels\nobserve self.money 0\nhand-in supper # inn.lua:7\nobserve self.money 30",
    );
    let divergence = workspace.milepost("check game.play --json").json()["findings"][2].clone();
    assert_eq!(
        divergence["refused"],
        json!([{ "line": 3, "step": 3, "command": "hand-in supper", "note": "inn.lua:7" }])
    );
}

#[test]
fn a_post_must_be_one_that_a_template_could_give_now() {
    let workspace = Workspace::demo();
    for (post, why) in [
        ("quay 0 pearl 500 99999 0", "is closed now (reef.still-ashore)"),
        ("quay 0 defeat:eel 1 10 1", "no template for defeat:eel"),
        ("quay 0 fish 6 36 1", "asks for 2 to 5, not 6"),
        ("quay 0 fish 5 31 1", "pays 30 money and 1 rep for 5, not 31 and 1"),
    ] {
        workspace.write("game.play", format!("post {post}"));
        assert_has(
            &workspace.milepost("check game.play").exits(1),
            &["error[impossible-post] game.play:1", why],
        );
    }
    assert_eq!(findings("post quay 0 fish 5 30 1\nset stage 1\npost quay 1 pearl 1 35 1"), json!([]));
}

#[test]
fn draws_are_skewed_when_they_are_rarer_than_one_in_ten_thousand() {
    // The crew's two templates have equal weights: n alike in a row come up twice in 2ⁿ.
    let alike = |n| "post crew 0 gather 4 12 1\n".repeat(n);
    assert_eq!(findings(&alike(14)), json!([]));
    assert_eq!(findings(&alike(15)), json!([["skewed-draws", 15]]));

    // The quay's weights are 3, 2 and 1.
    let [fish, wood, kelp] = ["fish 2 12 1", "gather:driftwood 2 8 0", "gather:kelp 2 10 0"]
        .map(|it| format!("post quay 0 {it}\n"));
    assert_eq!(findings(&[fish.repeat(310), wood.repeat(185), kelp.repeat(105)].concat()), json!([]));
    assert_eq!(findings(&[fish, wood, kelp].concat().repeat(100)), json!([["skewed-draws", 300]]));
}
