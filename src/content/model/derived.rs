//! What each value is worked out from, and so what must be looked at again after a write.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::content::{
    BoonTarget, Capacity, Content, DeedRef, Expr, Gate, Goods, Id, Invariant, Job, Offer, Path, Profile,
    Slot, Training,
};
use crate::language::{Field, Vital};

impl Content {
    /// Adds the stored paths that the expression reads, directly or through derived values.
    pub fn expression_inputs(&self, expr: &Expr, me: Option<Id<Profile>>, into: &mut Vec<Path>) {
        for path in expr.paths(me) {
            self.inputs(path, into);
        }
    }

    pub fn gate_inputs(&self, gates: &[Gate], me: Option<Id<Profile>>, into: &mut Vec<Path>) {
        for gate in gates {
            self.expression_inputs(&gate.holds, me, into);
        }
    }

    /// Adds the stored paths that decide the value at `path`.
    pub fn inputs(&self, path: Path, into: &mut Vec<Path>) {
        use Field::*;
        let profile: Id<Profile> = path.owner();
        let own = |field| Path { field, owner: path.owner, item: 0 };
        match path.field {
            Hp | MaxHp | Energy | MaxEnergy => {
                let (vital, loss) = if matches!(path.field, Hp | MaxHp) {
                    (Vital::Hp, Injury)
                } else {
                    (Vital::Energy, Fatigue)
                };
                into.extend([own(Boons), own(loss)]);
                if let Capacity::Attribute(attribute) = self[profile].capacity(vital) {
                    into.push(profile.of(attribute, AttrRaw));
                }
            }
            Tnl | Cap => into.push(own(Level)),
            AttrValue => into.extend([path.with(AttrRaw), own(Boons)]),
            Score => {
                let attribute = self[path.item::<Training>()].attribute;
                into.extend([path.with(Points), profile.of(attribute, AttrRaw), own(Boons)]);
            }
            SkillValue | SkillLevel if self[profile].npc => into.extend([Level, LevelMod, Boons].map(own)),
            SkillValue | SkillLevel => into.extend([path.with(SkillRaw), own(Boons)]),
            SkillRawLevel | SkillProgress | SkillChance | SkillKnown => into.push(path.with(SkillRaw)),
            Price => into.extend([own(Purchased), self[path.owner::<Offer>()].holding()]),
            OfferStatus | OfferReason => {
                let offer = &self[path.owner::<Offer>()];
                into.extend([own(Purchased), own(Unlocked), offer.holding(), offer.profile.at(Unspent)]);
                into.extend(offer.needs_downtime.then(|| offer.profile.at(Downtime)));
                if let Goods::Attribute { attribute, .. } = offer.goods {
                    into.extend(self[attribute].followers.iter().map(|&it| offer.profile.of(it, AttrRaw)));
                }
                self.gate_inputs(&offer.requires, Some(offer.profile), into);
            }
            OnOffer => {
                let job = &self[path.owner::<Job>()];
                into.push(own(JobState));
                into.extend(job.minrep.map(|_| job.scope.at(Rep)));
                into.extend((job.minstage > 0).then(|| Path::from(Stage)));
                self.gate_inputs(&job.requires, None, into);
            }
            Posted | BoardDone => into.extend(self.slots(path.owner()).map(|slot| slot.at(PostState))),
            AttemptScore | AttemptModifier | AttemptRoll | AttemptSuccess | AttemptRevision => {
                into.extend([path, path.with(AttemptFaces)]);
            }
            field if field.holder() == crate::language::Holder::Post => into.extend([path, own(PostState)]),
            field if field.access().is_stored() => into.push(path),
            _ => {}
        }
    }
}

impl Offer {
    /// The value that buying it changes.
    pub fn holding(&self) -> Path {
        match self.goods {
            Goods::Skill { training, .. } => self.profile.of(training, Field::Points),
            Goods::Attribute { attribute, .. } => self.profile.of(attribute, Field::AttrRaw),
            Goods::Trait { gained: it, .. } | Goods::BuyOff { removed: it, .. } => {
                self.profile.of(it, Field::HasTrait)
            }
        }
    }
}

impl BoonTarget {
    /// The value of the profile's that it adds to.
    pub fn boosted(self, profile: Id<Profile>) -> Path {
        match self {
            Self::Skill(skill) => profile.of(skill, Field::SkillValue),
            Self::Attribute(attribute) => profile.of(attribute, Field::AttrValue),
            Self::Vital(Vital::Hp) => profile.at(Field::MaxHp),
            Self::Vital(Vital::Energy) => profile.at(Field::MaxEnergy),
        }
    }
}

