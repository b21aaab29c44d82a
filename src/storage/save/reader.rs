//! Reads a state from JSON straight into its cells. What has no cell is kept beside them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strum::EnumCount;

use super::layout::{Node, Part, key_kind, parts};
use crate::content::{Cells, Content, Id, Path, Profile, Skill};
use crate::engine::{Boon, Engine, Extra, State, UnknownData};
use crate::language::check_skill;
use crate::language::{BoonClass, Field, Holder, Kind, Stored, Type, Value, Word};
use crate::limits;
use crate::text::quote;

/// A key that is borrowed from the text unless it has an escape.
#[derive(Deserialize)]
pub struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Serialize, Deserialize)]
pub struct BoonRecord {
    name: String,
    class: BoonClass,
    target: String,
    amount: serde_json::Number,
    until: serde_json::Number,
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl BoonRecord {
    pub fn of(content: &Content, boon: &Boon) -> Self {
        let (class, target) = content.display_target(boon.target);
        let unknown = boon.unknown.as_deref().cloned().unwrap_or_default();
        Self {
            name: boon.name.to_string(),
            class,
            target: target.into(),
            amount: boon.amount.into(),
            until: boon.until.into(),
            unknown,
        }
    }

    fn resolve(self, content: &Content, profile: Id<Profile>) -> Result<Boon, UnknownData> {
        let target =
            content.resolver().without_suggestions().boon_target(self.class, Word::whole(&self.target));
        let whole = |number: &serde_json::Number| {
            Value::parse_number(&number.to_string()).and_then(Value::as_int).ok_or(UnknownData::UnknownField)
        };
        Ok(Boon {
            profile,
            target: target.map_err(|_| UnknownData::UnknownId(Kind::Attribute, self.target))?,
            amount: whole(&self.amount)?,
            until: whole(&self.until)?,
            name: self.name.into(),
            unknown: (!self.unknown.is_empty()).then(|| Arc::new(self.unknown)),
        })
    }
}

pub struct Reader<'c> {
    content: &'c Content,
    cells: Cells,
    boons: Vec<Boon>,
    extras: BTreeMap<Vec<String>, Extra>,
    renamed: Vec<(String, &'static str)>,
    /// The ids met so far: in the whole state or, for a profile's items, in the map being read.
    seen: [FxHashSet<u32>; Holder::COUNT],
    known_traits: FxHashSet<u32>,
    unknown_parts: usize,
    /// Traits that a profile starts with and that its map does not mention.
    unmentioned_traits: Vec<Path>,
}

impl<'c> Reader<'c> {
    /// Whatever the save does not mention stays as in a new world.
    pub fn new(content: &'c Content) -> Self {
        let mut cells = content.start.clone();
        cells.put(Stored::Seed.into(), content.seed as i64);
        let (boons, extras, renamed, seen, known_traits, unmentioned_traits) = Default::default();
        Self {
            content,
            cells,
            unknown_parts: 0,
            boons,
            extras,
            renamed,
            seen,
            known_traits,
            unmentioned_traits,
        }
    }

    pub fn world<'r>(&'r mut self) -> Object<'r, 'c> {
        Object { reader: self, node: Node::WORLD, map: None }
    }

    /// Gives the state to the engine, and the renames to the caller.
    pub fn finish(mut self, engine: &mut Engine) -> Vec<(String, &'static str)> {
        for path in self.unmentioned_traits.iter().filter(|path| self.known_traits.contains(&path.item)) {
            self.cells.put(*path, 0);
        }
        self.boons.sort_by_key(|boon| boon.profile);
        let mut state = State { cells: self.cells, lists: Default::default() };
        (state.lists.boons, state.lists.extras) = (Arc::new(self.boons), Arc::new(self.extras));
        for group in state.lists.boons.chunk_by(|a, b| a.profile == b.profile) {
            state.cells.put(
                group[0].profile.at(Stored::Boons),
                state.lists.fingerprint(self.content, group[0].profile),
            );
        }
        let boards = &self.seen[Holder::Board as usize];
        let unrolled: Vec<_> =
            self.content.ids().filter(|board: &Id<_>| !boards.contains(&board.number())).collect();
        engine.open(state, &unrolled);
        self.renamed
    }

    pub fn count_unknown_part<E: Error>(&mut self) -> Result<(), E> {
        self.unknown_parts += 1;
        if self.unknown_parts > limits::UNKNOWN_PARTS {
            return Err(E::custom(format!(
                "it is limited to {} parts that content does not list",
                limits::UNKNOWN_PARTS
            )));
        }
        Ok(())
    }

