//! Adds up what each entry of content puts into one value, and takes out of it.

use indexmap::IndexMap;

use crate::content::{Cells, Content, Entity, Path};
use crate::language::Type;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Flow {
    pub gained: f64,
    pub lost: f64,
}

#[derive(Debug, Clone)]
pub struct FlowMeter {
    path: Path,
    is_fraction: bool,
    /// Whose rule is running; `None` for a command that belongs to no entry.
    pub(super) owner: Option<Entity>,
    /// The changes of the running step, which may yet be taken back.
    pending: Vec<(Option<Entity>, f64)>,
    pub totals: IndexMap<Option<Entity>, Flow>,
}

impl FlowMeter {
    /// `path` holds a number.
    pub fn new(content: &Content, path: Path) -> Self {
        Self {
            path,
            is_fraction: content.type_of(path) == Type::Float,
            owner: None,
            pending: Vec::new(),
            totals: IndexMap::new(),
        }
    }

    pub(super) fn wrote(&mut self, path: Path, old: i64, new: i64) {
        if path != self.path || old == new {
            return;
        }
        let fraction = |cell| Cells::to_float(cell).unwrap_or(0.0);
        let change = if self.is_fraction {
            fraction(new) - fraction(old)
        } else {
            (i128::from(new) - i128::from(old)) as f64
        };
        match self.pending.last_mut() {
            Some((owner, sum)) if *owner == self.owner && sum.signum() == change.signum() => *sum += change,
            _ => self.pending.push((self.owner, change)),
        }
    }

    pub(super) fn end_step(&mut self, went_through: bool) {
        for (owner, change) in self.pending.drain(..).filter(|_| went_through) {
            let flow = self.totals.entry(owner).or_default();
            (flow.gained, flow.lost) = (flow.gained + change.max(0.0), flow.lost + (-change).max(0.0));
        }
    }
}