/// One thing that settling looks at. The order is the order of looking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watcher {
    Boons,
    JobEvidence(Id<Job>),
    PostEvidence(Id<Slot>),
    /// Posts of a kind that their board never rolls, which no other watcher covers.
    StrayEvidence,
    Gate(Id<Job>),
    Invariant(Id<Invariant>),
}

/// For each stored path, the watchers that read it. Lists are numbered from 1; 0 is the empty list.
#[derive(Debug, Default)]
pub struct Watchers {
    dense: Vec<u32>,
    sparse: FxHashMap<Path, u32>,
    lists: Vec<Range<usize>>,
    members: Vec<Watcher>,
    all: Vec<Watcher>,
}

impl Watchers {
    pub fn new(content: &Content) -> Self {
        let mut pairs = Vec::new();
        let mut all = Vec::new();
        each_watcher(content, |watcher, paths| {
            all.push(watcher);
            pairs.extend(paths.iter().map(|&path| (path, watcher)));
        });
        all.sort_unstable();
        pairs.sort_unstable();
        pairs.dedup();
        let mut index = Self { dense: vec![0; content.start.dense_len()], all, ..Self::default() };
        index.lists.push(0..0);
        for group in pairs.chunk_by(|a, b| a.0 == b.0) {
            let (path, list) = (group[0].0, index.lists.len() as u32);
            match content.start.position(path) {
                Some(at) => index.dense[at] = list,
                None => _ = index.sparse.insert(path, list),
            }
            index.lists.push(index.members.len()..index.members.len() + group.len());
            index.members.extend(group.iter().map(|&(_, watcher)| watcher));
        }
        index
    }

    pub fn dense_lists(&self) -> &[u32] {
        &self.dense
    }

    pub fn sparse_list(&self, path: Path) -> u32 {
        self.sparse.get(&path).copied().unwrap_or(0)
    }

    pub fn list_count(&self) -> usize {
        self.lists.len()
    }

    pub fn members(&self, list: u32) -> &[Watcher] {
        &self.members[self.lists[list as usize].clone()]
    }

    pub fn all(&self) -> &[Watcher] {
        &self.all
    }
}

fn each_watcher(content: &Content, mut visit: impl FnMut(Watcher, &[Path])) {
    let mut paths = Vec::new();
    let mut watch = |watcher, fill: &dyn Fn(&mut Vec<Path>)| {
        paths.clear();
        fill(&mut paths);
        visit(watcher, &paths);
    };
    let evidence = |deed: DeedRef, paths: &mut Vec<Path>| {
        if let Some(proof) = content.evidence(deed) {
            content.expression_inputs(proof, None, paths);
        }
    };
    watch(Watcher::Boons, &|paths| {
        paths.extend(
            content.ids::<Profile>().map(|profile| profile.at(Field::Boons)).chain([Field::Time.into()]),
        );
    });
    for id in content.ids::<Job>() {
        let job = &content[id];
        watch(Watcher::Gate(id), &|paths| content.inputs(id.at(Field::OnOffer), paths));
        if let Some(deed) = job.deed.filter(|&deed| content.evidence(deed).is_some()) {
            watch(Watcher::JobEvidence(id), &|paths| {
                paths.extend([id.at(Field::JobState), id.at(Field::JobHave), job.scope.at(Field::Kept)]);
                evidence(deed, paths);
            });
        }
    }
    let proofs = || content.deeds.iter().flat_map(|deed| &deed.evidence);
    if proofs().next().is_some() && !content.boards.is_empty() {
        for slot in content.ids::<Slot>() {
            let board = &content[content.board_of(slot).0];
            watch(Watcher::PostEvidence(slot), &|paths| {
                paths.extend(crate::language::Holder::Post.fields().map(|field| slot.at(field)));
                paths.push(board.scope.at(Field::Kept));
                board.templates.iter().for_each(|template| evidence(template.deed, paths));
            });
        }
        watch(Watcher::StrayEvidence, &|paths| {
            proofs().for_each(|(_, proof)| content.expression_inputs(proof, None, paths));
        });
    }
    for id in content.ids::<Invariant>() {
        watch(Watcher::Invariant(id), &|paths| content.expression_inputs(&content[id].holds, None, paths));
    }
}