    #[cold]
    fn keep<E: Error>(
        &mut self,
        node: Node,
        rest: &[&str],
        json: &RawValue,
        cause: UnknownData,
    ) -> Result<(), E> {
        self.count_unknown_part()?;
        match self.extras.insert(node.address(self.content, rest), Extra { json: json.to_owned(), cause }) {
            Some(_) => Err(twice(rest.last().unwrap_or(&""))),
            None => Ok(()),
        }
    }

    /// Stores a value, or keeps it as it is if it is not of the path's type.
    #[inline]
    fn store<E: Error>(&mut self, path: Path, json: &RawValue, node: Node, rest: &[&str]) -> Result<(), E> {
        match self.cell(path, json.get()) {
            Some(cell) => _ = self.cells.put(path, cell),
            None => self.keep(node, rest, json, UnknownData::Misfit(path))?,
        }
        Ok(())
    }

    #[inline]
    fn cell(&self, path: Path, json: &str) -> Option<i64> {
        let value = match (json.as_bytes().first()?, path.field.ty()) {
            (b'0'..=b'9', Type::Bits) if let Ok(bits) = json.parse::<u64>() => return Some(bits as i64),
            (b'"', Type::Word(_))
                if let Some(state) = Cells::from_word(path.field, &json[1..json.len() - 1]) =>
            {
                return Some(state);
            }
            (b'"', _) => serde_json::from_str::<Key>(json)
                .ok()
                .filter(|it| it.0.len() <= limits::ID_BYTES)
                .map(|it| (&*it.0).into())?,
            (b't' | b'f', _) => (json == "true").into(),
            (b'n', _) => Value::Null,
            _ => Value::parse_number(json)?,
        };
        self.content.to_cell(path, value)
    }

    /// The holder that `key` names in one of `parent`'s maps.
    #[inline]
    fn find(&self, parent: Node, holder: Holder, key: &str) -> Option<u32> {
        match key_kind(holder) {
            Kind::Slot => self.content.slot(Id::new(parent.owner), key.parse().ok()?).map(Id::number),
            Kind::Skill => self
                .content
                .find(Kind::Skill, key)
                .or_else(|| check_skill(key).ok().map(|()| self.content.skill(key).number())),
            Kind::Objective => self.content.objective(Id::new(parent.owner), key).map(Id::number),
            Kind::Stream => (key.len() <= 2 * limits::ID_BYTES).then(|| self.content.stream(key)),
            kind => self.content.find(kind, key),
        }
    }

    fn read_boons<E: Error>(&mut self, node: Node, list: Vec<&RawValue>) -> Result<(), E> {
        if self.boons.len() + list.len() > limits::BOONS {
            return Err(E::custom(format!("it has more than {} boons", limits::BOONS)));
        }
        let mut odd = 0..;
        for json in list {
            let record =
                serde_json::from_str::<BoonRecord>(json.get()).map_err(|_| UnknownData::UnknownField);
            match record.and_then(|record| record.resolve(self.content, Id::new(node.owner))) {
                Ok(boon) => self.boons.push(boon),
                Err(cause) => {
                    self.keep(node, &["boons", &format!("{:05}", odd.next().unwrap_or(0))], json, cause)?
                }
            }
        }
        Ok(())
    }

    /// What a profile's map leaves out is new in content, with two exceptions.
    fn after_map(&mut self, profile: Node, holder: Holder) {
        let (content, seen) = (self.content, &self.seen[holder as usize]);
        match holder {
            Holder::Trait => {
                let authored = content.start.items(Stored::HasTrait, profile.owner);
                self.unmentioned_traits.extend(authored.filter(|path| !seen.contains(&path.item)));
            }
            // A new skill under a removed one stays removed.
            Holder::Skill => {
                for skill in content.ids::<Skill>().filter(|skill| !seen.contains(&skill.number())) {
                    let raw = |skill| Id::<Profile>::new(profile.owner).of(skill, Stored::SkillRaw);
                    let parent =
                        content.name(skill).rsplit_once('.').map(|(parent, _)| content.skill(parent));
                    if parent.is_some_and(|parent| self.cells.get(raw(parent)) == 0) {
                        self.cells.put(raw(skill), 0);
                    }
                }
            }
            _ => {}
        }
    }
}

fn twice<E: Error>(key: &str) -> E {
    E::custom(format!("the key {} stands twice", quote(key)))
}

