//! What people really type and save gets what they meant, or a message that says it.

use serde_json::json;

use crate::support::*;

#[test]
fn a_file_of_the_wrong_kind_is_named_for_what_it_is() {
    let workspace = Workspace::harbour();
    workspace.played("save a.json");
    workspace.write("x.play", "# a script\nmorning");
    workspace.write("game.jsonl", "{\"do\": 1}\n{\"do\": 2}\n");
    workspace.write("game.out", "hand-in catch");
    for (arguments, code, says) in [
        ("x.play", 2, "`milepost run x.play` runs it"),
        ("query x.play --select day", 1, "is a script, not a save"),
        ("run a.json", 2, "add `--from a.json`"),
        ("check game.jsonl", 1, "a log has one command on each line"),
        ("check game.out", 1, "error[refused]"),
        ("check content/world.jsonc", 0, "content ok"),
        ("chek", 2, "did you mean `check`?"),
        ("query a.json --select money", 2, "did you mean `self.money`?"),
        ("query a.json --select level", 2, "did you mean `ines.level`?"),
    ] {
        assert_has(&workspace.milepost(arguments).exits(code), &[says]);
    }
}

#[test]
fn query_takes_its_saves_after_its_expressions_too() {
    let workspace = Workspace::demo();
    workspace.copy_in("saves");
    assert_eq!(
        workspace.milepost("query --select day stage saves/").exits(0),
        workspace.milepost("query saves/ --select day stage").exits(0)
    );
}

#[test]
fn the_schema_and_the_reader_both_take_null_for_an_optional_field_only() {
    let workspace = Workspace::with(r#"{ "jobs": [{ "id": "a", "money": null, "scope": null }] }"#);
    workspace.milepost("check").exits(0);
    let job = &workspace.milepost("schema").json()["properties"]["jobs"]["items"]["properties"];
    assert_eq!(
        json!([job["minrep"]["type"], job["scope"]["enum"], job["id"]["type"]]),
        json!([["integer", "null"], ["self", "party", null], "string"])
    );
    Workspace::with(r#"{ "jobs": [{ "id": null }] }"#).milepost("check").exits(1);
}

#[test]
fn zsh_is_told_of_no_argument_before_the_subcommand() {
    let script = Workspace::empty().milepost("completions zsh").exits(0);
    let top_level = &script[..script.find("&& ret=0").unwrap()];
    assert!(!top_level.contains("save --") && !top_level.contains("--save"), "{top_level}");
    assert_has(&script, &["{_milepost_commands; _files}", "words=($line[1] "]);
}

#[test]
fn the_filter_finds_the_end_of_a_row_that_is_not_ascii() {
    let screen = Workspace::demo().milepost("render --keys '2/sea-legs'").exits(0);
    assert_has(&screen, &["▸ Sea legs"]);
}

#[test]
fn pictures_have_the_columns_that_the_screen_has() {
    let workspace = Workspace::harbour();
    let row = |title: &str| {
        workspace
            .write("content/world.jsonc", format!(r#"{{ "jobs": [{{ "id": "a", "title": "{title}" }}] }}"#));
        workspace.milepost("render --size 80x24").exits(0).lines().nth(4).unwrap().to_owned()
    };
    assert_eq!(row("ﾄﾞﾗｺﾞﾝ"), row("abcdef").replace("abcdef", "ﾄﾞﾗｺﾞﾝ"));
    assert_eq!(row("a❤\u{fe0f}b"), row("a-b").replace("a-b", "a❤b"));
}

#[test]
fn a_character_typed_with_alt_gr_is_that_character() {
    let workspace = Workspace::demo();
    assert_eq!(
        workspace.milepost("render --keys '<C-A-?>'").exits(0),
        workspace.milepost("render --keys '?'").exits(0)
    );
}

#[test]
fn the_start_cannot_be_skipped_by_a_key_either() {
    let mut world = Workspace::harbour().played("keys 6s");
    assert_has(&world.screen(), &["the start is no step"]);
}
