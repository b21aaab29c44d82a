//! The library, as a game uses it.

use milepost::{
    BoonClass, Command, Event, Game, JobId, JobList, Mark, ProfileId, Published, Reason, Rules, Scope,
    Status, WorkFacts,
};

use crate::support::*;

#[test]
fn every_typed_command_is_logged_as_a_line_that_replays_to_the_same_state() {
    let workspace = Workspace::demo();
    let rules = Rules::load(workspace.path("content")).unwrap();
    let mut game = Game::new(&rules).unwrap();
    game.log_to(std::fs::File::create(workspace.path("game.play")).unwrap());
    let run = |game: &mut Game| -> Result<(), milepost::Error> {
        use Command::*;
        let (ines, eel, job, offer) =
            (rules.id("ines")?, rules.id("eel")?, rules.id("supper")?, rules.id("boating.1")?);
        let (deed, board, challenge, money) =
            (rules.id("gather")?, rules.id("quay")?, rules.id("cross-the-bar")?, rules.query("self.money")?);
        for command in [
            Take(job),
            SetHave(job, 1),
            AddHave(job, 0),
            Mark(job, 1),
            Ready(job),
            Complete(job),
            HandIn(job),
            Unlock(offer),
            Publish(&Buy(offer)),
            Award(eel, rules.id("first-catch")?),
            Attempt(ines, challenge),
            Reopen(challenge),
            Repeat(9, &Use(ines, "general.swim", Some(1e-7))),
            Improve(ines, "combat", None),
            AddSkill(ines, "lore", 2.0),
            RemoveSkill(ines, "social"),
            WipeSkills(eel),
            Xp(ines, 500),
            Advance(ines),
            Kill(ines, eel),
            SetLevel(eel, 3),
            Boon(ines, BoonClass::Vital, "hp", 2, 99_000, "Nan's #1 stew"),
            Dispel(ines, "tea"),
            Post(board, 0, deed, Some("kelp"), 2, 10, 0),
            Count(deed, Some("kelp"), 2),
            CountIn(Scope::Party, deed, None, 1),
            HandInPost(board, 0),
            RollBoards,
            Morning,
            Wait(5),
            Do(rules.id("cast")?),
            Set(&money, 7.into()),
            Add(&money, 1.into()),
            Observe(&money, 8.into()),
            Line("do comb # by hand"),
        ] {
            game.run(command)?;
        }
        Ok(())
    };
    run(&mut game).unwrap();
    let log = workspace.read("game.play");
    assert_has(&log, &["take supper  # tests/it/library.rs:", "try award eel", "do comb  # by hand"]);
    assert_eq!(workspace.state(&mut workspace.played(&log)), game.to_save().unwrap());
    workspace.milepost("check game.play").exits(0);
}

#[test]
fn a_groups_lists_are_in_content_order() -> Result<(), milepost::Error> {
    let rules = Rules::load(repository("content"))?;
    let mut game = Game::new(&rules)?;
    for line in ["take swim-test", "take firewood", "take supper", "complete supper", "ready firewood"] {
        game.run(Command::Line(line))?;
    }
    let list = |list| {
        game.jobs(rules.id("town").ok(), list).unwrap().into_iter().map(JobId::as_str).collect::<Vec<_>>()
    };
    assert_eq!(list(JobList::Taken), ["supper", "firewood", "swim-test"]);
    assert_eq!(list(JobList::Shown(1)), ["firewood"]);
    assert_eq!(list(JobList::FirstOpen), ["swim-test"]);
    assert_eq!(list(JobList::AtVendor("harbour")), ["eels", "swim-test"]);
    assert_eq!(list(JobList::AtVendor("inn")), ["firewood"]);
    let assessed = game.assess(rules.id("strength.11")?)?;
    assert_eq!(
        (assessed.status, assessed.reason, assessed.points),
        (Status::Blocked, Some(Reason::Locked), 10)
    );
    Ok(())
}

