//! Holds the posts in a game's log against their board: could each come up, and that often?

use indexmap::IndexMap;

use crate::analysis::audit::{Code, Finding};
use crate::content::{Board, Content, DeedRef, Id, Op, Template, Unmet};
use crate::engine::{Fault, View};
use crate::session::StepId;
use crate::text::{count, rounded};

/// A fair game's log is called skewed less often than this.
const RARE: f64 = 1e-4;

/// One `post` command, judged in the state before it.
pub struct Post {
    board: Id<Board>,
    deed: DeedRef,
    /// Each deed's chance in a draw then, or why no draw could give this post.
    chances: Result<IndexMap<DeedRef, f64>, String>,
}

impl Post {
    /// `None` for any other command, and for one whose numbers cannot be worked out, which fails anyway.
    pub fn logged(op: &Op, view: View) -> Option<Self> {
        let &Op::Post(board, deed, ref amounts) = op.innermost() else { return None };
        let [_, need, money, rep] =
            amounts.each_ref().map(|amount| view.amount(amount, None).ok()?.nearly_whole());
        let chances = chances(view, board, deed, need?, [money?, rep?]);
        Some(Self { board, deed, chances: chances.unwrap_or_else(|fault| Err(fault.describe(view.content))) })
    }
}

fn chances(
    view: View,
    board: Id<Board>,
    deed: DeedRef,
    need: i64,
    reward: [i64; 2],
) -> Result<Result<IndexMap<DeedRef, f64>, String>, Box<Fault>> {
    let (content, weights) = (view.content, view.template_weights(board)?);
    let templates = || content[board].templates.iter().zip(&weights);
    let name = content.display_deed(deed);
    // The template that came closest gives the reason.
    let mut closest = (0, format!("the board has no template for {name}"));
    for (template, &weight) in templates().filter(|(template, _)| template.deed == deed) {
        let Some(objection) = objection(view, template, weight, need, reward)? else {
            let (total, mut chances) = (weights.iter().sum::<u64>() as f64, IndexMap::new());
            for (template, &weight) in templates().filter(|(_, weight)| **weight > 0) {
                *chances.entry(template.deed).or_default() += weight as f64 / total;
            }
            return Ok(Ok(chances));
        };
        let (file, line) = content.locate(template.place);
        closest =
            closest.max((objection.0, format!("the template for {name} at {file}:{line} {}", objection.1)));
    }
    Ok(Err(closest.1))
}

/// Why the template could not give the post, after how close it came.
fn objection(
    view: View,
    template: &Template,
    weight: u64,
    need: i64,
    reward: [i64; 2],
) -> Result<Option<(u8, String)>, Box<Fault>> {
    let (low, high) = (template.need.start(), template.need.end());
    Ok(if let Some(Unmet::Blocked(reason)) = view.refusal(&template.requires, None)? {
        Some((1, format!("is closed now ({reason})")))
    } else if weight == 0 {
        Some((1, "has weight 0".into()))
    } else if !template.need.contains(&need) {
        let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
        Some((2, format!("asks for {range}, not {need}")))
    } else {
        let ours @ [money, rep] = view.template_reward(template, need)?;
        (ours != reward).then(|| {
            (3, format!("pays {money} money and {rep} rep for {need}, not {} and {}", reward[0], reward[1]))
        })
    })
}

/// The draws in which one deed could have come up.
#[derive(Default, Clone, Copy)]
struct Tally {
    draws: u64,
    expected: f64,
    seen: u64,
}

#[derive(Default)]
pub struct LoggedPosts {
    /// With the board's latest logged post.
    boards: IndexMap<Id<Board>, (StepId, IndexMap<DeedRef, Tally>)>,
}

impl LoggedPosts {
    /// Counts a post that could come up, and gives a finding for one that could not.
    pub fn add(&mut self, post: Post, step: StepId, command: &str) -> Option<Finding> {
        let chances = match post.chances {
            Ok(chances) => chances,
            Err(why) => {
                return Some(Finding::new(
                    Code::ImpossiblePost,
                    format!("`{command}`"),
                    format!("cannot come up: {why}"),
                ));
            }
        };
        let (latest, tallies) = self.boards.entry(post.board).or_insert((step, IndexMap::new()));
        *latest = step;
        for (deed, chance) in chances {
            let tally = tallies.entry(deed).or_default();
            tally.draws += 1;
            tally.expected += chance;
            tally.seen += u64::from(deed == post.deed);
        }
        None
    }

    /// A finding for each board whose draws are too unlikely, at its latest post.
    pub fn skewed(&self, content: &Content) -> impl Iterator<Item = (StepId, Finding)> {
        self.boards.iter().filter_map(|(&board, (step, tallies))| {
            let rarity = |tally: &Tally| (tally.tail(), -(tally.seen as f64));
            let (&deed, tally) = tallies
                .iter()
                .min_by(|a, b| rarity(a.1).partial_cmp(&rarity(b.1)).unwrap_or(std::cmp::Ordering::Equal))?;
            // Each deed can be too common or too rare, but with two deeds those are the same tests.
            let tests = if tallies.len() == 2 { 2 } else { 2 * tallies.len() };
            let message = format!(
                "posted {} in {} of {}, where its weights give about {}",
                content.display_deed(deed),
                tally.seen,
                count(tally.draws as usize, "draw"),
                rounded(tally.expected, 1)
            );
            (tally.tail() * (tests as f64) < RARE).then(|| {
                (*step, Finding::new(Code::SkewedDraws, content.display_entity(board.into()), message))
            })
        })
    }
}

impl Tally {
    /// The chance of a count at least this far from the expected one, on the same side. It is the binomial
    /// tail at the mean chance, which is an upper bound when the chances varied from draw to draw.
    fn tail(self) -> f64 {
        let (draws, seen) = (self.draws as f64, self.seen as f64);
        if (seen - self.expected).abs() < 1.0 {
            return 1.0;
        }
        let (hits, chance) = if seen > self.expected {
            (self.seen, self.expected / draws)
        } else {
            (self.draws - self.seen, 1.0 - self.expected / draws)
        };
        let exactly = |hits: u64| {
            let (hits, misses) = (hits as f64, draws - hits as f64);
            let ways = libm::lgamma(draws + 1.0) - libm::lgamma(hits + 1.0) - libm::lgamma(misses + 1.0);
            libm::exp(ways + hits * libm::log(chance) + misses * libm::log(1.0 - chance))
        };
        (hits..=self.draws).map(exactly).take_while(|&term| term > RARE * 1e-12).sum()
    }
}
