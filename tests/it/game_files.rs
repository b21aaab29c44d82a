//! A real game's own saves and logs.

use serde_json::json;

use crate::support::*;

fn with_import() -> Workspace {
    let workspace = Workspace::harbour();
    workspace.write(
        "content/import.json",
        r#"{ "import": [
        { "from": "/quests/{q}/status", "to": "job[{q}].state", "values": { "0": "offered", "1": "active" } },
        { "from": "/wallets/{s}", "to": "{s}.money" },
        { "from": "/party/0/skills/{s}", "to": "ines.skill[{s}].raw" },
        { "from": "/bag~1net/fish", "to": "var[fish]" },
        { "from": "/weather", "to": "stage" }
    ] }"#,
    );
    workspace.write("game.json", r#"{ "quests": { "catch": { "status": 1.0 }, "cach": { "status": 0 } }, "wallets": { "self": 5, "party": "six" },
        "party": [{ "skills": { "lore.tides": 2.5 }, "hat": 1 }], "bag/net": { "fish": 4 }, "state": [] }"#);
    workspace
}

#[test]
fn an_import_maps_what_it_can_and_reports_the_rest() {
    let workspace = with_import();
    workspace.patch(r#""kind": "wood""#, r#""kind": "fish""#);
    let state = "expect job[catch].state == 'active' and self.money == 5 and ines.skill[lore.tides].raw == 2.5 and ines.skill[lore].known";
    workspace
        .pipe("run - --from game.json", &format!("{state}\nexpect board[quay].post[0].baseline == 4"))
        .exits(0);
    let findings = workspace.milepost("check game.json --json").json()["findings"].clone();
    let found: Vec<_> =
        findings.as_array().unwrap().iter().map(|it| json!([it["code"], it["path"]])).collect();
    let expected = [
        ["unknown-id", "/quests/cach/status"],
        ["misfit", "/wallets/party"],
        ["import-unmatched", "/weather"],
        ["unmapped", "/party/*/hat"],
        ["unmapped", "/state"],
    ];
    assert_eq!(json!(found), json!(expected));
}

#[test]
fn the_games_own_file_is_never_written() {
    let workspace = with_import();
    let original = workspace.read("game.json");
    for from in ["", "--from game.json"] {
        let answers = workspace
            .pipe(
                &format!("run - --json {from}"),
                "save game.json\nsave! game.json\nsave-state game.json\nexport game.json\nsave",
            )
            .out;
        assert_eq!(answers.matches("\"status\":\"error\"").count(), 5, "{answers}");
    }
    assert_eq!(workspace.read("game.json"), original);
}

#[test]
fn a_log_is_checked_to_its_end_with_the_games_values() {
    let workspace = Workspace::harbour();
    workspace.write("game.play", "take catch\ncount fish 3\nhand-in catch # quest.lua:7\n\nobserve self.money 60 # hud.lua:2\nadd self.money -61\nobserve self.money -1\nobserve ines.tnl 120\nsave x.json\n");
    let findings = workspace.milepost("check game.play --json").json()["findings"].clone();
    let brief: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            json!([it["code"], it["line"], it["note"], it["expected"], it["actual"], it["set_by"]["line"]])
        })
        .collect();
    assert_eq!(
        json!(brief),
        json!([
            ["divergence", 5, "hud.lua:2", 30, 60, 3],
            ["invariant", 6, null, null, null, null],
            ["divergence", 8, null, 125, 120, 3]
        ])
    );
    assert!(!workspace.path("x.json").exists());
}
