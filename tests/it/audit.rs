//! `check`, `query`, `diff` and `migrate` over folders of saves.

use serde_json::{Value, json};

use crate::support::*;

const PLAYED: &str = "take catch\nrepeat 3 do cast\nhand-in catch\nbuy learn.boating\npost quay 0 wood 3 5 0";

fn codes(desk: &Desk, path: &str) -> Vec<String> {
    let report = desk.milepost(&format!("check {path} --json")).json();
    let describe = |it: &Value| format!("{} {}", it["code"].as_str().unwrap(), it["path"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_fault_has_its_code_and_path() {
    let desk = Desk::harbour();
    desk.played(&format!("{PLAYED}\nsave-state good.json"));
    assert_eq!(codes(&desk, "good.json"), [""; 0]);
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
        desk.write("bad.json", desk.read("good.json"));
        desk.edit_json("bad.json", |save| *save["state"].pointer_mut(pointer).unwrap() = planted);
        assert_eq!(codes(&desk, "bad.json")[0], found);
        desk.milepost("check bad.json").exits(1);
    }
}

#[test]
fn what_legal_play_can_produce_is_only_a_note_and_prices_are_those_paid_then() {
    let desk = Desk::harbour();
    desk.patch(r#""set me.downtime true""#, r#""set me.downtime true", "add me.unspent -1""#);
    desk.played(
        "take catch\ncomplete catch\nbuy learn.boating\nrepeat 50 improve ines combat 1\nsave-state a.json",
    );
    desk.patch(r#""points": 6"#, r#""points": 60"#);
    assert_eq!(codes(&desk, "a.json"), ["above-cap ines.skill[combat].raw", "short-of-need job[catch].have"]);
    desk.milepost("check a.json").exits(0);
}

#[test]
fn a_bad_file_is_one_finding_and_the_rest_go_on_grouped_by_cause() {
    let desk = Desk::harbour();
    desk.write("saves/empty.json", "");
    desk.played(&format!("{PLAYED}\nsave saves/a.json\nsave saves/b.json"));
    let good = desk.read("saves/a.json");
    desk.write("saves/cut.json", &good[..good.len() / 2]);
    desk.write("saves/future.json", r#"{ "state": 5, "format": "milepost", "version": 9 }"#);
    desk.write("saves/twice.json", good.replacen("\"day\": 1,", "\"day\": 1, \"day\": 2,", 1));
    desk.patch(r#""money": 30"#, r#""money": 45"#);
    assert_eq!(
        codes(&desk, "saves"),
        ["drift self.money", "drift self.money", "corrupt ", "corrupt ", "future-version ", "corrupt "]
    );
    let told = desk.milepost("check saves").exits(1);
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
    let desk = Desk::harbour();
    desk.write("saves/eu/keep.txt", "");
    desk.played(&format!("{PLAYED}\nadd job[catch].ahead (job[catch].have - 3)\nsave saves/eu/a.json"));
    let original = desk.read("saves/eu/a.json");
    desk.patch("job[catch]", "job[catches]");
    desk.patch(r#""id": "catch""#, r#""id": "catches""#);
    assert_has(&desk.milepost("check saves").exits(1), &["unknown-id", "if it was renamed to `catches`"]);
    desk.patch(r#""id": "catches""#, r#""id": "catches", "was": ["catch"]"#);
    desk.patch(r#""money": 30"#, r#""money": 45"#);
    desk.write("fix.play", "add self.money 15");
    assert_has(
        &desk.milepost("migrate saves --out fixed --script fix.play").exits(0),
        &["renamed job catch to catches", "self.money 30 → 45"],
    );
    desk.patch(r#", "was": ["catch"]"#, "");
    desk.milepost("check fixed/eu/a.json").exits(0);
    for out in ["saves", "new/../saves"] {
        assert_has(&desk.milepost(&format!("migrate saves --out {out}")).exits(2), &["is an original"]);
    }
    desk.write("saves/a.json", &original);
    desk.milepost("migrate saves --out saves/eu").exits(2);
    desk.write("fix.play", "save! saves/eu/a.json");
    desk.milepost("migrate saves --out fixed --script fix.play").exits(2);
    assert_eq!(desk.read("saves/eu/a.json"), original);
}

#[test]
fn query_and_diff_answer_in_each_form() {
    let desk = Desk::harbour();
    desk.write("s/bad.json", "{");
    desk.played("save s/a.json\ntake catch\nadd self.money 7\nsave s/b.json");
    let asked = desk
        .milepost("query s --select 'self.money / 2' job[catch].state step --where 'day == 1' --format csv");
    assert_eq!(
        (asked.code, &*asked.out),
        (1, "file,self.money / 2,job[catch].state,step\ns/a.json,0.0,offered,0\ns/b.json,3.5,active,2\n")
    );
    assert_has(&asked.err, &["s/bad.json"]);
    let rows = desk
        .milepost("query s/a.json s/b.json --select self.money --where 'self.money > 0' --format json")
        .json();
    assert_eq!(rows, json!([{ "file": "s/b.json", "self.money": 7 }]));
    assert_eq!(
        desk.milepost("diff s/a.json s/b.json").exits(1),
        "job[catch].state offered → active\nself.money 0 → 7\n2 differences\n"
    );
    assert_eq!(desk.milepost("diff s/a.json s/a.json --json").json(), json!({ "changes": [] }));
}
