//! Looks into JSON one level at a time. A part that nothing asks for is only skipped over, so a huge number,
//! half a surrogate pair or a deep nest there does no harm.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A game that writes from a C buffer may leave zero bytes after the value.
pub fn without_padding(text: &str) -> &str {
    text.trim_end_matches(['\0', ' ', '\r', '\n'])
}

/// An object's values by key, or a list's by index. Anything else has none.
pub fn children(json: &RawValue) -> serde_json::Result<Vec<(String, &RawValue)>> {
    if json.get().starts_with(['{', '[']) { json.deserialize_any(Children) } else { Ok(Vec::new()) }
}

struct Children;

impl<'de> Visitor<'de> for Children {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .map(|entry| entry.map(|(LossyText(key), value)| (key, value)))
            .collect()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let values = std::iter::from_fn(|| list.next_element().transpose());
        values.enumerate().map(|(index, value)| Ok((index.to_string(), value?))).collect()
    }
}

/// Read as bytes, since serde_json then lets half a surrogate pair through.
struct LossyText(String);

impl<'de> Deserialize<'de> for LossyText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyText(String::new()))
    }
}

impl Visitor<'_> for LossyText {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into()))
    }
}
