//! YAML, with aliases and merge keys. A file of several documents is a list of them.

use jaq_json::{Map, Num, Val};
use rustc_hash::FxHashMap;
use saphyr::Scalar;
use saphyr_parser::{Event, Marker, Parser, StrInput};

use super::document::{Document, DocumentBuilder, Span, too_deep};
use super::value::{ValExt, number};
use crate::diagnostic::{Source, SpanError};
use crate::limits;
use crate::text::quote;

pub fn parse(source: &Source) -> Result<Document, SpanError> {
    let mut reader = Reader {
        source,
        parser: Parser::new_from_str(&source.text),
        builder: DocumentBuilder::default(),
        anchors: FxHashMap::default(),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd | Event::Nothing, _) => {}
            (event, at) => documents.push(reader.value(event, at, 0)?),
        }
    }
    documents.retain(|document| *document != Val::Null);
    let root = if let [only] = &documents[..] { only.clone() } else { documents.into_iter().collect() };
    Ok(reader.builder.finish(root))
}

struct Reader<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    builder: DocumentBuilder,
    /// Each anchor's value, with how many values it holds.
    anchors: FxHashMap<usize, (Val, usize)>,
}

impl<'a> Reader<'a> {
    /// The start of the marker's line: the parser counts characters, not bytes.
    fn line_start(&self, marker: &Marker) -> usize {
        self.source.start_of_line(marker.line())
    }

    fn next(&mut self) -> Result<(Event<'a>, usize), SpanError> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.line_start(&span.start))),
            Some(Err(fault)) => {
                Err(SpanError::new(self.line_start(fault.marker())..self.source.text.len(), fault.info()))
            }
            None => Ok((Event::StreamEnd, self.source.text.len())),
        }
    }

    fn value(&mut self, event: Event<'a>, at: usize, depth: usize) -> Result<Val, SpanError> {
        let (counted, span) = (self.builder.counted(), Span::new(0, at..self.source.text.len()));
        self.builder.count(1, at)?;
        let (value, anchor) = match event {
            _ if depth > limits::DATA_DEPTH => return Err(too_deep(at)),
            Event::Alias(anchor) => {
                let known = self.anchors.get(&anchor).cloned();
                let (value, size) = known
                    .ok_or_else(|| SpanError::new(at..at, "an alias cannot stand within its own anchor"))?;
                self.builder.count(size, at)?;
                return if is_within(&value, limits::DATA_DEPTH - depth) {
                    Ok(value)
                } else {
                    Err(too_deep(at))
                };
            }
            Event::Scalar(text, style, anchor, tag) => (
                scalar(&text, Scalar::parse_from_cow_and_metadata(text.clone(), style, tag.as_ref())),
                anchor,
            ),
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                while let Some(item) = self.member(depth)? {
                    items.push(item);
                }
                (self.builder.list(items, span), anchor)
            }
            Event::MappingStart(anchor, _) => {
                let fields = self.fields(at, depth)?;
                (self.builder.object(fields, span), anchor)
            }
            _ => return Err(SpanError::new(at..at, "it is cut off")),
        };
        self.anchors
            .extend((anchor != 0).then(|| (anchor, (value.clone(), self.builder.counted() - counted))));
        Ok(value)
    }

    /// The next key or value of a list or a mapping, if it has another.
    fn member(&mut self, depth: usize) -> Result<Option<Val>, SpanError> {
        match self.next()? {
            (Event::SequenceEnd | Event::MappingEnd, _) => Ok(None),
            (event, at) => self.value(event, at, depth + 1).map(Some),
        }
    }

    fn fields(&mut self, at: usize, depth: usize) -> Result<Map, SpanError> {
        let (mut fields, mut merged) = (Map::default(), Vec::new());
        while let Some(key) = self.member(depth)? {
            let key = key.scalar_text().map_or_else(|| key.excerpt(), String::from);
            match self.member(depth)?.unwrap_or_default() {
                Val::Arr(others) if key == "<<" => merged.extend(others.iter().cloned()),
                other if key == "<<" => merged.push(other),
                value if fields.insert(key.clone().into(), value.clone()).is_none() => {}
                _ => {
                    return Err(SpanError::new(
                        at..self.source.text.len(),
                        format!("the key {} stands twice", quote(&key)),
                    ));
                }
            }
        }
        merged
            .iter()
            .flat_map(Val::children)
            .for_each(|(key, value)| _ = fields.entry(key).or_insert_with(|| value.clone()));
        Ok(fields)
    }
}

fn is_within(value: &Val, depth: usize) -> bool {
    value.children().all(|(_, child)| depth > 0 && is_within(child, depth - 1))
}

fn scalar(text: &str, meaning: Option<Scalar>) -> Val {
    match meaning {
        Some(Scalar::Null) => Val::Null,
        Some(Scalar::Boolean(flag)) => flag.into(),
        // The id `007` keeps its zeros.
        Some(Scalar::Integer(1..)) if text.starts_with('0') && text.parse::<u64>().is_ok() => {
            Val::Num(Num::Dec(text.to_owned().into()))
        }
        Some(Scalar::Integer(whole)) => Val::Num(Num::from_integral(whole)),
        Some(Scalar::FloatingPoint(_)) if text.parse::<f64>().is_ok() => number(text),
        Some(Scalar::FloatingPoint(x)) => x.0.into(),
        Some(Scalar::String(_)) | None => text.to_owned().into(),
    }
}
