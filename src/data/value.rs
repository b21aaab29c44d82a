//! Small things that jaq's value lacks.

use std::borrow::Cow;

use jaq_json::{Num, Rc, Val};

use crate::text::clip;
use bstr::ByteSlice;

pub fn object<K: Into<String>>(fields: impl IntoIterator<Item = (K, Val)>) -> Val {
    Val::obj(fields.into_iter().map(|(key, value)| (key.into().into(), value)).collect())
}

/// A number that keeps the way it is written, so that the id `1.10` is not `1.1`.
pub fn number(digits: &str) -> Val {
    Val::Num(match digits.parse() {
        Ok(whole) => Num::Int(whole),
        Err(_) => Num::Dec(Rc::new(digits.into())),
    })
}

pub trait ValExt {
    /// The text of a string.
    fn text(&self) -> Option<Cow<'_, str>>;
    /// A string, a number or a flag, as it reads within a longer text.
    fn scalar_text(&self) -> Option<Cow<'_, str>>;
    fn field(&self, name: &str) -> Option<&Val>;
    /// An object's values by key, or a list's by index.
    fn children(&self) -> impl Iterator<Item = (Val, &Val)>;
    /// What tells this very value from an equal one, for as long as it lives. A filter that passes a value on keeps it.
    fn identity(&self) -> Option<usize>;
    /// Its JSON, cut short, for a message.
    fn excerpt(&self) -> String;
}

impl ValExt for Val {
    fn text(&self) -> Option<Cow<'_, str>> {
        if let Self::TStr(bytes) | Self::BStr(bytes) = self { Some(bytes.to_str_lossy()) } else { None }
    }

    fn scalar_text(&self) -> Option<Cow<'_, str>> {
        match self {
            // Arithmetic leaves 6 as 6.0.
            Self::Num(Num::Float(x)) if x.fract() == 0.0 && x.abs() < 1e15 => {
                Some((*x as i64).to_string().into())
            }
            Self::Num(_) | Self::Bool(_) => Some(self.to_string().into()),
            _ => self.text(),
        }
    }

    fn field(&self, name: &str) -> Option<&Val> {
        if let Self::Obj(fields) = self { fields.get(&Self::from(name.to_owned())) } else { None }
    }

    fn children(&self) -> impl Iterator<Item = (Val, &Val)> {
        let (fields, items) = match self {
            Self::Obj(fields) => (Some(fields.iter()), None),
            Self::Arr(items) => (None, Some(items.iter())),
            _ => (None, None),
        };
        let items = items.into_iter().flatten().enumerate().map(|(index, item)| (index.into(), item));
        fields.into_iter().flatten().map(|(key, value)| (key.clone(), value)).chain(items)
    }

    fn identity(&self) -> Option<usize> {
        match self {
            Self::Obj(fields) => Some(Rc::as_ptr(fields).addr()),
            Self::Arr(items) => Some(Rc::as_ptr(items).addr()),
            Self::Num(Num::Dec(digits)) => Some(Rc::as_ptr(digits).addr()),
            Self::TStr(bytes) if !bytes.is_empty() => Some(bytes.as_ptr().addr()),
            _ => None,
        }
    }

    fn excerpt(&self) -> String {
        match self {
            Self::Obj(_) => "an object".into(),
            Self::Arr(_) => "a list".into(),
            scalar => clip(&scalar.to_string(), 80).into(),
        }
    }
}
