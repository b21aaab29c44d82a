//! `init --from`: the books of FTB Quests and BetterQuesting, their progress files, and drafts for other files.

use serde_json::json;

use crate::support::*;

const CHAPTER: &str = "quests/chapters/basics.snbt";
const DATABASE: &str = include_str!("../fixtures/better-questing/DefaultQuests.json");
const PROGRESS: &str = include_str!("../fixtures/better-questing/QuestProgress.json");

fn ftb() -> Workspace {
    let workspace = Workspace::empty();
    workspace.write(CHAPTER, include_str!("../fixtures/ftb/quests/chapters/basics.snbt"));
    workspace.write("quests/lang/en_us.snbt", include_str!("../fixtures/ftb/quests/lang/en_us.snbt"));
    assert_has(
        &workspace.milepost("init . --from quests").exits(0),
        &["FTB Quests book with 1 language file: 6 jobs in 1 chapter"],
    );
    workspace
}

fn in_full(script: &str) -> String {
    script.replace('@', "00000000000000")
}

#[test]
fn an_ftb_book_plays_by_the_mods_rules_under_its_own_titles() {
    let workspace = ftb();
    workspace.played(&in_full(
        "expect job[@A1].on_offer and not job[@A2].on_offer and not job[@A6].on_offer
         take @A1\nmeet @A1 @B1\nexpect job[@A1].state == 'ready' and job[@A6].on_offer and not job[@A2].on_offer
         hand-in @A1\ntake @A2\ntake @A3\nexpect last.reason == 'jobs.excluded'
         meet @A2 @B3\nhand-in @A2\nexpect not job[@A5].on_offer\ntake @A4\nexpect job[@A5].on_offer
         meet @A4 @B6\nhand-in @A4\nexpect job[@A4].on_offer\ntake @A5\nexpect job[@A5].state == 'ready'",
    ));
    assert_has(
        &workspace.milepost("render --keys 4").exits(0),
        &["Getting wood", "Iron Ingot", "Gold rush & \"more\"", "The basics", "basics.snbt:5"],
    );
}

#[test]
fn a_link_to_a_quest_that_is_gone_fails_the_check_and_not_the_world() {
    let workspace = ftb();
    workspace.replace(CHAPTER, "00000000000000a1", "00000000000000FF");
    let finding = &workspace.milepost("check --json").json()["findings"][0];
    assert_eq!(
        json!([finding["code"], finding["file"], finding["line"]]),
        json!(["missing-prerequisite", CHAPTER, 14])
    );
    workspace.milepost("check").exits(1);
    workspace.played(&in_full("expect job[@A2].on_offer\nsave a.json"));
    workspace.milepost("check a.json").exits(0);
}

#[test]
fn ftb_progress_is_audited() {
    let workspace = ftb();
    workspace.write("world/new.snbt", "{\n\tversion: 1\n\tcompleted: { }\n}");
    workspace.write("world/fair.snbt", in_full("{ completed: { @A1: 17L, @B1: 17L, @C1: 17L, @EE: 1L } }"));
    assert_has(&workspace.milepost("check world").exits(0), &["checked 2 files: 2 clean"]);
    workspace.write("world/cheat.snbt", in_full("{ completed: { @A2: 17L, @B3: 17L } }"));
    assert_has(
        &workspace.milepost("check world").exits(1),
        &["error[prerequisite] in 1 save", "cheat.snbt", "\"Getting wood\" (offered)"],
    );
}

/// As it is, in lower case as one fork writes it, and without types as version 2 did.
fn versions(text: &str) -> [String; 3] {
    let untyped = [1, 3, 8, 9, 10, 11]
        .into_iter()
        .fold(text.to_owned(), |text, kind| text.replace(&format!(":{kind}\""), "\""));
    [text.into(), text.replace("Logic", "logic").replace("Time", "time"), untyped]
}

#[test]
fn a_better_questing_book_plays_and_is_audited_in_each_version() {
    for (database, progress) in versions(DATABASE).into_iter().zip(versions(PROGRESS)) {
        let workspace = Workspace::empty();
        workspace.write("my [pack]/DefaultQuests.json", database);
        workspace.write("progress.json", progress);
        assert_has(&workspace.milepost("init . --from 'my [pack]'").exits(0), &["5 jobs in 1 chapter"]);
        workspace.played(
            "take 0\nmeet 0 0\nhand-in 0\ntake 1\nmeet 1 1\nhand-in 1\nexpect job[3].on_offer and job[4].on_offer
             take 2\nhand-in 2\nexpect not job[4].on_offer
             take 3\nmeet 3 0\nhand-in 3\nexpect not job[3].on_offer\nmorning\nexpect job[3].on_offer",
        );
        assert_has(
            &workspace.milepost("render --keys 4").exits(0),
            &["Punch a tree", "First steps", "DefaultQuests.json:4"],
        );
        let checked = workspace.milepost("check progress.json").exits(1);
        assert_has(
            &checked,
            &[
                "progress.json#bo: job[1].state is done, but it comes after job[0]",
                "checked 2 files: 1 clean",
            ],
        );
        workspace
            .pipe("run - --from progress.json#ann", "expect job[0].objective[0].met and job[3].on_offer")
            .exits(0);
        assert_has(
            &workspace.pipe("run - --from progress.json", "").exits(2),
            &["holds 2 players", "progress.json#NAME"],
        );
        workspace.milepost("migrate progress.json --out ours").exits(0);
        workspace.milepost("check ours/progress.json#ann.json").exits(0);
    }
}

#[test]
fn quests_may_be_named_by_two_numbers() {
    let workspace = Workspace::empty();
    let quest = |low, before: &[i64]| {
        let before: Vec<_> =
            before.iter().map(|low| json!({ "questIDHigh:4": -7, "questIDLow:4": low })).collect();
        json!({ "questIDHigh:4": -7, "questIDLow:4": low, "preRequisites:9": before })
    };
    workspace.write(
        "q.json",
        json!({ "questDatabase:9": [quest(i64::MAX, &[]), quest(2, &[i64::MAX])] }).to_string(),
    );
    workspace.milepost("init . --from q.json").exits(0);
    workspace.played("expect not job[-7_2].on_offer\ntake -7_9223372036854775807\nhand-in -7_9223372036854775807\nexpect job[-7_2].on_offer");
}

#[test]
fn any_other_records_give_a_draft_that_loads() {
    for (name, text, id, field) in [
        ("a.csv", "Quest Name,ID,Gold\nFirst,q1,5\nSecond,q2,7\n", "q2", "{.quest_name}, such as \"First\""),
        (
            "a.json",
            r#"{ "v": 1, "data": { "quests": { "a": { "xp gain": 1 }, "b": {} } } }"#,
            "b",
            r#"{.["xp gain"]}"#,
        ),
        ("a.yaml", "odd key: { name: A b }\nother key: { name: A b }\n", "1", "{.name}"),
    ] {
        let workspace = Workspace::empty();
        workspace.write(name, text);
        assert_has(&workspace.milepost(&format!("init . --from {name}")).exits(0), &["2 jobs"]);
        assert_has(&workspace.read("content/world.jsonc"), &[field]);
        workspace.played(&format!("take {id}"));
    }
}
