//! ChaCha8 dice. A state holds only the seed and how far each stream has been drawn.
//!
//! Saves depend on everything here: the keys, the order of draws and the mapping of words to ranges.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};

use super::State;
use crate::content::{Content, Dice, Id, Path, Slot};
use crate::language::{Kind, Stored};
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
pub trait Rng {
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
pub struct UnsavedRng {
    generator: ChaCha8Rng,
    loaded: Option<u32>,
}

impl UnsavedRng {
    /// A post's dice depend only on the seed, the day, the board, the slot and the board's serial.
    pub(super) fn for_post(content: &Content, state: &State, slot: Id<Slot>, loaded: Option<u32>) -> Self {
        let ((board, position), day) = (content.board_of(slot), state.cells.get(Stored::Day.into()) as u64);
        let mut generator =
            generator([state.seed(), identity(content, Kind::Board, board.number()), day, position.into()]);
        generator.set_stream(state.cells.get(board.at(Stored::Serial)) as u64);
        Self { generator, loaded }
    }

    /// For one `random` or `pick`: the one at this position among an entry's.
    pub(super) fn for_entry(name: &str, seed: u64, position: u64, loaded: Option<u32>) -> Self {
        Self { generator: generator([seed, stable_hash(name.as_bytes()), position, u64::MAX]), loaded }
    }

    /// For choices outside the rules. `purpose` keeps one use apart from another.
    pub fn new(purpose: &str, seed: u64, number: u64) -> Self {
        Self { generator: generator([seed, stable_hash(purpose.as_bytes()), number, 0]), loaded: None }
    }

    pub fn seed(&mut self) -> u64 {
        self.generator.next_u64()
    }
}

impl Rng for UnsavedRng {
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

/// The current block of each stream. It is a cache: any state can use it.
#[derive(Clone)]
pub struct Streams(Vec<Option<Box<Stream>>>);

const PURPOSES: usize = <Dice as strum::VariantNames>::VARIANTS.len();

impl Streams {
    /// `loaded` is a word that stands for every draw, in a preview.
    #[inline(always)]
    pub fn open(
        &mut self,
        content: &Content,
        state: &State,
        path: Path,
        loaded: Option<u32>,
    ) -> StreamCursor {
        let seed = state.seed() as i64;
        let kept = self.slot(path).take().filter(|it| it.seed == seed);
        let stream = kept.unwrap_or_else(|| Stream::new(content, seed, path));
        StreamCursor { path, position: state.cells.get(path) as u64, stream, loaded }
    }

    /// Gives the path of the stream's position, and the position to store there.
    #[inline(always)]
    pub fn close(&mut self, cursor: StreamCursor) -> (Path, u64) {
        *self.slot(cursor.path) = Some(cursor.stream);
        (cursor.path, cursor.position)
    }

    pub fn new(content: &Content) -> Self {
        Self(vec![None; content.profiles.len() * PURPOSES])
    }

    #[inline(always)]
    fn slot(&mut self, stream: Path) -> &mut Option<Box<Stream>> {
        &mut self.0[stream.owner as usize * PURPOSES + stream.item as usize]
    }
}

impl Stream {
    #[cold]
    fn new(content: &Content, seed: i64, stream: Path) -> Box<Self> {
        let key = [seed as u64, identity(content, Kind::Profile, stream.owner), stream.item.into(), 0];
        Box::new(Self { seed, block: u64::MAX, words: [[0; 4]; _], generator: generator(key) })
    }

    /// The words from `position` to the end of its block.
    #[inline(always)]
    fn ahead(&mut self, position: u64) -> &[[u8; 4]] {
        if self.block != position / BLOCK {
            self.refill(position / BLOCK);
        }
        &self.words[(position % BLOCK) as usize..]
    }

    #[inline(never)]
    fn refill(&mut self, block: u64) {
        if block != self.block.wrapping_add(1) {
            self.generator.set_word_pos((block * BLOCK).into());
        }
        self.generator.fill_bytes(self.words.as_flattened_mut());
        self.block = block;
    }
}

/// One of a profile's streams, while a rule draws from it. Its new position is stored only when it is closed.
#[must_use]
pub struct StreamCursor {
    path: Path,
    position: u64,
    stream: Box<Stream>,
    loaded: Option<u32>,
}

impl StreamCursor {
    /// Draws until a word is under `threshold`, at most `most` times. Gives the count and the last word.
    #[inline(always)]
    pub fn until_under(&mut self, threshold: i64, most: u64) -> (u64, u32) {
        let is_under = |word: u32| i64::from(word) < threshold;
        if most == 1 || self.loaded.is_some() {
            return (1, self.word());
        }
        let mut drawn = 0;
        loop {
            let words = self.stream.ahead(self.position);
            let words = &words[..(words.len() as u64).min(most - drawn) as usize];
            let taken = words
                .iter()
                .position(|&it| is_under(u32::from_le_bytes(it)))
                .map_or(words.len(), |at| at + 1);
            let last = u32::from_le_bytes(words[taken - 1]);
            (drawn, self.position) = (drawn + taken as u64, self.position.wrapping_add(taken as u64));
            if is_under(last) || drawn == most {
                return (drawn, last);
            }
        }
    }
}

impl Rng for StreamCursor {
    #[inline(always)]
    fn word(&mut self) -> u32 {
        let word = u32::from_le_bytes(self.stream.ahead(self.position)[0]);
        self.position = self.position.wrapping_add(1);
        self.loaded.unwrap_or(word)
    }
}
