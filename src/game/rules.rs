//! Checked content, and what a game's own screens read from it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::query::Query;
use crate::content::{
    Content, DeedId, Entry, GroupId, HasPublicId, Id, Job, JobId, Milestone, MilestoneId, OfferId, Perk,
    PerkGroupId, PerkId, Profile, ProfileId, PublicId, Quantity, Sealed,
};
use crate::diagnostic::{Result, Source};
use crate::language::{Scope, Symbol, Word};
use crate::storage::Origin;

/// Checked content. It is cheap to clone, and any number of games can share it.
#[derive(Clone)]
pub struct Rules(pub(super) Arc<Content>);

impl Rules {
    /// Reads a content folder. The error lists every problem in it.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Origin::Folder(folder.as_ref().into()).load().map(Self)
    }

    /// Content from the text of one file, such as one built in with `include_str!`.
    pub fn parse(text: &str) -> Result<Self> {
        Content::load(Source::new("content", text)).map(Self)
    }

    /// Checks an id once, so that commands can be typed.
    ///
    /// ```
    /// # use milepost::{JobId, Rules};
    /// let rules = Rules::parse(r#"{ "jobs": [{ "id": "supper" }] }"#)?;
    /// assert_eq!(rules.id::<JobId>("supper")?.as_str(), "supper");
    /// assert!(rules.id::<JobId>("super").unwrap_err().to_string().contains("did you mean `supper`?"));
    /// # Ok::<(), milepost::Error>(())
    /// ```
    pub fn id<T: PublicId>(&self, name: &str) -> Result<T> {
        let number = self.0.resolver().key(T::KIND, Word::whole(name))?;
        Ok(T::new(self.0.display(T::KIND, number)))
    }

    /// Every id of one kind, in content order.
    ///
    /// ```
    /// # use milepost::{JobId, Rules};
    /// let rules = Rules::parse(r#"{ "jobs": [{ "id": "supper", "title": "Fish for supper", "money": 30 }] }"#)?;
    /// for job in rules.ids::<JobId>() {
    ///     assert_eq!((rules.title(job)?, rules.job(job)?.money), ("Fish for supper", Some(30)));
    /// }
    /// # Ok::<(), milepost::Error>(())
    /// ```
    pub fn ids<T: PublicId>(&self) -> impl ExactSizeIterator<Item = T> {
        self.0.entries(T::KIND).iter().map(|entry| T::new(entry.id))
    }

    /// The title, or else the id. Like all that take an id, it fails on one that these rules lack.
    pub fn title(&self, id: impl PublicId) -> Result<&str> {
        self.entry(id).map(|entry| entry.title.as_deref().unwrap_or(entry.id))
    }

    /// The longer text, if content gives one.
    pub fn text(&self, id: impl PublicId) -> Result<Option<&str>> {
        self.entry(id).map(|entry| entry.text.as_deref())
    }

    /// What a job asks for and pays, and how it is shown.
    pub fn job(&self, job: JobId) -> Result<JobInfo<'_>> {
        let id = self.find::<Job>(job)?;
        let (job, fixed) = (
            &self.0[id],
            |it: &Quantity| if let Quantity::Fixed(amount) = *it { Some(amount) } else { None },
        );
        let ids = |jobs: &[Id<Job>]| jobs.iter().map(|&job| self.0.public_id(job)).collect();
        Ok(JobInfo {
            kind: job.deed.map(|deed| self.0.public_id(deed.kind)),
            param: job.deed.and_then(|deed| deed.param).map(Symbol::as_str),
            need: job.need,
            money: fixed(&job.money),
            rep: fixed(&job.rep),
            objectives: self.0.objectives(id).map(|it| (self.0.name(it), self.0.title(it))).collect(),
            scope: job.scope,
            group: job.group.map(|group| self.0.public_id(group)),
            after: ids(&job.links.after),
            after_need: job.links.after_need,
            excludes: ids(&job.links.excludes),
            vendor: job.vendor.as_deref(),
            how: job.how.as_deref(),
            icon: job.icon.as_deref(),
        })
    }

    /// A profile's offers and milestones.
    pub fn profile(&self, profile: ProfileId) -> Result<ProfileInfo> {
        let profile = &self.0[self.find::<Profile>(profile)?];
        Ok(ProfileInfo {
            npc: profile.npc,
            offers: profile.offers.iter().map(|&offer| self.0.public_id(offer)).collect(),
            milestones: profile.milestones.iter().map(|&milestone| self.0.public_id(milestone)).collect(),
        })
    }

    /// A perk's ranks and its place in its tree.
    pub fn perk(&self, perk: PerkId) -> Result<PerkInfo> {
        let perk = &self.0[self.find::<Perk>(perk)?];
        let ids = |perks: &[Id<Perk>]| perks.iter().map(|&perk| self.0.public_id(perk)).collect();
        Ok(PerkInfo {
            ranks: perk.ranks,
            group: perk.group.map(|group| self.0.public_id(group)),
            profiles: perk.subjects.profiles().iter().map(|&it| self.0.public_id(it)).collect(),
            after: ids(&perk.links.after),
            after_need: perk.links.after_need,
            excludes: ids(&perk.links.excludes),
        })
    }

    /// What a milestone gives.
    pub fn milestone(&self, milestone: MilestoneId) -> Result<MilestoneInfo> {
        Ok(MilestoneInfo { points: self.0[self.find::<Milestone>(milestone)?].points })
    }

    /// Compiles a path or an expression, to be read many times with [`Game::get`](crate::Game::get).
    pub fn query(&self, expression: &str) -> Result<Query> {
        Ok(Query::new(&self.0, expression)?)
    }

    pub(super) fn find<T: HasPublicId>(&self, id: T::Public) -> Result<Id<T>> {
        Ok(self.0.resolver().id(Word::whole(id.name()))?)
    }

    fn entry<T: PublicId>(&self, id: T) -> Result<&Entry> {
        let number = self.0.resolver().key(T::KIND, Word::whole(id.name()))?;
        Ok(&self.0.entries(T::KIND)[number as usize])
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = self.0.sources.iter().map(|source| &source.name).collect();
        f.debug_struct("Rules").field("files", &files).finish_non_exhaustive()
    }
}

