//! `sources` and `import`: files, records and templates.

use std::io::Write;

use serde_json::json;

use crate::support::*;

const QUESTS: &str = r#"{ "quests": {
    "a": { "name": "Apples", "gold": 5, "needs": [] },
    "b": { "name": "Bees", "needs": ["a"], "best": Infinity }, // a comment
    "old": { "retired": true },
} }"#;

fn with_quests(entry: &str) -> Workspace {
    let source = r#"{ "files": "game/*.json", "from": "/quests/{n}", "each": "select(.retired | not)", "section": "jobs", "entry": @ }"#;
    let workspace = Workspace::with(&format!("{{ \"sources\": [\n{}] }}", source.replace('@', entry)));
    workspace.write("content/game/quests.json", QUESTS);
    workspace
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const ENTRY: &str = r#"{ "id": "{n}", "title": "{{{.name}}} of {$file.quests | length}", "after": "{.needs}", "money": "{.gold // 1}", "rep": "{.rep}" }"#;

#[test]
fn a_template_fills_entries_and_why_points_at_the_games_line() {
    let workspace = with_quests(ENTRY);
    workspace
        .played("expect not job[b].on_offer\ntake a\ncomplete a\ntake b\ncomplete b\nexpect self.money == 6");
    assert_has(&workspace.pipe("run -", "why job[b].state").exits(0), &["content/game/quests.json:3"]);
    assert_has(&workspace.milepost("render").exits(0), &["{Apples} of 3"]);
}

#[test]
fn rows_stamp_out_entries() {
    let workspace = Workspace::with(
        r#"{ "sources": [
            { "rows": ["ada", "bo"], "section": "vars", "entry": { "id": "{.}", "start": "{$n}" } },
            { "rows": [{ "who": "ada" }, { "who": "bo" }], "section": "actions", "entry": { "id": "greet-{.who}", "gives": { "var[{.who}]": 20 } } },
        ] }"#,
    );
    workspace.played("do greet-bo\nexpect var[ada] == 0 and var[bo] == 21");
}

