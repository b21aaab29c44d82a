//! The dice that saves depend on, checked against a ChaCha8 written out here from its definition.

use crate::support::*;

fn chacha8(key: [u64; 4], stream: u64, position: u64) -> u32 {
    let halves = key.into_iter().chain([position / 16, stream]).flat_map(|it| [it as u32, (it >> 32) as u32]);
    let start: Vec<u32> =
        [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574].into_iter().chain(halves).collect();
    let mut x = start.clone();
    let quarters = [
        [0, 4, 8, 12],
        [1, 5, 9, 13],
        [2, 6, 10, 14],
        [3, 7, 11, 15],
        [0, 5, 10, 15],
        [1, 6, 11, 12],
        [2, 7, 8, 13],
        [3, 4, 9, 14],
    ];
    for [a, b, c, d] in quarters.repeat(4) {
        for (sum, added, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
            x[sum] = x[sum].wrapping_add(x[added]);
            x[mixed] = (x[mixed] ^ x[sum]).rotate_left(turn);
        }
    }
    x[position as usize % 16].wrapping_add(start[position as usize % 16])
}

fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(14_695_981_039_346_656_037, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(1_099_511_628_211)
    })
}

fn below(word: u32, end: u64) -> u64 {
    (u64::from(word) * end) >> 32
}

#[test]
fn attempts_draw_three_words_each_from_the_profiles_fourth_stream() {
    let workspace = Workspace::with(
        r#"{ "seed": 7, "attributes": [{ "id": "wits", "default": 3 }], "profiles": [{ "id": "ann" }],
        "challenges": [{ "id": "riddle", "attribute": "wits", "apply": ["set challenge[riddle].completed false"] }] }"#,
    );
    let mut world = workspace.sandbox();
    for attempt in 0..50 {
        world.play("reopen riddle\nattempt ann riddle").unwrap();
        let roll: u64 = (0..3)
            .map(|die| 1 + below(chacha8([7, fnv1a("profile ann"), 3, 0], 0, 3 * attempt + die), 6))
            .sum();
        assert_eq!(value(&mut world, "ann.attempt[riddle].roll"), roll);
    }
}

#[test]
fn a_post_depends_on_seed_board_day_slot_and_serial() {
    let mut world = Workspace::harbour().sandbox();
    for day in [1, 3, 5] {
        for slot in 0..2 {
            let need = 2 + below(chacha8([7, fnv1a("board quay"), day, slot], day - 1 + slot, 1), 3);
            assert_eq!(value(&mut world, &format!("board[quay].post[{slot}].need")), need);
        }
        world.play("repeat 2 morning").unwrap();
    }
}

#[test]
fn uses_follow_the_formula_word_for_word() {
    let word = |purpose, position| chacha8([7, fnv1a("profile ines"), purpose, 0], 0, position);
    let (mut raw, mut growth) = ([1.0_f64, 1.0], 0);
    for position in 0..120 {
        if f64::from(word(0, position)) / 2_f64.powi(32) * 100.0 < 5.0 + 20.0 * raw[1] / (20.0 + raw[1]) {
            let node = usize::from(below(word(1, growth), 6 + 9) >= 6);
            raw[node] += f64::from(word(1, growth + 1)) / 2_f64.powi(32) * 0.25;
            growth += 2;
        }
    }
    assert!(growth > 4 && raw.iter().all(|&it| it < 2.75), "the cap plays no part in this test");
    let mut world = Workspace::harbour().played("repeat 120 use ines general.fish");
    assert_eq!(
        ["general", "general.fish"].map(|it| value(&mut world, &format!("ines.skill[{it}].raw"))),
        raw
    );
}

#[test]
fn other_rolls_and_other_or_renamed_things_move_no_roll() {
    let script = "repeat 200 use ines general.fish\nrepeat 4 morning";
    let rolls = |workspace: &Workspace, before: &str| {
        let mut world = workspace.played(&format!("{before}\n{script}"));
        ["ines.skill[general.fish].raw", "board[quay].post[0].need", "board[quay].post[1].need"]
            .map(|it| value(&mut world, it))
    };
    let workspace = Workspace::harbour();
    let plain = rolls(&workspace, "");
    assert_eq!(
        rolls(&workspace, "kill ines eel\nattempt ines cross-the-bar\nrepeat 9 use eel general.fish"),
        plain
    );
    workspace.patch(r#"{ "id": "ines","#, r#"{ "id": "abe" }, { "id": "agnes", "was": ["ines"],"#);
    workspace.patch(
        r#"[{ "id": "quay","#,
        r#"[{ "id": "inn", "posts": [{ "kind": "wood" }] }, { "id": "pier", "was": ["quay"],"#,
    );
    assert_eq!(rolls(&workspace, ""), plain);
    workspace.patch(r#""seed": 7"#, r#""seed": 8"#);
    assert_ne!(rolls(&workspace, ""), plain);
}
