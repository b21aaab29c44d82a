//! The save file: its shape, what it keeps, and when it may be written.

use serde_json::json;

use crate::support::*;

const PLAYED: &str = "take catch\nrepeat 90 do cast # a note\nhand-in catch\nlabel paid\nundo\nmorning\nskip 4\ngoto paid\nboon ines vital hp 2 60 Stew";

#[test]
fn the_example_saves_are_current() {
    const MID_GAME: &str = "take supper\nrepeat 3 do cast\nhand-in supper\nlabel first catch\nbuy boating.4\nattempt ines cross-the-bar\n\
        take firewood\nrepeat 4 do comb\nhand-in firewood\ntake eels\nmorning\nrepeat 2 do fight-eel\ntake sea-wall\nrepeat 3 do swim\nmorning\ndo tea\n";
    let workspace = Workspace::demo();
    workspace.played(&format!("save fresh.json\n{MID_GAME}save mid-game.json\nsave-state faulty.json"));
    workspace.played("set party.kept false\nload mid-game.json party  # the host's word\ntake supper\ndo cast\nsave guest.json");
    workspace.edit_json("faulty.json", |save| {
        save["state"]["profiles"]["ines"]["unspent"] = 40.into();
        save["state"]["self"]["jobs"]["eels"]["have"] = 7.into();
    });
    // Played before a patch that lowered one reward and renamed one job.
    workspace.replace("content/jobs.jsonc", r#""need": 3, "money": 30"#, r#""need": 3, "money": 50"#);
    workspace.replace("content/jobs.jsonc", r#""id": "swim-test""#, r#""id": "swim-tests""#);
    workspace.played(&format!("{MID_GAME}save drifted.json"));
    for name in ["fresh", "mid-game", "guest", "faulty", "drifted"] {
        assert_current(&format!("saves/{name}.json"), &workspace.read(&format!("{name}.json")));
    }
}

/// The fixture is frozen: never rewrite it.
#[test]
fn a_version_1_save_opens_whole_and_plays_on_with_the_same_dice() {
    let workspace = Workspace::with(include_str!("../fixtures/version-1/content/world.jsonc"));
    workspace.write("save.json", include_str!("../fixtures/version-1/save.json"));
    workspace.milepost("check save.json").exits(0);
    workspace.played(&format!("open save.json\n{}", include_str!("../fixtures/version-1/opens.play")));
}

#[test]
fn opening_and_saving_gives_the_same_bytes_with_the_whole_tree() {
    let workspace = Workspace::harbour();
    workspace.played(&format!("{PLAYED}\nundo\nwatch day\nsave a.json"));
    workspace.played(
        "open a.json\nsave b.json\nexpect step == 3\nredo\nexpect ines.max_hp == 12\ngoto 4\nexpect day == 1",
    );
    assert_eq!(workspace.read("a.json"), workspace.read("b.json"));
    let save = workspace.json("a.json");
    assert_eq!(
        json!([
            save["format"],
            save["version"],
            save["state"]["profiles"]["ines"]["unspent"],
            save["state"]["self"]["jobs"]["catch"]["have"]
        ]),
        json!(["milepost", 1, 6, 3])
    );
}

#[test]
fn the_stored_state_is_the_truth_and_its_own_seed_wins() {
    let workspace = Workspace::harbour();
    workspace.played(&format!("{PLAYED}\nsave a.json\nrepeat 3 morning\nsave-state later.json"));
    workspace.pipe("run - --from a.json --seed 5", "repeat 3 morning\nsave-state again.json").exits(0);
    assert_eq!(workspace.read("again.json"), workspace.read("later.json"));
    workspace.edit_json("a.json", |save| save["state"]["profiles"]["ines"]["unspent"] = 77.into());
    workspace.patch(r#""money": 30"#, r#""money": 45"#);
    let mut world = workspace.played(
        "open a.json\nreload\nexpect self.money == 30 and ines.unspent == 77\nset ines.unspent 76\nundo",
    );
    assert_has(&world.ask("why step").to_string(), &["self.money 45 → 30"]);
    world
        .play("unpin\nexpect self.money == 45 and ines.unspent == 6\nrepin\nexpect ines.unspent == 77")
        .unwrap();
}

#[test]
fn nothing_settles_on_opening() {
    let workspace = Workspace::harbour();
    workspace.played("take catch\nsave-state a.json");
    workspace.edit_json("a.json", |save| save["state"]["vars"]["fish"] = 2.into());
    workspace.played("open a.json\nexpect job[catch].have == 0\nwait 1\nexpect job[catch].have == 2");
}

#[test]
fn unknown_ids_and_fields_survive_play_and_live_again() {
    let workspace = Workspace::harbour();
    workspace.played(&format!("{PLAYED}\nsave a.json"));
    workspace.edit_json("a.json", |save| {
        save["studio"] = json!({ "build": "HUGE" });
        save["history"]["tool"] = 1.into();
        save["history"]["steps"][1]["at"] = "noon".into();
        save["state"]["profiles"]["ines"]["mood"] = json!([0.1, null]);
        save["state"]["profiles"]["ines"]["boons"][0]["icon"] = "pot".into();
        save["state"]["profiles"]["eel"]["xp"] = "lots".into();
    });
    workspace.replace("a.json", "\"HUGE\"", "123456789012345678901234567890");
    let (before, content) = (workspace.json("a.json"), workspace.read("content/world.jsonc"));
    workspace.write("content/world.jsonc", r#"{ "profiles": [{ "id": "ines" }, { "id": "eel" }] }"#);
    workspace.played("open a.json\nadd stage 1\nreload\nsave a.json");
    assert_has(&workspace.read("a.json"), &["123456789012345678901234567890"]);
    workspace.write("content/world.jsonc", content);
    workspace.played(
        "open a.json\nexpect job[catch].state == 'done' and var[fish] == 90\nset stage 0\nsave a.json",
    );
    let after = workspace.json("a.json");
    assert_eq!(after["state"], before["state"]);
    assert_eq!(json!([after["history"]["tool"], after["history"]["steps"][1]["at"]]), json!([1, "noon"]));
}

#[test]
fn what_is_new_starts_fresh_and_what_was_removed_stays_removed() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""seed": 7,"#, r#""traits": [{ "id": "old" }],"#);
    workspace.played("remove-skill ines combat\nrepeat 5 do cast\nsave-state a.json");
    workspace.patch(r#"[{ "id": "old" }]"#, r#"[{ "id": "old" }, { "id": "new" }]"#);
    workspace.patch(r#""title": "Inês","#, r#""traits": ["old", "new"],"#);
    workspace.patch(
        r#"["slashing", "unarmed"] }, "general": ["#,
        r#"["slashing", "kick"] }, "general": ["row", "#,
    );
    workspace.patch(r#""boards": ["#, r#""boards": [{ "id": "inn", "posts": [{ "kind": "fish" }] }, "#);
    workspace.played("open a.json\nexpect ines.trait[new] and not ines.trait[old] and ines.skill[general.row].raw == 1\n\
        expect not ines.skill[combat].known and not ines.skill[combat.melee.kick].known and board[inn].post[0].baseline == 5");
}

#[test]
fn floats_round_trip_exactly() {
    let workspace = Workspace::harbour();
    let mut world = workspace.sandbox();
    for _ in 0..40 {
        world.play("improve ines combat 0.37\nsave-state a.json").unwrap();
        assert_eq!(
            value(&mut workspace.played("open a.json"), "ines.skill[combat].raw"),
            value(&mut world, "ines.skill[combat].raw")
        );
    }
}

#[test]
fn save_overwrites_only_our_own_unchanged_files() {
    let workspace = Workspace::harbour();
    let mut world = workspace.played("save a.json\nmorning\nsave a.json");
    workspace.write("notes.json", "{}");
    workspace.replace("a.json", "\"stage\": 0", "\"stage\": 4");
    for (file, why) in [("notes.json", "is not a Milepost save"), ("a.json", "changed on disk")] {
        let before = workspace.read(file);
        assert_has(&world.ask(&format!("save {file}")).to_string(), &["error", why]);
        assert_eq!(workspace.read(file), before);
        world.play(&format!("save! {file}")).unwrap();
        assert_eq!(workspace.json(file)["state"]["stage"], 0);
    }
    workspace.replace("a.json", "\"version\": 1", "\"version\": 2");
    assert_has(&workspace.pipe("run - --from a.json", "").exits(2), &["format version 2"]);
}

#[test]
fn a_reload_under_which_a_pinned_state_cannot_be_read_is_refused() {
    let workspace = Workspace::harbour();
    workspace.played("set self.money 500\nsave-state a.json");
    workspace.edit_json("a.json", |save| save["state"]["challenges"]["ghost"] = true.into());
    let mut world = workspace.played("open a.json");
    workspace.write("content/more.json", r#"{ "challenges": [{ "id": "ghost", "attribute": "will" }] }"#);
    assert_eq!(world.ask("reload")["status"], "error");
    assert_eq!(value(&mut world, "self.money"), 500);
}
