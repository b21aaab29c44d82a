//! Resolves a written path to a field and its keys, and says what was probably meant if it cannot.

use std::ops::Range;

use strum::VariantArray;

use crate::content::{Board, Context, Id, Objective, Operand, Path, PathRef, Resolver, Slot};
use crate::diagnostic::SpanError;
use crate::language::expression::Segment;
use crate::language::{Field, Holder, Kind, RESERVED, Type, Value, Word};
use crate::text::{count, quote, suggest, suggest_or_list};

impl Resolver<'_> {
    pub fn path(self, segments: &[Segment], span: Range<usize>) -> Result<Operand, SpanError> {
        match segments {
            [Segment { name, key: None }] if self.context.input() == Some(name.text) => {
                return Ok(Operand::Input);
            }
            [Segment { name: Word { text: "rank", .. }, key: None }]
                if let Context::RankAt(rank) = self.context =>
            {
                return Ok(Operand::Path(rank));
            }
            [Segment { name: Word { text: "need", .. }, key: None }] => {
                return Err(SpanError::new(span, "`need` is known only in a post's `money` and `rep`"));
            }
            [Segment { name: Word { text: "table", .. }, key: Some(id) }] => {
                return Err(SpanError::new(span, "a table is no value")
                    .hint(format!("read a row with `at(table[{}], 1)`", id.text)));
            }
            _ => {}
        }
        let (field, [owner, item]) = self.field(segments, span.clone())?;
        if field.is_session() && self.context != Context::Session {
            let message = format!("only session commands such as `print` may read `{}`", field.pattern());
            return Err(SpanError::new(span, message));
        }
        if let (Holder::Post, Some(board), Some(slot)) = (field.holder(), owner, item) {
            return Ok(Operand::Path(self.slot(self.id(board)?, slot)?.at(field).into()));
        }
        if let (Holder::Objective, Some(job), Some(name)) = (field.holder(), owner, item) {
            return Ok(Operand::Path(self.objective(job, name)?.at(field).into()));
        }
        let key =
            |kind: Option<Kind>, word: Option<Word>| kind.zip(word).map_or(Ok(0), |(k, w)| self.key(k, w));
        let (owner_kind, item_kind) = field.holder().keys();
        if let Some(me @ Word { text: "me", .. }) = owner.filter(|_| owner_kind == Some(Kind::Profile)) {
            self.check_me(me)?;
            return Ok(Operand::Path(PathRef::Mine(Path { field, owner: 0, item: key(item_kind, item)? })));
        }
        Ok(Operand::Path(Path { field, owner: key(owner_kind, owner)?, item: key(item_kind, item)? }.into()))
    }

    pub fn check_me(self, me: Word) -> Result<(), SpanError> {
        match self.context.has_me() {
            true => Ok(()),
            false => Err(me
                .error("`me` is known only in content that concerns one profile, such as an offer")
                .hint("name the profile".to_owned())),
        }
    }

    pub fn objective(self, job: Word, name: Word) -> Result<Id<Objective>, SpanError> {
        let id = self.id(job)?;
        self.catalog.objective(id, name.unquoted()).ok_or_else(|| {
            let names: Vec<_> = self.catalog.objectives(id).map(|it| self.catalog.name(it)).collect();
            let hint = (!names.is_empty()).then(|| suggest_or_list(name.text, &names));
            name.error(format!("job {} has no objective {}", quote(job.text), quote(name.text))).hint(hint)
        })
    }

    pub fn slot(self, board: Id<Board>, position: Word) -> Result<Id<Slot>, SpanError> {
        self.slot_at(board, Value::parse_number(position.text), position)
    }

    /// `position` is how `number` was written, if it was.
    pub fn slot_at(
        self,
        board: Id<Board>,
        number: Option<Value>,
        position: Word,
    ) -> Result<Id<Slot>, SpanError> {
        number.and_then(|n| self.catalog.slot(board, n.as_int()?)).ok_or_else(|| {
            let slots = count(self.catalog.slots(board).len(), "slot");
            position
                .error(format!(
                    "board {} has no slot {}",
                    quote(self.catalog.name(board)),
                    quote(&number.map_or_else(|| position.text.into(), |n| n.to_string()))
                ))
                .hint(format!("it has {slots}, numbered from 0"))
        })
    }

    /// The field that a path's shape names, and its keys as written.
    pub fn field<'t>(
        self,
        segments: &[Segment<'t>],
        span: Range<usize>,
    ) -> Result<(Field, [Option<Word<'t>>; 2]), SpanError> {
        let (holder, name, keys) = shape(segments).ok_or_else(|| self.misshapen(segments, span))?;
        let field = Field::find(holder, name.text).filter(|field| field.has_path());
        let field = field.or_else(|| {
            // These share the shape `P.NAME[ID]`.
            let mut alike = [Holder::Claim, Holder::ProfileVar, Holder::ProfileValue, Holder::PerkGroup]
                .into_iter()
                .filter(|_| holder == Holder::Trait);
            alike.find_map(|it| Field::find(it, name.text)).filter(|it| it.has_path())
        });
        let field = field.ok_or_else(|| match holder {
            Holder::World => self.unknown_word(name),
            _ => {
                let names: Vec<_> = holder.fields().filter(|it| it.has_path()).map(Field::name).collect();
                let hint =
                    similar_pattern(name.text, holder).unwrap_or_else(|| suggest_or_list(name.text, &names));
                name.error(format!("unknown field {}", quote(name.text))).hint(hint)
            }
        })?;
        Ok((field, keys))
    }

    fn misshapen(self, segments: &[Segment], span: Range<usize>) -> SpanError {
        let bracketed = Holder::VARIANTS.iter().filter_map(|holder| Some((holder, holder.word()?)));
        let named = segments.iter().rev().find_map(|segment| {
            let word = crate::text::nearest(segment.name.text, bracketed.clone().map(|(_, word)| word))?;
            bracketed.clone().find(|(_, known)| *known == word)?.0.fields().find(|it| it.has_path())
        });
        SpanError::new(span, "this is not the path of a value")
            .hint(named.map(|field| format!("such a path looks like `{}`", field.pattern())))
    }

    /// A path of this field that the world has.
    fn example(self, field: Field) -> Option<String> {
        let (owner, item) = field.holder().keys();
        let exists = [owner, item].into_iter().flatten().all(|kind| self.catalog.count(kind) > 0);
        exists.then(|| self.catalog.display_path(Path { field, owner: 0, item: 0 }))
    }

    fn unknown_word(self, name: Word) -> SpanError {
        let text = name.text;
        let is_state =
            Field::ALL.iter().any(|field| matches!(field.ty(), Type::Word(words) if words.contains(&text)));
        let hint = if is_state {
            Some(format!("text goes in quotes: `'{text}'`"))
        } else if self.catalog.find(Kind::Var, text).is_some() {
            Some(format!("write `var[{text}]`"))
        } else if self.catalog.find(Kind::Value, text).is_some() {
            Some(format!("write `value[{text}]`"))
        } else if self.catalog.find(Kind::Profile, text).is_some() {
            Some(format!("name one of its fields, as in `{text}.level`"))
        } else if RESERVED.contains(&text) {
            None
        } else {
            let named = Field::ALL.iter().filter(|field| field.name() == text && field.has_path());
            let pattern = named
                .filter_map(|&field| self.example(field))
                .next()
                .map(|path| format!("did you mean {}?", quote(&path)));
            pattern.or_else(|| suggest(text, RESERVED.iter().copied()))
        };
        name.error(format!("{} is not a value", quote(text))).hint(hint)
    }
}

