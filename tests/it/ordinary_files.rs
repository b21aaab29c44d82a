//! Files as people and their editors really save them.

use crate::support::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_common_form_reads_the_same() {
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{FEFF}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("  ", "\t").trim_end().into(),
        |text| text.replace(": 3,", ": 3.0,").replace(": 1,", ": 1.0,").replace(" 3 ", " 3.0 ").into(),
    ];
    for form in forms {
        let workspace = Workspace::harbour();
        workspace.played("take catch\nsave a.json");
        workspace.write("my world/WORLD.JSONC", form(&workspace.read("content/world.jsonc")));
        workspace.write("partie à moi/A.JSON", form(&workspace.read("a.json")));
        workspace.write("PLAY.PLAY", form("repeat 3 do cast  # três\nhand-in  catch\nprint self.money\n"));
        let told = workspace
            .milepost("run PLAY.PLAY --quiet --content 'my world' --from 'partie à moi/A.JSON'")
            .exits(0);
        assert_eq!(told, "30\n");
        workspace.milepost("check 'partie à moi' --content 'my world'").exits(0);
        assert_eq!(
            run(workspace.command(BINARY).args(["run", "-", "--quiet"]), &form("print day\n")).exits(0),
            "1\n"
        );
    }
}

#[test]
fn ids_may_be_in_any_script_and_accents_may_be_composed_either_way() {
    let workspace = Workspace::with(
        r#"{ "profiles": [{ "id": "Inês" }, { "id": "勇者" }, { "id": "2b" }], "vars": [{ "id": "मछली-1", "start": 2 }] }"#,
    );
    workspace.played("set Ine\u{302}s.xp var[मछली-1] + 勇者.level + 2b.level\nexpect Inês.xp == 4");
}

#[test]
fn another_encoding_is_named_and_not_guessed() {
    let workspace = Workspace::empty();
    workspace.write("content/a.json", b"{\n \"profiles\": [{ \"id\": \"In\xeas\" }] }");
    assert_has(&workspace.milepost("check").exits(1), &["neither UTF-8 nor UTF-16", "content/a.json:2:26"]);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let workspace = Workspace::harbour();
    workspace.write("content/world.jsonc", workspace.read("content/world.jsonc").replace('\n', "\r"));
    workspace.write("a.play", "# a comment\rmorning\rprint day\r");
    assert_eq!(workspace.milepost("run a.play --quiet").exits(0), "2\n");
}
