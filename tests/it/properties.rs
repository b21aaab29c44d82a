//! What holds for any play, tried on seeded random scripts in the demo world.

use milepost::Sandbox;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Everything that the rules themselves can do.
const LEGAL: &[&str] = &[
    "do cast",
    "repeat 7 do cast",
    "do comb",
    "repeat 5 do comb",
    "do swim",
    "do fight-eel",
    "do rest",
    "do tea",
    "do practise",
    "do buy-boat",
    "do dive",
    "do sound",
    "take supper",
    "take firewood",
    "take eels",
    "take swim-test",
    "take sea-wall",
    "take regatta",
    "hand-in supper",
    "hand-in firewood",
    "hand-in eels",
    "hand-in sea-wall",
    "complete supper",
    "complete eels",
    "ready swim-test",
    "add-have firewood 2",
    "hand-in-post quay 0",
    "hand-in-post quay 2",
    "hand-in-post crew 1",
    "post quay 1 defeat:eel 2 9 1",
    "count fish 2",
    "count-in party gather:kelp 3",
    "morning",
    "roll-boards",
    "wait 4000",
    "award tomas first-catch",
    "award eel first-catch",
    "buy first-aid.2",
    "buy boating.1",
    "buy boating.4",
    "unlock perception.11",
    "buy perception.11",
    "attempt ines cross-the-bar",
    "attempt tomas set-the-arm",
    "repeat 40 use ines general.swim",
    "improve ines combat 9",
    "use tomas lore.tides",
    "remove-skill ines combat.melee",
    "wipe-skills tomas",
    "xp tomas 400",
    "advance tomas",
    "kill tomas wrecker",
    "set-level eel 4",
    "boon ines skill general.swim 2 5000",
    "dispel ines general.swim",
    "repeat 900 use tomas combat.melee.unarmed",
];
const MEDDLING: &[&str] = &[
    "set party.kept false",
    "set party.kept true",
    "add var[fish] 3",
    "set stage 1",
    "add self.money 100",
    "set ines.unspent 99",
    "set var[eels] 0",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn command() -> impl Strategy<Value = &'static str> {
    select([LEGAL, MEDDLING].concat())
}

fn script() -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(command(), 1..70)
}

fn play(sandbox: &mut Sandbox, commands: &[&str]) {
    sandbox.play(&commands.iter().map(|it| format!("try {it}\n")).collect::<String>()).unwrap();
}

