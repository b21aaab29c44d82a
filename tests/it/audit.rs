//! `check`, `query`, `diff` and `migrate` over folders of saves.

use serde_json::{Value, json};

use crate::support::*;

const PLAYED: &str = "take catch\nrepeat 3 do cast\nhand-in catch\nbuy learn.boating\npost quay 0 wood 3 5 0";

fn codes(workspace: &Workspace, path: &str) -> Vec<String> {
    let report = workspace.milepost(&format!("check {path} --json")).json();
    let describe = |it: &Value| format!("{} {}", it["code"].as_str().unwrap(), it["path"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_fault_has_its_code_and_path() {
    let workspace = Workspace::harbour();
    workspace.played(&format!("{PLAYED}\nsave-state good.json"));
    assert_eq!(codes(&workspace, "good.json"), [""; 0]);
    for (pointer, planted, found) in [
        ("/profiles/ines/attributes/will", json!(101), "bound ines.attr[will].raw"),
        ("/self/money", json!(-1), "invariant no-debt"),
        ("/profiles/ines/unspent", json!(5), "points ines.unspent"),
        ("/profiles/ines/training/boating", json!(1), "purchase offer[learn.boating].purchased"),
        ("/offers/learn.boating/purchased", json!(false), "purchase offer[learn.boating].purchased"),
        (
            "/profiles/ines/claimed/harbour.first-catch",
            json!(false),
            "claim ines.claimed[harbour.first-catch]",
        ),
        ("/self/jobs/catch/have", json!(9), "job-count job[catch].have"),
        ("/self/jobs/catch/state", json!("active"), "job-count job[catch].have"),
        ("/self/boards/quay/posts/0/state", json!("ready"), "post-count board[quay].post[0].have"),
        ("/self/boards/quay/posts/0/kind", json!("wod"), "unknown-id board[quay].post[0].kind"),
        ("/vars/fish", json!(2.5), "misfit state.vars.fish"),
    ] {
        workspace.write("bad.json", workspace.read("good.json"));
        workspace.edit_json("bad.json", |save| *save["state"].pointer_mut(pointer).unwrap() = planted);
        assert_eq!(codes(&workspace, "bad.json")[0], found);
        workspace.milepost("check bad.json").exits(1);
    }
}

#[test]
fn what_legal_play_can_produce_is_only_a_note_and_prices_are_those_paid_then() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""set me.downtime true""#, r#""set me.downtime true", "add me.unspent -1""#);
    workspace.played(
        "take catch\ncomplete catch\nbuy learn.boating\nrepeat 50 improve ines combat 1\nsave-state a.json",
    );
    workspace.patch(r#""points": 6"#, r#""points": 60"#);
    assert_eq!(
        codes(&workspace, "a.json"),
        ["above-cap ines.skill[combat].raw", "short-of-need job[catch].have"]
    );
    workspace.milepost("check a.json").exits(0);
}

#[test]
fn a_bad_file_is_one_finding_and_the_rest_go_on_grouped_by_cause() {
    let workspace = Workspace::harbour();
    workspace.write("saves/empty.json", "");
    workspace.played(&format!("{PLAYED}\nsave saves/a.json\nsave saves/b.json"));
    let good = workspace.read("saves/a.json");
    workspace.write("saves/cut.json", &good[..good.len() / 2]);
    workspace.write("saves/future.json", r#"{ "state": 5, "format": "milepost", "version": 9 }"#);
    workspace.write("saves/twice.json", good.replacen("\"day\": 1,", "\"day\": 1, \"day\": 2,", 1));
    workspace.patch(r#""money": 30"#, r#""money": 45"#);
    assert_eq!(
        codes(&workspace, "saves"),
        ["drift self.money", "drift self.money", "corrupt ", "corrupt ", "future-version ", "corrupt "]
    );
    let told = workspace.milepost("check saves").exits(1);
    assert_has(
        &told,
        &[
            "error[drift] in 2 saves",
            "is 30 in the save, but the history leads to 45",
            "cut off",
            "stands twice",
            "6 with errors",
        ],
    );
}

#[test]
fn migrate_applies_renames_and_a_script_and_touches_no_original() {
    let workspace = Workspace::harbour();
    workspace.write("saves/eu/keep.txt", "");
    workspace.played(&format!("{PLAYED}\nadd job[catch].ahead (job[catch].have - 3)\nsave saves/eu/a.json"));
    let original = workspace.read("saves/eu/a.json");
    workspace.patch("job[catch]", "job[catches]");
    workspace.patch(r#""id": "catch""#, r#""id": "catches""#);
    assert_has(
        &workspace.milepost("check saves").exits(1),
        &["unknown-id", "if it was renamed to `catches`"],
    );
    workspace.patch(r#""id": "catches""#, r#""id": "catches", "was": ["catch"]"#);
    workspace.patch(r#""money": 30"#, r#""money": 45"#);
    workspace.write("fix.play", "add self.money 15");
    assert_has(
        &workspace.milepost("migrate saves --out fixed --script fix.play").exits(0),
        &["renamed job catch to catches", "self.money 30 → 45"],
    );
    workspace.patch(r#", "was": ["catch"]"#, "");
    workspace.milepost("check fixed/eu/a.json").exits(0);
    for out in ["saves", "new/../saves"] {
        assert_has(&workspace.milepost(&format!("migrate saves --out {out}")).exits(2), &["is an original"]);
    }
    workspace.write("saves/a.json", &original);
    workspace.milepost("migrate saves --out saves/eu").exits(2);
    workspace.write("fix.play", "save! saves/eu/a.json");
    workspace.milepost("migrate saves --out fixed --script fix.play").exits(2);
    assert_eq!(workspace.read("saves/eu/a.json"), original);
}

#[test]
fn query_and_diff_answer_in_each_form() {
    let workspace = Workspace::harbour();
    workspace.write("s/bad.json", "{");
    workspace.played("save s/a.json\ntake catch\nadd self.money 7\nsave s/b.json");
    let asked = workspace
        .milepost("query s --select 'self.money / 2' job[catch].state step --where 'day == 1' --format csv");
    assert_eq!(
        (asked.code, &*asked.out),
        (1, "file,self.money / 2,job[catch].state,step\ns/a.json,0.0,offered,0\ns/b.json,3.5,active,2\n")
    );
    assert_has(&asked.err, &["s/bad.json"]);
    let rows = workspace
        .milepost("query s/a.json s/b.json --select self.money --where 'self.money > 0' --format json")
        .json();
    assert_eq!(rows, json!([{ "file": "s/b.json", "self.money": 7 }]));
    assert_eq!(
        workspace.milepost("diff s/a.json s/b.json").exits(1),
        "job[catch].state offered → active\nself.money 0 → 7\n2 differences\n"
    );
    assert_eq!(workspace.milepost("diff s/a.json s/a.json --json").json(), json!({ "changes": [] }));
}
