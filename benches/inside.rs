//! The timings that cannot be taken from outside the process. `benches/compare.py` runs this.
//!
//! `inside frames CONTENT SCRIPT` and `inside library CONTENT SCRIPT` each print one JSON object.

use std::error::Error;
use std::time::{Duration, Instant};

use milepost::{Command, Game, Rules, Sandbox};
use serde_json::{Map, Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SCREENS: [(&str, &str); 10] = [
    ("Home", "0"),
    ("Profile", "1"),
    ("Offers", "2"),
    ("Skills", "3"),
    ("Jobs", "4"),
    ("World", "5"),
    ("Timeline", "6"),
    ("Problems", "7"),
    ("Balance", "8"),
    ("Map", "4gM"),
];
/// Looking around, acting and taking it back.
const KEYS: [&str; 16] = [
    "j",
    "j",
    "j",
    "<Enter>",
    "<Esc>",
    "k",
    "u",
    "u",
    "<C-r>",
    "<PageDown>",
    "j",
    "m",
    "u",
    "<PageUp>",
    "k",
    "p",
];
/// On Balance, a change of state starts a forecast, which a live screen runs in the background.
const STILL_KEYS: [&str; 4] = ["j", "j", "k", "k"];
/// Moving along edges, acting and taking it back.
const MAP_KEYS: [&str; 12] = ["l", "j", "<Enter>", "u", "l", "h", "k", "m", "u", "h", "M", "p"];
const PRESSES: usize = 2_000;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let figures = match &arguments[..] {
        [job, content, script] if job == "frames" => frames(content, &std::fs::read_to_string(script)?)?,
        [job, content, script] if job == "library" => library(content, &std::fs::read_to_string(script)?)?,
        _ => json!("run benches/compare.py, which makes the worlds and calls this"),
    };
    println!("{figures}");
    Ok(())
}

/// For each screen, the 99th percentile of the microseconds from a key to its finished frame.
fn frames(content: &str, script: &str) -> Result<Value> {
    let mut sandbox = Sandbox::new(content)?;
    sandbox.play(script)?;
    let mut figures = Map::new();
    for (screen, opening) in SCREENS {
        sandbox.play(&format!("keys <Esc>{opening}"))?;
        let keys = match screen {
            "Balance" => &STILL_KEYS[..],
            "Map" => &MAP_KEYS,
            _ => &KEYS,
        };
        let mut times = Vec::new();
        for key in keys.iter().cycle().take(PRESSES) {
            let started = Instant::now();
            sandbox.play(&format!("keys {key}"))?;
            std::hint::black_box(sandbox.draw());
            times.push(started.elapsed());
        }
        times.sort_unstable();
        figures.insert(screen.into(), micros(times[PRESSES * 99 / 100]).into());
    }
    Ok(figures.into())
}

fn library(content: &str, script: &str) -> Result<Value> {
    let rules = Rules::load(content)?;
    let mut game = Game::new(&rules)?;
    let started = Instant::now();
    for line in script.lines() {
        std::hint::black_box(game.run(Command::Line(line))?);
    }
    let step = micros(started.elapsed()) / script.lines().count() as f64;
    let (money, started) = (rules.query("self.money + p0.xp")?, Instant::now());
    for _ in 0..1_000_000 {
        std::hint::black_box(game.get(&money)?);
    }
    Ok(json!({ "step": step, "get": micros(started.elapsed()) / 1e6 }))
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}
