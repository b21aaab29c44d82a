//! Each kind of mistake in content gets its place, its cause and, for a near miss, what was meant.

use crate::support::*;

#[test]
fn each_mistake_is_named() {
    for (old, new, says) in [
        (r#""money": 30"#, r#""mony": 30"#, "unknown field `mony`|did you mean `money`?"),
        (r#""money": 30"#, r#""money": 30, "money": 31"#, "the key `money` stands twice|also here"),
        (r#""need": 3"#, r#""need": "3""#, "expected a whole number|write it without quotes"),
        (r#""money": 30,"#, r#""money": 30"#, "a comma is missing"),
        (r#""money": 30"#, r#"“money”: 30"#, "curly quote"),
        (r#""points": 6"#, r#""points": 0"#, "from 1 to 10000"),
        (r#""points": 6, "#, "", "the field `points` is required"),
        (r#""id": "eel""#, r#""id": "ines""#, "the profile id `ines` is used twice|also here"),
        (r#""id": "eel""#, r#""id": "day""#, "`day` is reserved"),
        (r#""id": "eel""#, r#""id": "an-eel""#, "a profile id has letters"),
        (r#""receipts": ["ines"]"#, r#""receipts": ["Ines"]"#, "did you mean `ines`? Letter case matters."),
        (r#""receipts": ["ines"]"#, r#""receipts": ["ines", "ines"]"#, "listed twice"),
        (r#""receipts": ["ines"]"#, r#""receipts": []"#, "at least one profile"),
        (
            r#""id": "intelligence", "default": 10"#,
            r#""id": "intelligence", "follows": "will""#,
            "circular: intelligence → will → intelligence",
        ),
        (
            r#""training": { "boating": 0 }"#,
            r#""unspent": 3"#,
            "more than `earned`|has no slot for `boating`",
        ),
        (r#""target": 4"#, r#""target": 4, "cost": 2"#, "kind `skill` has no `cost`"),
        ("== 'done'", "= 'done'", "compare with `==`"),
        ("== 'done'", "== 'dnoe'", "is never `dnoe`|did you mean `done`?"),
        ("== 'done'", "== done", "text goes in quotes"),
        ("== 'done'", "== ‘done’", "curly quote"),
        ("== 'done'", ">= 3", "expected a number, but this is text"),
        ("self.money >= 0", "self.money", "expected true or false"),
        ("self.money >= 0", "step > 0", "only session commands"),
        ("self.money >= 0", "me.level > 0", "`me` is known only"),
        ("add stage 1", "set ines.hp 1", "cannot be written"),
        ("add stage 1", "undo", "session command"),
        (r#""need": [2, 4]"#, r#""need": [4, 2]"#, "is above the high end"),
        (r#""need": 3"#, r#""need": 3, "requires": { "loop": "job[catch].on_offer" }"#, "circular"),
        (
            r#""seed": 7"#,
            r#""import": [{ "from": "/a/{x}", "to": "job[{y}].state" }]"#,
            "`from` has no `{y}`",
        ),
        (
            r#""seed": 7"#,
            r#""import": [{ "from": "/a/{x}", "to": "job[{x}].stat" }]"#,
            "did you mean `state`?",
        ),
    ] {
        let workspace = Workspace::harbour();
        workspace.patch(old, new);
        let told = workspace.milepost("check").exits(1);
        assert_has(&told, &says.split('|').chain(["content/world.jsonc:"]).collect::<Vec<_>>());
        assert_has(&workspace.pipe("run -", "").exits(2), &["error"]);
    }
}

#[test]
fn all_problems_come_at_once_with_line_and_column() {
    let workspace = Workspace::with(
        "{\n  \"seed\": 1, \"jobs\": [{ \"id\": \"é\", \"kind\": \"nope\", \"x\": 1, \"y\": 2 }],\n  \"invariants\": [{ \"id\": \"i\", \"holds\": \"day > 0 and var[v] > 1\" }]\n}",
    );
    workspace.write("content/more/a.json", r#"{ "seed": 2 }"#);
    workspace.write("content/more/cut.json", r#"{ "deeds": [ "#);
    let findings = workspace.milepost("check --json").json()["findings"].clone();
    let places: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{}:{}:{}", it["file"].as_str().unwrap(), it["line"], it["column"]))
        .collect();
    let world = ["2:11", "2:45", "2:52", "2:60", "3:57"].map(|it| format!("content/world.jsonc:{it}"));
    assert!(places[0].starts_with("content/more/cut.json:1:"));
    assert_eq!(places[1..], world);
}

#[test]
fn names_from_a_file_that_does_not_parse_are_not_reported_as_unknown() {
    let workspace = Workspace::demo();
    workspace
        .write("content/rules.jsonc", workspace.read("content/rules.jsonc").trim_end().trim_end_matches('}'));
    assert_has(&workspace.milepost("check").exits(1), &["the content has 1 error"]);
}

#[test]
fn hidden_files_and_backups_are_passed_over_and_a_doubtful_skill_is_a_note() {
    let workspace = Workspace::harbour();
    for name in [".hidden.json", "world.jsonc~", "#world.jsonc#", ".git/x.json", "notes.txt"] {
        workspace.write(&format!("content/{name}"), "not JSON");
    }
    workspace.patch("use ines general.fish", "use ines general.fsh");
    assert_has(
        &workspace.milepost("check").exits(0),
        &["note", "did you mean `general.fish`?", "content ok"],
    );
}
