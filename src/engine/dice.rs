//! ChaCha8 dice. A state holds only the seed and how far each stream has been drawn.
//!
//! Saves depend on everything here: the keys, the order of draws and the mapping of words to ranges.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Observer;
use super::step::Step;
use crate::content::{Content, Dice, Id, Path, Profile};
use crate::language::{Field, Kind};
use crate::text::stable_hash;

/// How many values a word can take.
pub const WORD_RANGE: f64 = 4_294_967_296.0;

fn generator(key: [u64; 4]) -> ChaCha8Rng {
    let mut seed = [0; 32];
    seed.copy_from_slice(key.map(u64::to_le_bytes).as_flattened());
    ChaCha8Rng::from_seed(seed)
}

/// Names a profile or a board in a key, by its oldest id.
fn identity(content: &Content, kind: Kind, number: u32) -> u64 {
    stable_hash(format!("{kind} {}", content.entries(kind)[number as usize].key).as_bytes())
}

/// A source of 32-bit words, and the draws made from them.
pub trait Luck {
    fn word(&mut self) -> u32;

    /// From 0 up to, but not including, 1.
    #[inline(always)]
    fn fraction(&mut self) -> f64 {
        f64::from(self.word()) / WORD_RANGE
    }

    /// A whole number below `end`, or 0. A small range takes one word, and a large one two, so that no
    /// number is favoured by more than one part in a million.
    #[inline(always)]
    fn below(&mut self, end: u64) -> u64 {
        let high = u64::from(self.word());
        if end <= 1 << 12 {
            return (high * end) >> 32;
        }
        ((u128::from(high << 32 | u64::from(self.word())) * u128::from(end)) >> 64) as u64
    }

    /// The position of one of the weights, drawn in proportion; `None` if all are 0.
    fn weighted(&mut self, weights: impl Iterator<Item = u64> + Clone) -> Option<usize> {
        let ticket = self.below(weights.clone().sum());
        let mut passed = 0;
        weights.into_iter().position(|weight| {
            passed += weight;
            ticket < passed
        })
    }
}

/// Dice that no state remembers: a post's, or those that choose a move.
pub struct Loose {
    generator: ChaCha8Rng,
    loaded: Option<u32>,
}

impl Loose {
    /// For choices outside the rules. `purpose` keeps one use apart from another.
    pub fn new(purpose: &str, seed: u64, number: u64) -> Self {
        Self { generator: generator([seed, stable_hash(purpose.as_bytes()), number, 0]), loaded: None }
    }

    pub fn seed(&mut self) -> u64 {
        self.generator.next_u64()
    }
}

impl Luck for Loose {
    fn word(&mut self) -> u32 {
        self.loaded.unwrap_or_else(|| self.generator.next_u32())
    }
}

const BLOCK: u64 = 64;

/// One block of one stream, and the generator that stands just after it.
#[derive(Clone)]
struct Stream {
    seed: i64,
    block: u64,
    words: [[u8; 4]; BLOCK as usize],
    generator: ChaCha8Rng,
}

/// The blocks that profiles' streams are in. It is a cache: any state can use it.
#[derive(Clone)]
pub struct Streams(Vec<Option<Box<Stream>>>);

const PURPOSES: usize = <Dice as strum::VariantNames>::VARIANTS.len();

impl Streams {
    pub fn new(content: &Content) -> Self {
        Self(vec![None; content.profiles.len() * PURPOSES])
    }

    /// The words of a stream from `position` to the end of that block.
    #[inline(always)]
    fn ahead(&mut self, content: &Content, seed: i64, stream: Path, position: u64) -> &[[u8; 4]] {
        let slot = &mut self.0[stream.owner as usize * PURPOSES + stream.item as usize];
        let ready = slot.as_ref().is_some_and(|it| it.seed == seed && it.block == position / BLOCK);
        if !ready {
            refill(slot, content, seed, stream, position / BLOCK);
        }
        slot.as_ref().map_or(&[], |it| &it.words[(position % BLOCK) as usize..])
    }
}

#[inline(never)]
fn refill(slot: &mut Option<Box<Stream>>, content: &Content, seed: i64, stream: Path, block: u64) {
    slot.take_if(|it| it.seed != seed);
    let it = slot.get_or_insert_with(|| {
        let key = [seed as u64, identity(content, Kind::Profile, stream.owner), stream.item.into(), 0];
        Box::new(Stream { seed, block: u64::MAX, words: [[0; 4]; _], generator: generator(key) })
    });
    if block != it.block.wrapping_add(1) {
        it.generator.set_word_pos((block * BLOCK).into());
    }
    it.generator.fill_bytes(it.words.as_flattened_mut());
    it.block = block;
}

/// One of a profile's streams, while a rule draws from it.
pub struct Hand<'s, 'a, O> {
    step: &'s mut Step<'a, O>,
    stream: Path,
}

impl<O: Observer> Hand<'_, '_, O> {
    /// Draws until a word is under `threshold`, at most `most` times. Gives the count and the last word.
    #[inline(always)]
    pub fn until_under(&mut self, threshold: u64, most: u64) -> (u64, u32) {
        let step = &mut *self.step;
        if let Some(word) = step.observer.loaded_dice() {
            return (if u64::from(word) < threshold { 1 } else { most }, word);
        }
        let (seed, start) = (step.get(Field::Seed.into()), step.get(self.stream) as u64);
        let (mut drawn, mut last) = (0, 0);
        'draws: while drawn < most {
            for &bytes in step.streams.ahead(step.content, seed, self.stream, start.wrapping_add(drawn)) {
                last = u32::from_le_bytes(bytes);
                drawn += 1;
                if u64::from(last) < threshold || drawn == most {
                    break 'draws;
                }
            }
        }
        step.put(self.stream, start.wrapping_add(drawn) as i64);
        (drawn, last)
    }
}

impl<O: Observer> Luck for Hand<'_, '_, O> {
    #[inline(always)]
    fn word(&mut self) -> u32 {
        self.until_under(0, 1).1
    }
}

impl<'a, O: Observer> Step<'a, O> {
    #[inline(always)]
    pub(super) fn dice(&mut self, profile: Id<Profile>, purpose: Dice) -> Hand<'_, 'a, O> {
        self.observer.with(|trace| trace.rolled = true);
        Hand { stream: profile.of(Id::<Dice>::new(purpose as u32), Field::Dice), step: self }
    }

    /// A post's dice depend only on the seed, the day, the board, the slot and the board's serial.
    pub(super) fn post_dice(&self, slot: Id<crate::content::Slot>) -> Loose {
        self.observer.with(|trace| trace.rolled = true);
        let (board, position) = self.content.board_of(slot);
        let [seed, day] = [Field::Seed, Field::Day].map(|field| self.get(field.into()) as u64);
        let mut generator =
            generator([seed, identity(self.content, Kind::Board, board.number()), day, position.into()]);
        generator.set_stream(self.get(board.at(Field::Serial)) as u64);
        Loose { generator, loaded: self.observer.loaded_dice() }
    }
}