#[test]
fn yaml_has_aliases_merges_and_lines() {
    let workspace = Workspace::with(r#"{ "sources": [{ "files": "../q.y*ml", "section": "jobs" }] }"#);
    workspace.write("q.yaml", "- &base\n  id: é\n  money: 4\n- <<: *base\n  id: 007\n  after: é\n");
    workspace.played("take é\ncomplete é\ntake 007\ncomplete 007\nexpect self.money == 8");
    workspace.replace("q.yaml", "after", "aftr");
    assert_has(&workspace.milepost("check").exits(1), &["unknown field `aftr`", "q.yaml:4"]);
}

#[test]
fn a_fault_names_the_record_and_the_mapping_once() {
    for (entry, parts) in [
        (
            r#"{ "id": "{n}", "need": "{.name | length | -.}", "title": "x{.rep}" }"#,
            &["`.rep` is null", "(and in 1 more record)", "quests.json:2", "mapped here"][..],
        ),
        (
            r#"{ "id": "{n}", "need": "{.name}" }"#,
            &["found the text `Bees`", "quests.json:3", "world.jsonc:2"],
        ),
        (r#"{ "id": "{n}", "mony": 1 }"#, &["unknown field `mony`", "the content has 1 error"]),
        (r#"{ "id": "{name}" }"#, &["`from` has no `{name}`", "`.name`"]),
        (r#"{ "id": "{.name" }"#, &["`{` is not closed"]),
        (r#"{ "id": "{.name |}" }"#, &["in this jq filter, expected"]),
        (r#"{ "id": "{.name, n}" }"#, &["unknown jq filter `n`"]),
        (r#"{ "id": "{.name, 1}" }"#, &["yields 2 values"]),
        (r#"{ "id": "{.name + 1}" }"#, &["cannot calculate"]),
    ] {
        assert_has(&with_quests(entry).milepost("check").exits(1), parts);
    }
    for (old, new, cause) in [
        ("game/*", "gone/*", "no file in content/gone matches `*.json`"),
        ("/quests/", "/quest/", "`from` matches nothing"),
    ] {
        let workspace = with_quests(ENTRY);
        workspace.write("content/game/quests.json", r#"{ "quests": [] }"#);
        workspace.milepost("check").exits(0);
        workspace.patch(old, new);
        assert_has(&workspace.milepost("check").exits(1), &[cause]);
    }
}

#[test]
fn a_filter_always_ends_and_sees_nothing_outside() {
    for (filter, cause) in [
        ("def f: 1 + f; f", "`def` is not available"),
        (r#"\"\\(def f: f; f)\""#, "`def` is not available"),
        (r#"include \"a\"; 1"#, "cannot `import`"),
        ("last(repeat(1))", "`repeat(f)` is not available"),
        ("[range(1e18)]", "not available"),
        ("until(false; .)", "not available"),
        ("env.HOME", "not available"),
        ("now", "not available"),
        ("halt", "not available"),
        ("$ENV", "unknown jq variable"),
        ("(input)", "unknown jq filter"),
        (
            &format!(r#"(\"x\" * 999 | explode) as $a | last({} 1)"#, "$a[] as $b | ".repeat(6)),
            "steps together",
        ),
    ] {
        assert_has(
            &with_quests(&format!(r#"{{ "id": "{{{filter}}}" }}"#)).milepost("check").exits(1),
            &[cause],
        );
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let laughs: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
    for (name, bytes, cause) in [
        ("a.json", "[".repeat(99_999).into_bytes(), "cut off"),
        ("a.json", ("[".repeat(999) + &"]".repeat(999)).into(), "nesting is limited"),
        ("a.snbt", "{a:".repeat(99_999).into(), "nesting is limited"),
        ("a.yaml", "- ".repeat(99_999).into(), "nesting is limited"),
        ("a.yaml", format!("k0: &k0 1\n{laughs}").into(), "limited to 8000000 values"),
        ("a.json.gz", gzipped(&[b' '; 1 << 20]).repeat(200), "past the limit of 128 MiB"),
    ] {
        let workspace =
            Workspace::with(&format!(r#"{{ "sources": [{{ "files": "../{name}", "section": "jobs" }}] }}"#));
        workspace.write(name, bytes);
        assert_has(&workspace.milepost("check").exits(1), &[cause]);
    }
}

#[test]
fn a_reload_replays_under_the_edited_file_which_is_never_written() {
    let workspace = with_quests(ENTRY);
    let mut sandbox = workspace.played("take a\ncomplete a");
    workspace.replace("content/game/quests.json", "5", "50");
    sandbox.play("reload\nexpect self.money == 50").unwrap();
    assert_has(&workspace.pipe("run -", "save! content/game/quests.json").exits(2), &["the game's own file"]);
}

fn with_import() -> Workspace {
    Workspace::with(
        r#"{ "vars": [{ "id": "ore", "start": 0 }, { "id": "gem", "start": 0 }], "jobs": [{ "id": "7", "need": 2 }, { "id": "b" }],
             "import": [
                { "from": "/inventory/{n}", "each": "select(.count > 0)", "to": "var[{.id}]", "value": ".count" },
                { "from": "/completed/{n}", "to": "job[{.}].state", "value": "\"done\"" },
        ] }"#,
    )
}

#[test]
fn a_save_may_hold_records_and_lists_of_ids_in_any_format() {
    let save =
        json!({ "inventory": [{ "id": "ore", "count": 3 }, { "id": "junk", "count": 0 }], "completed": [7] })
            .to_string();
    let workspace = with_import();
    workspace.write("saves/a.json", &save);
    workspace.write("saves/b.sav.gz", gzipped(save.as_bytes()));
    workspace.write("saves/c.yml", "inventory:\n  - {id: ore, count: 3}\ncompleted: [7]\n");
    workspace.write("saves/d.snbt", "{ inventory: [{ id: ore count: 3b }] completed: [I; 7] }");
    let answers = workspace.milepost("query saves --select var[ore] job[7].state --format csv").exits(0);
    assert_eq!(answers.matches(",3,done").count(), 4, "{answers}");
    assert_eq!(workspace.milepost("check saves --json").json()["findings"], json!([]));
    assert_has(&workspace.pipe("run -", "save! saves/c.yml").exits(2), &["the game's own file"]);
}

#[test]
fn a_new_players_save_is_clean_and_a_failing_filter_is_no_default() {
    let workspace = with_import();
    workspace.write("a.json", r#"{ "inventory": [], "completed": [] }"#);
    assert_eq!(workspace.milepost("check a.json --json").json()["findings"], json!([]));
    workspace.write("a.json", r#"{ "inventory": [5], "completed": [] }"#);
    assert_has(
        &workspace.milepost("query a.json --select var[ore]").exits(1),
        &["/inventory/0", "world.jsonc:3", "cannot index"],
    );
}
