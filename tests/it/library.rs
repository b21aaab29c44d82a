//! The library, as a game uses it.

use milepost::{BoonClass, Command, Game, JobId, JobList, Reason, Rules, Scope, Status};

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
