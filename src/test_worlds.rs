//! Random worlds as engines, for the property tests that look inside.

#[allow(dead_code, reason = "the integration tests use the rest")]
#[path = "../tests/it/random_world.rs"]
mod random_world;

use std::sync::Arc;

pub use self::random_world::RandomWorld;
use crate::content::{AnyPath, Content, Op, Path};
use crate::diagnostic::Source;
use crate::engine::Engine;
use crate::language::{Field, Kind, Word};

pub struct TestWorld {
    pub random: RandomWorld,
    pub content: Arc<Content>,
    pub engine: Engine,
}

impl TestWorld {
    pub fn new(seed: u64) -> Self {
        let mut random = RandomWorld::new(seed);
        let start = |text: &str| {
            Content::load(Source::new("random", text)).and_then(|content| Engine::new(content, seed))
        };
        let (_, engine) = random.start(start);
        Self { random, content: engine.content().clone(), engine }
    }

    pub fn paths(&self) -> Vec<AnyPath> {
        paths_of(&self.content)
    }

    pub fn script(&mut self, length: usize) -> Vec<(String, Op)> {
        let compile = |text: String| {
            let op = self.content.resolver().command(Word::whole(&text));
            let op = op.unwrap_or_else(|error| panic!("`{text}`: {}", error.message));
            (text, op)
        };
        self.random.script(length).into_iter().map(compile).collect()
    }
}

/// Every path that the world has, but those of the session.
pub fn paths_of(content: &Content) -> Vec<AnyPath> {
    let numbers = |kind: Option<Kind>| 0..kind.map_or(1, |kind| content.count(kind));
    let of_field = |&field: &Field| {
        let (owner, item) = field.holder().keys();
        numbers(owner).flat_map(move |owner| numbers(item).map(move |item| Path { field, owner, item }))
    };
    Field::ALL.iter().filter(|field| field.has_path() && !field.is_session()).flat_map(of_field).collect()
}

/// `MILEPOST_WORLDS=100` tries 100 times as many worlds.
pub fn scaled(count: u64) -> u64 {
    count * std::env::var("MILEPOST_WORLDS").map_or(1, |factor| factor.parse().unwrap())
}

/// Checks a property on worlds 0, 1, 2 and so on, and shows the first in which it fails.
pub fn check_worlds(count: u64, property: impl FnMut(&mut TestWorld) -> Result<(), String>) {
    if let Some((failure, world)) = first_failure(scaled(count), property) {
        let text: String = world.content.sources[0].text.split_whitespace().collect::<Vec<_>>().join(" ");
        panic!("{failure}\n{text}");
    }
}

pub fn first_failure(
    count: u64,
    mut property: impl FnMut(&mut TestWorld) -> Result<(), String>,
) -> Option<(String, TestWorld)> {
    (0..count).find_map(|seed| {
        let mut world = TestWorld::new(seed);
        property(&mut world).err().map(|failure| (format!("world {seed}: {failure}"), world))
    })
}
