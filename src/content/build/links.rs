//! Checks `after`, `after_need` and `excludes`, which jobs and perks share.

use super::Builder;
use crate::content::format::scalars::Names;
use crate::content::format::shape::{Given, Whole};
use crate::content::model::id::Named;
use crate::content::{Id, Links};
use crate::text::count;

/// One entry's `after`, `after_need` and `excludes`.
pub type WrittenLinks<'a> = (&'a Given<Names>, &'a Given<Whole<1>>, &'a Given<Names>);

impl Builder<'_> {
    /// `written` has all the entries of one section.
    pub(super) fn links<'w, T: Named>(
        &mut self,
        written: impl Iterator<Item = WrittenLinks<'w>>,
    ) -> Vec<Links<T>> {
        let mut all: Vec<_> =
            self.catalog.ids().zip(written).map(|(id, written)| self.own_links(id, written)).collect();
        let pairs: Vec<_> = self
            .catalog
            .ids()
            .zip(&all)
            .flat_map(|(id, it)| it.excludes.iter().map(move |&other| (other, id)))
            .collect();
        pairs.into_iter().for_each(|(other, id)| all[other.index()].excludes.push(id));
        for Links { excludes, .. } in &mut all {
            excludes.sort_unstable();
            excludes.dedup();
        }
        all
    }

    fn own_links<T: Named>(&mut self, id: Id<T>, (after, after_need, excludes): WrittenLinks) -> Links<T> {
        let (kind, listed) = (T::KIND.to_string(), after.list().len());
        let [after, excludes] = [after, excludes].map(|names| {
            let others = self.distinct_ids(names);
            self.refuse(names, others.contains(&id), &format!("a {kind} cannot name itself here"));
            others
        });
        if let Some(need) = after_need.get().filter(|need| need.0 as usize > listed) {
            self.problems.add(
                need.place,
                format!("`after_need` is {}, but `after` has {}", need.0, count(listed, &kind)),
            );
        }
        Links { after_need: after_need.int().map_or(after.len(), |need| need as usize), after, excludes }
    }
}
