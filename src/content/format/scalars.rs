//! Fields of a content file that may be written in more than one form.

use jsonc_parser::ast::Value as Json;
use serde_json::json;

use super::knobs::Step;
use super::problems::Problems;
use super::shape::{At, Pairs, Schema, Shape, Whole};
use crate::language::Value;

pub type Names = Vec<At<String>>;

#[derive(Debug, Clone, Copy)]
pub struct Seed(pub u64);

impl Shape for Seed {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let large = node.as_number_lit().and_then(|number| number.value.parse().ok());
        large.or_else(|| Whole::<0>::read(node, problems).map(|small| small.0 as u64)).map(Self)
    }

    fn schema() -> Schema {
        Whole::<0>::schema()
    }
}

/// A number, which stays whole if it is written so.
#[derive(Debug, Clone, Copy)]
pub struct Numeral(pub Value);

impl Shape for Numeral {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        problems.note_knob(node, None);
        problems.number(node).map(Self).or_else(|| problems.mismatch(node, "a number"))
    }

    fn schema() -> Schema {
        json!({ "type": "number" })
    }
}

/// The text of an expression. A number or a flag may stand without quotes.
#[derive(Debug)]
pub struct ExprText(pub At<String>);

impl Shape for ExprText {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        problems.note_knob(node, None);
        let value = match node {
            Json::StringLit(text) if problems.ambiguity(node).is_none() => text.value.to_string(),
            Json::NumberLit(number) => number.value.into(),
            Json::BooleanLit(flag) => flag.value.to_string(),
            _ => return problems.mismatch(node, "a number, or an expression in quotes"),
        };
        Some(Self(At { value, place: problems.place(node) }))
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "boolean", "string"] })
    }
}

impl Shape for Value {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        match node {
            Json::NullKeyword(_) => Some(Self::Null),
            Json::BooleanLit(flag) => Some(flag.value.into()),
            Json::StringLit(text) if problems.ambiguity(node).is_none() => Some((&*text.value).into()),
            _ => {
                problems.note_knob(node, None);
                problems.number(node).or_else(|| problems.mismatch(node, "a single value"))
            }
        }
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "boolean", "string", "null"] })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Need(pub i64, pub i64);

impl Shape for Need {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let read_end = |node: &Json, problems: &mut Problems| Whole::<1>::read(node, problems).map(|it| it.0);
        let ends = match node.as_array().map(|list| &list.elements[..]) {
            None => return read_end(node, problems).map(|need| Self(need, need)),
            Some([low, high]) => (
                problems.within(Step::Position(0), low, read_end),
                problems.within(Step::Position(1), high, read_end),
            ),
            Some(_) => return problems.mismatch(node, "a number or `[low, high]`"),
        };
        let (low, high) = ends.0.zip(ends.1)?;
        if low > high {
            problems.add(problems.place(node), format!("the low end, {low}, is above the high end, {high}"));
        }
        Some(Self(low, high))
    }

    fn schema() -> Schema {
        let end = Whole::<1>::schema();
        json!({ "anyOf": [end, { "type": "array", "items": end, "minItems": 2, "maxItems": 2 }] })
    }
}

/// A whole number within bounds, or an expression.
#[derive(Debug)]
pub enum Formula<const MIN: i64 = { i64::MIN }, const MAX: i64 = { i64::MAX }> {
    Fixed(i64),
    Written(At<String>),
}

impl<const MIN: i64, const MAX: i64> Shape for Formula<MIN, MAX> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        match node {
            Json::StringLit(_) if problems.ambiguity(node).is_none() => {
                problems.note_knob(node, Some(true));
                At::read(node, problems).map(Self::Written)
            }
            _ => Whole::<MIN, MAX>::read(node, problems).map(|it| Self::Fixed(it.0)),
        }
    }

    fn schema() -> Schema {
        let mut schema = Whole::<MIN, MAX>::schema();
        schema["type"] = json!(["integer", "string"]);
        schema
    }
}

/// Skill names, each with those below it.
#[derive(Debug, Default)]
pub struct Tree(pub Vec<(At<String>, Tree)>);

impl Shape for Tree {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        Some(Self(match node {
            Json::Array(_) => {
                Names::read(node, problems)?.into_iter().map(|name| (name, Self::default())).collect()
            }
            Json::Object(_) => {
                Pairs::read(node, problems)?.0.into_iter().map(|(name, it)| (name, it.value)).collect()
            }
            _ => return problems.mismatch(node, "an object or a list of names"),
        }))
    }

    fn schema() -> Schema {
        json!({ "$ref": "#/definitions/tree" })
    }
}
