//! What holds for any play, tried on seeded random scripts in random worlds and the demo.

use milepost::{Game, Rules, Sandbox};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::random_world::RandomWorld;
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
        cases: 32 * std::env::var("MILEPOST_WORLDS").map_or(1, |factor| factor.parse().unwrap()),
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A world in a folder, and a source of commands for it. One in four is the demo.
struct Case {
    workspace: Workspace,
    random: RandomWorld,
    /// The demo's commands, if it is the demo.
    demo: Option<Vec<&'static str>>,
}

impl Case {
    fn new(seed: u64) -> Self {
        Self::with(RandomWorld::new(seed), [LEGAL, MEDDLING].concat())
    }

    /// One in which only the rules change anything.
    fn lawful(seed: u64) -> Self {
        Self::with(RandomWorld::lawful(seed), LEGAL.into())
    }

    fn with(mut random: RandomWorld, demo_commands: Vec<&'static str>) -> Self {
        if random.below(4) == 0 {
            return Self { workspace: Workspace::demo(), random, demo: Some(demo_commands) };
        }
        let (content, _) = random.start(|text| Game::new(&Rules::parse(text)?));
        Self { workspace: Workspace::with(&content), random, demo: None }
    }

    fn script(&mut self, length: usize) -> Vec<String> {
        match &self.demo {
            Some(commands) => {
                (0..length).map(|_| commands[self.random.below(commands.len())].into()).collect()
            }
            None => self.random.script(length),
        }
    }

    fn state(&self, sandbox: &mut Sandbox) -> String {
        self.workspace.state(sandbox)
    }

    fn played(&self, commands: &[String]) -> Sandbox {
        let mut sandbox = self.workspace.sandbox();
        play(&mut sandbox, commands);
        sandbox
    }
}

fn play(sandbox: &mut Sandbox, commands: &[String]) {
    sandbox.play(&commands.iter().map(|it| format!("try {it}\n")).collect::<String>()).unwrap();
}

#[derive(Debug, Clone)]
enum Wander {
    Step,
    Goto(prop::sample::Index),
    Skip(prop::sample::Index),
    Retune(u8),
}