#[test]
fn what_belongs_to_other_rules_is_an_error() -> Result<(), milepost::Error> {
    let (demo, empty) = (Rules::load(repository("content"))?, Rules::parse("{}")?);
    let mut game = Game::new(&empty)?;
    assert!(game.run(Command::Take(demo.id("supper")?)).is_err());
    assert!(game.get(&demo.query("ines.hp")?).is_err());
    assert!(game.run(Command::Line("save x.json")).is_err());
    Ok(())
}

#[test]
fn a_game_reads_what_its_own_screens_show() -> Result<(), milepost::Error> {
    let rules = Rules::parse(
        r#"{
        "profiles": [{ "id": "ann", "title": "Ann", "text": "A smith" }, { "id": "imp", "npc": true }],
        "traits": [{ "id": "bold" }],
        "offers": [{ "id": "nerve", "profile": "ann", "kind": "trait", "trait": "bold", "cost": 2 }],
        "milestones": [{ "id": "first", "points": 3, "receipts": ["ann"] }],
        "deeds": [{ "id": "fish" }],
        "jobs": [{ "id": "supper", "kind": "fish", "need": 3, "money": 30, "rep": 2, "icon": "fish.png" }],
        "boards": [{ "id": "quay", "slots": 1, "posts": [{ "kind": "fish", "need": 2, "money": "5 * need" }] }]
    }"#,
    )?;
    let profiles: Vec<ProfileId> = rules.ids().collect();
    assert_eq!(profiles, ["ann", "imp"]);
    assert_eq!((rules.title(profiles[0])?, rules.text(profiles[0])?), ("Ann", Some("A smith")));
    assert_eq!((rules.title(profiles[1])?, rules.profile(profiles[1])?.npc), ("imp", true));
    let ann = rules.profile(profiles[0])?;
    assert_eq!((ann.offers, rules.milestone(ann.milestones[0])?.points), (vec![rules.id("nerve")?], 3));
    let job = rules.job(rules.id("supper")?)?;
    assert_eq!((job.need, job.money, job.rep, job.icon), (3, Some(30), Some(2), Some("fish.png")));
    let [post] = &Game::new(&rules)?.posts(rules.id("quay")?)?[..] else { panic!("not one post") };
    assert_eq!((post.kind, post.need, post.money), (job.kind, 2, 10));
    Ok(())
}

#[test]
fn the_ids_in_events_go_straight_into_commands() -> Result<(), milepost::Error> {
    let rules = Rules::load(repository("tests/fixtures/harbour/content"))?;
    let mut game = Game::new(&rules)?;
    game.run(Command::Take(rules.id("catch")?))?;
    let events = game.run(Command::Count(rules.id("fish")?, None, 3))?.events;
    let Some(Event::Completed(WorkFacts { job: Some(job), .. })) = events.last() else {
        panic!("{events:?}")
    };
    let events = game.run(Command::HandIn(*job))?.events;
    let Some(Event::Progress(progress)) = events.last() else { panic!("{events:?}") };
    let Published::Award(milestone) = progress.subject else { panic!("{progress:?}") };
    assert_eq!(game.run(Command::Award(progress.actor, milestone))?.outcome.status, Status::Reused);
    Ok(())
}

#[test]
fn why_and_preview_answer_without_changing_anything() -> Result<(), milepost::Error> {
    let rules = Rules::load(repository("tests/fixtures/harbour/content"))?;
    let game = Game::new(&rules)?;
    let (before, why) = (game.to_save()?, game.why(&rules.query("offer[learn.boating].status")?)?);
    assert!(why.lines.iter().any(|line| line.mark == Mark::Fail && line.text.contains("unlocked")), "{why}");
    assert_eq!(why.lines[0].line, Some(27));
    let preview = game.preview(Command::Do(rules.id("cast")?))?;
    let changes: Vec<_> = preview.changes.iter().map(ToString::to_string).collect();
    assert_eq!((preview.rolls_dice, preview.outcome.map(|it| it.status)), (true, Some(Status::Resolved)));
    assert_eq!(changes, ["var[fish] 0 → 1"]);
    assert_eq!(game.to_save()?, before);
    Ok(())
}