/// A JSON object that is being read: a holder's own or, with `map`, one of its maps of ids.
pub struct Object<'r, 'c> {
    reader: &'r mut Reader<'c>,
    node: Node,
    map: Option<(&'static str, Part)>,
}

impl<'de> DeserializeSeed<'de> for Object<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let keys = self.node.address(self.reader.content, self.map.map(|(name, _)| name).as_slice());
        write!(
            f,
            "an object at {}",
            ["state".into()].into_iter().chain(keys).collect::<Vec<String>>().join(".")
        )
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        match self.map {
            Some((name, Part::Values(field))) => self.ids(map, name, field.holder(), Some(field)),
            Some((name, Part::Records(holder))) => self.ids(map, name, holder, None),
            _ => self.fields(map),
        }
    }
}

impl Object<'_, '_> {
    fn fields<'de, A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { reader, node, .. } = self;
        let mut met = 0_u128;
        let mut first_time = |bit: usize, key: &str| {
            met ^= 1 << bit;
            if met >> bit & 1 == 1 { Ok(()) } else { Err(twice(key)) }
        };
        while let Some(Key(key)) = map.next_key()? {
            if let Some(field) = Field::find(node.holder, &key)
                .and_then(Field::stored)
                .filter(|field| field.access().is_saved())
            {
                first_time(field as usize, &key)?;
                reader.store(node.path(field), map.next_value()?, node, &[&key])?;
            } else if let Some((index, &(name, part))) =
                parts(node.holder).iter().enumerate().find(|(_, it)| it.0 == key)
            {
                first_time(Stored::ALL.len() + index, &key)?;
                match part {
                    Part::Scope(scope) => map.next_value_seed(Object {
                        reader,
                        node: node.child(Holder::Scope, scope as u32),
                        map: None,
                    })?,
                    Part::Boons => reader.read_boons(node, map.next_value()?)?,
                    Part::KnownTraits => {
                        let names: Vec<Key> = map.next_value()?;
                        reader.known_traits.extend(
                            names.iter().filter_map(|name| reader.content.find(Kind::Trait, &name.0)),
                        );
                    }
                    Part::Values(_) | Part::Records(_) => {
                        map.next_value_seed(Object { reader, node, map: Some((name, part)) })?
                    }
                }
            } else {
                reader.keep(node, &[&key], map.next_value()?, UnknownData::UnknownField)?;
            }
        }
        Ok(())
    }

    /// A map from ids to values of `field` or, without one, to objects.
    fn ids<'de, A: MapAccess<'de>>(
        self,
        mut map: A,
        name: &str,
        holder: Holder,
        field: Option<Stored>,
    ) -> Result<(), A::Error> {
        let Self { reader, node, .. } = self;
        let (content, kind) = (reader.content, key_kind(holder));
        let tally = holder as usize;
        if holder.keys().1.is_some() {
            reader.seen[tally].clear();
        }
        let mut under_earlier_ids: Vec<(Cow<str>, u32, &RawValue)> = Vec::new();
        while let Some(Key(key)) = map.next_key()? {
            let Some(number) = reader.find(node, holder, &key) else {
                reader.keep(
                    node,
                    &[name, &key],
                    map.next_value()?,
                    UnknownData::UnknownId(kind, key.to_string()),
                )?;
                continue;
            };
            if number >= content.count(kind) {
                reader.count_unknown_part()?;
            }
            let child = node.child(holder, number);
            if kind != Kind::Slot && content.display(kind, number) != key {
                under_earlier_ids.push((key, number, map.next_value()?));
            } else if !reader.seen[tally].insert(number) {
                return Err(twice(&key));
            } else if let Some(field) = field {
                reader.store(child.path(field), map.next_value()?, node, &[name, &key])?;
            } else {
                map.next_value_seed(Object { reader, node: child, map: None })?;
            }
        }
        // These come last, since data under the current id wins.
        for (key, number, json) in under_earlier_ids {
            let (child, current) = (node.child(holder, number), content.display(kind, number));
            if !reader.seen[tally].insert(number) {
                reader.keep(node, &[name, &key], json, UnknownData::Superseded(kind, current))?;
                continue;
            }
            reader.renamed.push((format!("{kind} {key}"), current));
            match field {
                Some(field) => reader.store(child.path(field), json, node, &[name, current])?,
                None => {
                    Object { reader, node: child, map: None }.deserialize(json).map_err(A::Error::custom)?
                }
            }
        }
        reader.after_map(node, holder);
        Ok(())
    }
}