fn wander() -> impl Strategy<Value = Wander> {
    prop_oneof![
        12 => Just(Wander::Step),
        2 => any::<prop::sample::Index>().prop_map(Wander::Goto),
        1 => any::<prop::sample::Index>().prop_map(Wander::Skip),
        1 => (1..9_u8).prop_map(Wander::Retune),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn undo_and_redo_pass_through_the_same_states(seed: u64, before in 0..35_usize, after in 1..35_usize) {
        let mut case = Case::new(seed);
        let (first, second) = (case.script(before), case.script(after));
        let mut world = case.played(&first);
        let middle = case.state(&mut world);
        play(&mut world, &second);
        let end = case.state(&mut world);
        world.play(&format!("undo {after}")).unwrap();
        prop_assert_eq!(case.state(&mut world), middle);
        world.play("undo 999\nredo 999").unwrap();
        prop_assert_eq!(case.state(&mut world), end);
    }

    #[test]
    fn saving_loading_reloading_and_exporting_change_no_future(seed: u64, length in 1..70_usize) {
        let mut case = Case::new(seed);
        let (before, after) = (case.script(length), case.script(length));
        let mut straight = case.played(&before);
        straight.play("save half.json").unwrap();
        play(&mut straight, &after);
        let end = case.state(&mut straight);
        for way in ["open half.json", "try load half.json"] {
            let mut resumed = case.workspace.played(way);
            play(&mut resumed, &after);
            prop_assert_eq!(&case.state(&mut resumed), &end);
        }
        prop_assert_eq!(&straight.ask("reload")["changed"], 0);
        straight.play("export all.play").unwrap();
        prop_assert_eq!(&case.state(&mut straight), &end);
        prop_assert_eq!(case.state(&mut case.workspace.played(&case.workspace.read("all.play"))), end);
    }

    #[test]
    fn watching_a_step_or_previewing_it_does_not_change_it(seed: u64, length in 1..70_usize) {
        let mut case = Case::new(seed);
        let commands = case.script(length);
        let (mut silent, mut watched) = (case.played(&commands), case.workspace.sandbox());
        for command in commands {
            let typed = command.replace('<', "<lt>");
            watched.play(&format!("preview {command}\nkeys :{typed}<Enter>\nwhy step")).unwrap();
        }
        prop_assert_eq!(case.state(&mut watched), case.state(&mut silent));
    }

    #[test]
    fn a_step_that_fails_changes_nothing(seed: u64, length in 1..70_usize, lines in 1..9_usize) {
        let mut case = Case::new(seed);
        let (commands, doomed) = (case.script(length), [case.script(lines), vec!["fail planned".into()]].concat());
        case.workspace.write("content/doomed.json", serde_json::json!({ "actions": [{ "id": "doomed", "apply": doomed }] }).to_string());
        let mut world = case.played(&commands);
        let before = case.state(&mut world);
        prop_assert_eq!(&world.ask("do doomed")["status"], "error");
        prop_assert_eq!(case.state(&mut world), before);
    }

    #[test]
    fn a_repeat_gives_the_state_that_single_steps_give(seed: u64, length in 1..70_usize, times in 0..60_usize) {
        let mut case = Case::new(seed);
        let (commands, repeated) = (case.script(length), case.script(1).remove(0));
        let (mut once, mut singly) = (case.played(&commands), case.played(&commands));
        // One round that fails takes back the others.
        prop_assume!(once.ask(&format!("repeat {times} {repeated}"))["status"] != "error");
        play(&mut singly, &vec![repeated; times]);
        prop_assert_eq!(case.state(&mut once), case.state(&mut singly));
    }

    #[test]
    fn nothing_is_paid_twice(seed: u64) {
        let mut case = Case::lawful(seed);
        let (mut world, mut paid) = (case.workspace.sandbox(), std::collections::HashSet::new());
        let (mut posts, mut party_money) = (std::collections::HashMap::new(), value(&mut world, "party.money").as_i64().unwrap());
        for event in case.script(300).iter().flat_map(|command| world.ask(command)["events"].as_array().unwrap().clone()).collect::<Vec<_>>() {
            let work = format!("{} {} {}", event["job"], event["board"], event["slot"]);
            // A written job is offered anew after a cooldown, or when it was abandoned.
if event["event"] == "jobs.posted" || event["event"] == "jobs.completed" && case.demo.is_none() && event["job"].is_string() {
                *posts.entry(work).or_insert(0) += 1;
            } else if event["event"] == "jobs.handed-in" {
                prop_assert!(paid.insert((posts.get(&work).copied(), work)), "{event}");
                party_money += if event["scope"] == "party" { event["money"].as_i64().unwrap() } else { 0 };
            }
        }
        prop_assume!(!paid.is_empty());
        prop_assert_eq!(value(&mut world, "party.money"), party_money);
        if case.demo.is_some() {
            let mut claimed = |(milestone, points)| if value(&mut world, &format!("ines.claimed[{milestone}]")) == true { points } else { 0 };
            let earned = 4 + [("first-catch", 6), ("good-name", 10), ("past-the-bar", 15)].map(&mut claimed).iter().sum::<i64>();
            prop_assert_eq!(value(&mut world, "ines.earned"), earned);
        }
    }

    #[test]
    fn a_save_made_by_legal_play_is_clean(seed: u64, length in 1..150_usize, moves in 0..400) {
        let mut case = Case::lawful(seed);
        let commands = [vec![format!("play {moves}")], case.script(length)].concat();
        case.played(&commands).play("save saves-full.json\nsave-state saves-bare.json").unwrap();
        let checked = case.workspace.milepost("check saves-full.json saves-bare.json");
        // A random invariant need not hold.
        let is_sound = |line: &str| !line.starts_with("error") || case.demo.is_none() && line.starts_with("error[invariant]");
        prop_assert!(checked.code < 2 && checked.out.lines().all(is_sound), "{}{}", checked.out, checked.err);
    }

    /// The long repeats make checkpoints every few steps.
    #[test]
    fn checkpointed_replay_equals_replay_from_the_start(seed: u64, wanderings in prop::collection::vec(wander(), 40..160)) {
        let mut case = Case::new(seed);
        let mut world = case.workspace.sandbox();
        let (file, mut gain, long) = match case.demo {
            Some(_) => ("content/rules.jsonc", 6, "repeat 200 use ines general.spot"),
            None => ("content/world.jsonc", 9, "repeat 200 use ann craft.rope"),
        };
        let (mut tree, mut cursor) = (vec![(0, String::new(), false)], 0);
        for wandering in wanderings {
            match wandering {
                Wander::Step => {
                    let commands = [case.script(1).remove(0), long.into()];
                    play(&mut world, &commands);
                    let [command, long] = commands;
                    tree.extend([(cursor, command, false), (tree.len(), long, false)]);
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
                    case.workspace.replace(file, &format!("\"default_gain\": 0.{gain}"), &format!("\"default_gain\": 0.{next}"));
                    gain = next;
                    world.play("reload").unwrap();
                }
            }
        }
        for step in [cursor, tree.len() - 1, tree.len() / 2] {
            let ancestry = std::iter::successors(Some(step), |&it| Some(tree[it].0)).take_while(|&it| it > 0);
            let mut commands: Vec<_> = ancestry.filter(|&it| !tree[it].2).map(|it| tree[it].1.clone()).collect();
            commands.reverse();
            world.play(&format!("goto {step}")).unwrap();
            prop_assert_eq!(case.state(&mut world), case.state(&mut case.played(&commands)));
        }
    }
}