#[test]
fn undo_takes_back_the_dice_too_and_is_logged_while_a_clone_is_not() -> Result<(), milepost::Error> {
    fn is_a_resource(_: &(impl Clone + std::fmt::Debug + Send + Sync + 'static)) {}
    let workspace = Workspace::harbour();
    let rules = Rules::load(workspace.path("content"))?;
    let (mut game, cast) = (Game::new(&rules)?, Command::Repeat(30, &Command::Line("do cast")));
    is_a_resource(&game);
    game.log_to(std::fs::File::create(workspace.path("game.play")).unwrap());
    let (start, first) = (game.to_save()?, game.run(cast)?);
    game.clone().run(Command::Morning)?;
    assert!(game.undo()?);
    assert_eq!(game.to_save()?, start);
    assert_eq!(game.run(cast)?, first);
    assert_eq!(workspace.state(&mut workspace.played(&workspace.read("game.play"))), game.to_save()?);
    workspace.milepost("check game.play").exits(0);
    Ok(())
}

#[test]
fn a_reload_keeps_the_state_the_ids_and_the_queries() -> Result<(), milepost::Error> {
    let old = Rules::parse(r#"{ "jobs": [{ "id": "supper", "money": 30 }] }"#)?;
    let new = Rules::parse(
        r#"{ "jobs": [{ "id": "other" }, { "id": "dinner", "was": ["supper"], "money": 45 }] }"#,
    )?;
    let (mut game, supper, money) = (Game::new(&old)?, old.id("supper")?, old.query("self.money")?);
    game.run(Command::Take(supper))?;
    game.reload(&new)?;
    assert!(!game.undo()?);
    game.run(Command::Complete(supper))?;
    game.run(Command::Add(&money, 1.into()))?;
    assert_eq!(game.get(&money)?, 46.into());
    Ok(())
}

#[test]
fn a_typed_command_is_checked_like_a_written_one() -> Result<(), milepost::Error> {
    let rules = Rules::load(repository("tests/fixtures/harbour/content"))?;
    let (mut game, ines, quay) = (Game::new(&rules)?, rules.id("ines")?, rules.id("quay")?);
    let (hp, downtime) = (rules.query("ines.hp")?, rules.query("ines.downtime")?);
    for (command, cause) in [
        (Command::Use(ines, "a b", None), "holds ' '"),
        (Command::Use(ines, "a", Some(f64::NAN)), "expected a number"),
        (Command::HandInPost(quay, 2), "has no slot `2`"),
        (Command::Count(rules.id("fish")?, Some("cod"), 1), "has no param `cod`"),
        (Command::Set(&hp, 1.into()), "cannot be written"),
        (Command::Set(&downtime, 1.into()), "expected true or false"),
        (Command::Add(&downtime, 1.into()), "expected a number"),
        (Command::Dispel(ines, "a\nmorning"), "no control characters"),
        (Command::Publish(&Command::Morning), "only an award or a purchase"),
    ] {
        assert_has(&game.run(command).unwrap_err().to_string(), &[cause]);
    }
    Ok(())
}

/// Interned text is never freed, so neither a boon's name nor its description may be interned.
#[test]
fn the_change_for_a_boon_holds_no_interned_text() -> Result<(), milepost::Error> {
    let rules = Rules::load(repository("tests/fixtures/harbour/content"))?;
    let report =
        Game::new(&rules)?.run(Command::Boon(rules.id("ines")?, BoonClass::Vital, "hp", 2, 60, "stew"))?;
    let [change] = &report.changes[..] else { panic!("{report:?}") };
    assert_eq!((change.from, change.to), (milepost::Value::Null, 2.into()));
    assert_eq!(change.to_string(), "ines.boon[stew] null → vital hp +2 until 60");
    Ok(())
}
