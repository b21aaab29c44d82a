//! Seeded random keys, lines and mangled files. `MILEPOST_FUZZ=100 cargo test fuzz` tries a hundred times as many.

use milepost::{Game, Rules};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::*;

struct Dice(ChaCha8Rng);

impl Dice {
    fn each_seed(seeds: u64, mut test: impl FnMut(&mut Self)) {
        let effort = std::env::var("MILEPOST_FUZZ").map_or(1, |it| it.parse().unwrap());
        (0..seeds * effort).for_each(|seed| test(&mut Self(ChaCha8Rng::seed_from_u64(seed))));
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    /// Replaces a few of the text's words and numbers with others of its own, or with awkward ones.
    fn mangle(&mut self, text: &str) -> String {
        let mut tokens: Vec<&str> = text
            .split_inclusive(|c: char| !c.is_alphanumeric())
            .flat_map(|it| <[_; 2]>::from(it.split_at(it.floor_char_boundary(it.len() - 1))))
            .collect();
        for _ in 0..=self.below(3) {
            let at = self.below(tokens.len());
            let numeric = (at..tokens.len()).find(|&it| tokens[it].parse::<i64>().is_ok());
            match (self.below(4), numeric) {
                (0 | 1, Some(at)) => tokens[at] = self.pick(NUMBERS),
                (2, _) => tokens[at] = self.pick(&tokens),
                _ => tokens[at] = self.pick(AWKWARD),
            }
        }
        tokens.concat()
    }
}

const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e308",
    "1e-320",
    "0.5",
    "63",
    "101",
];
const AWKWARD: &[&str] = &[
    "", "(", ")", "[", "]", "{", "}", "\"", "'", "#", ".", ":", "-", "é", "勇", "\u{202e}", "\\u0000",
    "null", "me", " ", "<", "e\u{301}",
];
const LINES: &[&str] = &[
    "set ines.level 3",
    "set ines.level_mod 2",
    "observe ines.attr[will].raw 5",
    "observe ines.training[boating].points 2",
    "set time 5",
    "set day 4",
    "observe day 2",
    "observe ines.level 1",
    "observe ines.skill[general.swim].raw 2",
    "set board[quay].post[1].need 2",
    "observe job[supper].ahead 1",
    "observe board[quay].post[0].day 1",
    "set board[quay].post[0].state 'empty'",
    "set job[supper].have 1",
    "take supper",
    "add-have supper 1",
    "mark supper 2",
    "count gather:kelp 2",
    "post quay 0 fish 2 3 4",
    "hand-in-post quay (1 + 1)",
    "xp ines 5",
    "kill ines eel",
    "kill eel ines",
    "set-level eel 2",
    "morning",
    "boon ines attribute will 2 60 Tea",
    "boon eel skill combat 2 60",
    "improve ines combat 2",
    "use ines general.swim 1",
    "attempt ines cross-the-bar",
    "wait 9",
    "why ines.hp + min(1, abs(-2)) % floor(2.5) / 3",
    "why offer[intelligence.11].status",
    "why eel.skill[combat].level > 1 or not var[boat]",
    "why step",
    "history ines.tnl",
    "preview kill ines eel",
    "watch self.money * 2",
    "undo 2",
    "goto (step - 1)",
    "skip 1",
    "diff 0 1",
    "keys 4jj<Enter><C-r>",
    "keys 3",
    "keys 1",
    "keys 2y<Esc>",
    "keys <Click-3,4>6",
    "resize 20x9",
    "buy boating.1",
    "award ines first-catch publish",
    "repeat 2 do cast",
];

#[test]
fn random_keys_clicks_and_sizes_break_nothing() {
    const KEYS: &str = "0 1 2 3 4 5 6 7 9 M M i F j j j k h l g G J K p P e m a u u c r n U y H w b s L d v o q n ? / : x2 x é 勇 <Enter> <Enter> <Enter> <Esc> <Esc> \
        <Esc> <Tab> <S-Tab> <C-r> <Up> <Down> <Left> <BS> <PageDown> <PageUp> <Home> <Space> [ . ( '";
    let keys: Vec<_> = KEYS.split_whitespace().collect();
    Dice::each_seed(4, |dice| {
        let workspace = Workspace::demo();
        workspace.copy_in("saves");
        let mut world = workspace.played("open saves");
        for _ in 0..1_000 {
            let line = match dice.below(20) {
                0 => format!(
                    "resize {}x{}",
                    dice.pick(&["1", "2", "3", "9", "40", "79", "80", "200"]),
                    dice.pick(&["1", "2", "3", "5", "8", "24", "60"])
                ),
                1 | 2 => format!(
                    "keys <{}-{},{}>",
                    dice.pick(&["Click", "Click", "ScrollUp", "ScrollDown"]),
                    dice.below(90),
                    2 + dice.below(20)
                ),
                _ => format!("keys {}", dice.pick(&keys)),
            };
            world.play(&line).unwrap();
            world.draw();
        }
        let state = workspace.state(&mut world);
        let step = value(&mut world, "step");
        world.play(&format!("goto 0\nreload\ngoto {step}")).unwrap();
        assert_eq!(workspace.state(&mut world), state);
    });
}

#[test]
fn mangled_lines_are_answered_and_leave_a_state_that_saves() {
    Dice::each_seed(30, |dice| {
        let workspace = Workspace::demo();
        let mut world = workspace.sandbox();
        for _ in 0..150 {
            let line = dice.pick(LINES);
            let line = if dice.below(3) == 0 { line.into() } else { dice.mangle(line) };
            assert!(world.ask(&line)["status"].is_string(), "{line}");
            world.draw();
        }
        assert_eq!(
            workspace.state(&mut world),
            workspace.state(&mut workspace.played("open state-now.json"))
        );
    });
}

#[test]
fn mangled_content_loads_and_plays_or_is_refused_with_a_message() {
    let original = include_str!("../fixtures/harbour/content/world.jsonc");
    let mut loaded = 0;
    Dice::each_seed(1_500, |dice| {
        match Rules::parse(&dice.mangle(original)).and_then(|rules| Game::new(&rules)) {
            Ok(mut game) => {
                loaded += 1;
                for line in [
                    "take catch",
                    "repeat 4 do cast",
                    "hand-in catch",
                    "buy learn.boating",
                    "attempt ines cross-the-bar",
                    "kill ines eel",
                    "repeat 2 morning",
                ] {
                    let _ = game.run(milepost::Command::Line(line));
                }
                game.to_save().unwrap();
            }
            Err(error) => assert!(error.to_string().starts_with("error")),
        }
    });
    assert!(loaded > 100);
}

#[test]
fn mangled_saves_open_and_draw_or_are_refused_with_a_message() {
    let workspace = Workspace::demo();
    let (original, mut world, mut opened) = (include_str!("../../saves/guest.json"), workspace.sandbox(), 0);
    Dice::each_seed(300, |dice| {
        workspace.write("a.json", dice.mangle(original));
        if world.ask("open a.json")["status"] != "error" {
            opened += 1;
            for screen in 1..8 {
                world.play(&format!("keys {screen}j<Enter><Esc>m")).unwrap();
                world.draw();
            }
        }
    });
    assert!(opened > 50);
}