#[derive(Debug, Clone)]
enum Wander {
    Step(&'static str),
    Goto(prop::sample::Index),
    Skip(prop::sample::Index),
    Retune(u8),
}

fn wander() -> impl Strategy<Value = Wander> {
    prop_oneof![
        12 => command().prop_map(Wander::Step),
        2 => any::<prop::sample::Index>().prop_map(Wander::Goto),
        1 => any::<prop::sample::Index>().prop_map(Wander::Skip),
        1 => (1..9_u8).prop_map(Wander::Retune),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn undo_and_redo_pass_through_the_same_states(commands in script()) {
        let workspace = Workspace::demo();
        let mut world = workspace.sandbox();
        let half = commands.len() / 2;
        play(&mut world, &commands[..half]);
        let middle = workspace.state(&mut world);
        play(&mut world, &commands[half..]);
        let end = workspace.state(&mut world);
        world.play(&format!("undo {}", commands.len() - half)).unwrap();
        prop_assert_eq!(workspace.state(&mut world), middle);
        world.play("undo 999\nredo 999").unwrap();
        prop_assert_eq!(workspace.state(&mut world), end);
    }

    #[test]
    fn saving_loading_reloading_and_exporting_change_no_future(before in script(), after in script()) {
        let workspace = Workspace::demo();
        let mut straight = workspace.sandbox();
        play(&mut straight, &before);
        straight.play("save half.json").unwrap();
        play(&mut straight, &after);
        let end = workspace.state(&mut straight);
        for way in ["open half.json", "load half.json"] {
            let mut resumed = workspace.played(way);
            play(&mut resumed, &after);
            prop_assert_eq!(&workspace.state(&mut resumed), &end);
        }
        prop_assert_eq!(&straight.ask("reload")["changed"], 0);
        straight.play("export all.play").unwrap();
        prop_assert_eq!(&workspace.state(&mut straight), &end);
        prop_assert_eq!(workspace.state(&mut workspace.played(&workspace.read("all.play"))), end);
    }

    #[test]
    fn watching_a_step_or_previewing_it_does_not_change_it(commands in script()) {
        let workspace = Workspace::demo();
        let (mut silent, mut watched) = (workspace.sandbox(), workspace.sandbox());
        play(&mut silent, &commands);
        for command in commands {
            watched.play(&format!("preview {command}\nwhy offer[sea-legs].status\nkeys :{command}<Enter>")).unwrap();
        }
        prop_assert_eq!(workspace.state(&mut watched), workspace.state(&mut silent));
    }

    #[test]
    fn a_step_that_fails_changes_nothing(commands in script(), doomed in prop::collection::vec(command(), 1..9)) {
        let workspace = Workspace::demo();
        workspace.write("content/doomed.json", serde_json::json!({ "actions": [{ "id": "doomed", "apply": ([&doomed[..], &["fail planned"]].concat()) }] }).to_string());
        let mut world = workspace.sandbox();
        play(&mut world, &commands);
        let before = workspace.state(&mut world);
        prop_assert_eq!(&world.ask("do doomed")["status"], "error");
        prop_assert_eq!(workspace.state(&mut world), before);
    }

    #[test]
    fn a_repeat_gives_the_state_that_single_steps_give(commands in script(), repeated in select(LEGAL), times in 0..60_usize) {
        let workspace = Workspace::demo();
        let (mut once, mut singly) = (workspace.sandbox(), workspace.sandbox());
        play(&mut once, &[&commands[..], &["take swim-test", &format!("repeat {times} {repeated}")]].concat());
        play(&mut singly, &[&commands[..], &["take swim-test"], &vec![repeated; times]].concat());
        prop_assert_eq!(workspace.state(&mut once), workspace.state(&mut singly));
    }

    #[test]
    fn nothing_is_paid_twice(commands in prop::collection::vec(select(LEGAL), 200..300)) {
        let workspace = Workspace::demo();
        let (mut world, mut paid) = (workspace.sandbox(), std::collections::HashSet::new());
        let (mut posts, mut party_money) = (std::collections::HashMap::new(), 0);
        for event in commands.iter().flat_map(|command| world.ask(command)["events"].as_array().unwrap().clone()).collect::<Vec<_>>() {
            let work = format!("{} {} {}", event["job"], event["board"], event["slot"]);
            if event["event"] == "jobs.posted" {
                *posts.entry(work).or_insert(0) += 1;
            } else if event["event"] == "jobs.handed-in" {
                prop_assert!(paid.insert((posts.get(&work).copied(), work)), "{event}");
                party_money += if event["scope"] == "party" { event["money"].as_i64().unwrap() } else { 0 };
            }
        }
        prop_assert!(!paid.is_empty());
        prop_assert_eq!(value(&mut world, "party.money"), party_money);
        let mut claimed = |(milestone, points)| if value(&mut world, &format!("ines.claimed[{milestone}]")) == true { points } else { 0 };
        let earned = 4 + [("first-catch", 6), ("good-name", 10), ("past-the-bar", 15)].map(&mut claimed).iter().sum::<i64>();
        prop_assert_eq!(value(&mut world, "ines.earned"), earned);
    }

    #[test]
    fn a_save_made_by_legal_play_is_clean(commands in prop::collection::vec(select(LEGAL), 1..150), moves in 0..400) {
        let workspace = Workspace::demo();
        let mut world = workspace.played(&format!("play {moves}"));
        play(&mut world, &commands);
        world.play("save saves-full.json\nsave-state saves-bare.json").unwrap();
        workspace.milepost("check saves-full.json saves-bare.json").exits(0);
    }

    /// The long repeats make checkpoints every few steps.
    #[test]
    fn checkpointed_replay_equals_replay_from_the_start(wanderings in prop::collection::vec(wander(), 40..160)) {
        let workspace = Workspace::demo();
        let mut world = workspace.sandbox();
        let (mut tree, mut cursor, mut gain) = (vec![(0, "", false)], 0, 6);
        for wandering in wanderings {
            match wandering {
                Wander::Step(command) => {
                    play(&mut world, &[command, "repeat 200 use ines general.spot"]);
                    tree.extend([(cursor, command, false), (tree.len(), "repeat 200 use ines general.spot", false)]);
                    cursor = tree.len() - 1;
                }
                Wander::Goto(step) => {
                    cursor = step.index(tree.len());
                    world.play(&format!("goto {cursor}")).unwrap();
                }
                Wander::Skip(step) => {
                    if let step @ 1.. = step.index(tree.len()) {
                        tree[step].2 ^= true;
                        world.play(&format!("skip {step}")).unwrap();
                    }
                }
                Wander::Retune(next) => {
                    workspace.replace("content/rules.jsonc", &format!("\"default_gain\": 0.{gain}"), &format!("\"default_gain\": 0.{next}"));
                    gain = next;
                    world.play("reload").unwrap();
                }
            }
        }
        for step in [cursor, tree.len() - 1, tree.len() / 2] {
            let ancestry = std::iter::successors(Some(step), |&it| Some(tree[it].0)).take_while(|&it| it > 0);
            let mut commands: Vec<_> = ancestry.filter(|&it| !tree[it].2).map(|it| tree[it].1).collect();
            commands.reverse();
            let mut fresh = workspace.sandbox();
            play(&mut fresh, &commands);
            world.play(&format!("goto {step}")).unwrap();
            prop_assert_eq!(workspace.state(&mut world), workspace.state(&mut fresh));
        }
    }
}