/// The holder, field name and keys that the segments name, going by their shape alone.
fn shape<'t>(segments: &[Segment<'t>]) -> Option<(Holder, Word<'t>, [Option<Word<'t>>; 2])> {
    let by_word = |segment: &Segment, in_profile: bool| {
        let fits = |it: &&Holder| it.word() == Some(segment.name.text) && it.keys().1.is_some() == in_profile;
        Holder::VARIANTS.iter().find(fits).copied().filter(|&holder| holder != Holder::Invariant)
    };
    let (last, before) = segments.split_last()?;
    let (holder, keys) = match (before, last.key) {
        ([], None) => (Holder::World, [None, None]),
        ([], key) if last.name.text == "var" => (Holder::Var, [key, None]),
        ([], key) if last.name.text == "value" => (Holder::Value, [key, None]),
        ([Segment { name, key: None }], None) => match name.text {
            "last" => (Holder::Last, [None, None]),
            "self" | "party" => (Holder::Scope, [Some(*name), None]),
            _ => (Holder::Profile, [Some(*name), None]),
        },
        ([Segment { name, key: None }], key) if by_word(last, true).is_none() => {
            (Holder::Trait, [Some(*name), key])
        }
        ([first], None) => (by_word(first, false)?, [first.key, None]),
        ([Segment { name, key: None }, item @ Segment { key: Some(_), .. }], None) => {
            (by_word(item, true)?, [Some(*name), item.key])
        }
        ([board @ Segment { key: Some(_), .. }, post @ Segment { key: Some(_), .. }], None)
            if (board.name.text, post.name.text) == ("board", "post") =>
        {
            (Holder::Post, [board.key, post.key])
        }
        ([job @ Segment { key: Some(_), .. }, objective @ Segment { key: Some(_), .. }], None)
            if (job.name.text, objective.name.text) == ("job", "objective") =>
        {
            (Holder::Objective, [job.key, objective.key])
        }
        _ => return None,
    };
    Some((holder, last.name, keys))
}

/// For a misspelt `P.trait[ID]`, or another path of that shape.
fn similar_pattern(name: &str, holder: Holder) -> Option<String> {
    (holder == Holder::Trait).then(|| suggest_or_list(name, &["trait", "claimed", "var", "value", "spent"]))
}
