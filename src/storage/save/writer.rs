//! Writes a state as JSON: fields in the order of their table, ids sorted, then what we do not know.

use std::borrow::Cow;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::value::RawValue;

use super::layout::{Node, Part, key_kind, parts};
use super::reader::BoonRecord;
use crate::content::{Content, Id, Path, Profile};
use crate::engine::{State, UnknownData};
use crate::language::{Holder, Kind, Stored, Type};

pub fn world<'a>(content: &'a Content, state: &'a State) -> impl Serialize + 'a {
    Record(Writer { content, state }, Node::WORLD)
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    content: &'a Content,
    state: &'a State,
}

impl<'a> Writer<'a> {
    /// What was kept from directly within the object or list at `rest` below `node`.
    fn extras(self, node: Node, rest: &[&str]) -> Vec<(&'a str, &'a UnknownData, &'a RawValue)> {
        let extras = &self.state.lists.extras;
        if extras.is_empty() {
            return Vec::new();
        }
        let prefix = node.address(self.content, rest);
        let below = extras.range(prefix.clone()..).take_while(|(keys, _)| keys.starts_with(&prefix));
        let direct = below.filter(|(keys, _)| keys.len() == prefix.len() + 1);
        direct.map(|(keys, extra)| (keys[prefix.len()].as_str(), &extra.cause, &*extra.json)).collect()
    }

    /// Writes values and then extras. A value of the wrong type is written back as it was, until play sets
    /// that path.
    fn entries<M: SerializeMap>(
        self,
        map: &mut M,
        values: impl Iterator<Item = (Cow<'a, str>, Path)>,
        mut extras: Vec<(&str, &UnknownData, &RawValue)>,
    ) -> Result<(), M::Error> {
        let untouched = |path| self.state.cells.get(path) == self.content.start.get(path);
        extras.retain(|(_, cause, _)| !matches!(cause, UnknownData::Misfit(path) if !untouched(*path)));
        for (key, path) in
            values.filter(|(_, path)| !extras.iter().any(|it| *it.1 == UnknownData::Misfit(*path)))
        {
            let cell = self.state.cells.get(path);
            match path.field.ty() {
                Type::Bits => map.serialize_entry(&key, &(cell as u64))?,
                _ => map.serialize_entry(
                    &key,
                    &self.content.decode(path, |it| if it == path { cell } else { 1 }),
                )?,
            }
        }
        extras.into_iter().try_for_each(|(key, _, json)| map.serialize_entry(key, json))
    }

    /// The holders in one of `parent`'s maps, in the order of their keys.
    fn children(
        self,
        parent: Node,
        holder: Holder,
        fields: impl Iterator<Item = Stored>,
    ) -> Vec<(Cow<'a, str>, Node)> {
        let content = self.content;
        let mut numbers: Vec<u32> = match holder.keys() {
            _ if holder == Holder::Post => content.slots(Id::new(parent.owner)).map(Id::number).collect(),
            _ if holder == Holder::Objective => {
                content.objectives(Id::new(parent.owner)).map(Id::number).collect()
            }
            (_, None) => (0..content.count(key_kind(holder))).collect(),
            // What the profile started with is written even when it is gone, so that it stays gone.
            (_, Some(_)) => {
                let both = |field| {
                    [&self.state.cells, &content.start]
                        .into_iter()
                        .flat_map(move |it| it.items(field, parent.owner))
                };
                fields
                    .flat_map(both)
                    .filter(|&path| holder != Holder::Perk || self.state.cells.get(path) != 0)
                    .map(|path| path.item)
                    .collect()
            }
        };
        if holder == Holder::Training {
            numbers.extend(content[Id::<Profile>::new(parent.owner)].slots.iter().map(|slot| slot.number()));
        }
        numbers.sort_unstable();
        numbers.dedup();
        let nodes = numbers
            .into_iter()
            .map(|number| parent.child(holder, number))
            .filter(|node| node.parent(content) == parent);
        let mut children: Vec<_> = nodes.map(|node| (node.key(content), node)).collect();
        if holder != Holder::Post {
            children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
        children
    }
}

struct Record<'a>(Writer<'a>, Node);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(writer, node) = *self;
        let cell = |field| writer.state.cells.get(node.path(field));
        let is_empty_slot = node.holder == Holder::Post && cell(Stored::PostState) == 0;
        let written = |&field: &Stored| {
            let is_needed = !field.is_optional() && (!is_empty_slot || field == Stored::PostState);
            field.access().is_saved() && (is_needed || cell(field) != 0)
        };
        let fields =
            node.holder.stored_fields().filter(written).map(|field| (field.name().into(), node.path(field)));
        let mut map = serializer.serialize_map(None)?;
        writer.entries(&mut map, fields, writer.extras(node, &[]))?;
        for &(name, part) in parts(node.holder) {
            if !part.is_unused(writer.content, writer.state, node) || !writer.extras(node, &[name]).is_empty()
            {
                map.serialize_entry(name, &Section { writer, node, name, part })?;
            }
        }
        map.end()
    }
}

struct Section<'a> {
    writer: Writer<'a>,
    node: Node,
    name: &'static str,
    part: Part,
}

impl Serialize for Section<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { writer, node, name, part } = *self;
        let extras = || writer.extras(node, &[name]);
        match part {
            Part::Scope(scope) => {
                Record(writer, node.child(Holder::Scope, scope as u32)).serialize(serializer)
            }
            Part::Values(field) => {
                let children = writer.children(node, field.holder(), [field].into_iter());
                let mut map = serializer.serialize_map(None)?;
                writer.entries(
                    &mut map,
                    children.into_iter().map(|(key, it)| (key, it.path(field))),
                    extras(),
                )?;
                map.end()
            }
            Part::Records(holder) => {
                let mut map = serializer.serialize_map(None)?;
                for (key, child) in writer.children(node, holder, holder.stored_fields()) {
                    map.serialize_entry(&key, &Record(writer, child))?;
                }
                writer.entries(&mut map, [].into_iter(), extras())?;
                map.end()
            }
            Part::Boons => {
                let mut list = serializer.serialize_seq(None)?;
                for boon in writer.state.lists.boons_of(Id::new(node.owner)) {
                    list.serialize_element(&BoonRecord::of(writer.content, boon))?;
                }
                extras().into_iter().try_for_each(|(_, _, json)| list.serialize_element(json))?;
                list.end()
            }
            Part::KnownTraits => {
                let mut traits: Vec<_> =
                    writer.content.entries(Kind::Trait).iter().map(|entry| entry.id).collect();
                traits.sort_unstable();
                traits.serialize(serializer)
            }
        }
    }
}