/// A written job as content gives it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in content")]
pub struct JobInfo<'a> {
    pub kind: Option<DeedId>,
    pub param: Option<&'a str>,
    pub need: i64,
    /// `None` if an expression gives it; [`Game::work`](crate::Game::work) has what it comes to.
    pub money: Option<i64>,
    /// Like `money`.
    pub rep: Option<i64>,
    /// The ids of its objectives, each with its title.
    pub objectives: Vec<(&'a str, &'a str)>,
    pub scope: Scope,
    pub group: Option<GroupId>,
    pub after: Vec<JobId>,
    pub after_need: usize,
    pub excludes: Vec<JobId>,
    pub vendor: Option<&'a str>,
    pub how: Option<&'a str>,
    pub icon: Option<&'a str>,
}

/// A profile as content gives it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ProfileInfo {
    /// Whether the game plays it.
    pub npc: bool,
    /// What it can buy, in content order.
    pub offers: Vec<OfferId>,
    /// What it can be awarded, in content order.
    pub milestones: Vec<MilestoneId>,
}

/// A milestone as content gives it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MilestoneInfo {
    /// The points that it gives.
    pub points: i64,
}

/// A perk as content gives it. The paths under `P.perk[ID]` have a profile's rank and price.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in content")]
pub struct PerkInfo {
    pub ranks: i64,
    pub group: Option<PerkGroupId>,
    /// Who can learn it.
    pub profiles: Vec<ProfileId>,
    pub after: Vec<PerkId>,
    pub after_need: usize,
    pub excludes: Vec<PerkId>,
}
