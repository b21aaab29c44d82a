//! Compiles a written command to an [`Op`].

use crate::content::{Amount, BoonTarget, DeedRef, Op, Publish, Who};
use crate::content::{Context, Deed, Id, Resolver};
use crate::diagnostic::SpanError;
use crate::language::{BoonClass, Call, Kind, Reason, Scope, Symbol, Value, Verb, Word, normal_form};
use crate::limits;
use crate::text::{is_active, quote, suggest_or_list};
use strum::VariantNames;

impl Resolver<'_> {
    /// A game command as a step.
    pub fn command(self, text: Word) -> Result<Op, SpanError> {
        self.op(&Call::parse(text)?)
    }

    pub fn op(self, call: &Call) -> Result<Op, SpanError> {
        let context = if self.context == Context::Session { Context::Game } else { self.context };
        Self { context, ..self }.op_within(call, 0)
    }

    /// A game command or an `expect`.
    pub fn hook_line(self, text: Word) -> Result<Op, SpanError> {
        let call = Call::parse(text)?;
        if call.verb == Verb::Expect {
            Ok(Op::Expect(self.condition(call.arg(0))?.into()))
        } else {
            self.op(&call)
        }
    }

    fn op_within(self, call: &Call, repeats: usize) -> Result<Op, SpanError> {
        let arg = |index| call.arg(index);
        let who = || self.who(arg(0));
        let amount = |index| self.amount(arg(index));
        let maybe = |index| call.optional(index).map(|word| self.amount(word)).transpose();
        let or_one = |index| maybe(index).map(|amount| amount.unwrap_or(1.into()));
        let lineage = || self.key(Kind::Skill, arg(1)).map(|_| self.catalog.lineage(arg(1).unquoted()));
        self.check_section(call)?;
        Ok(match call.verb {
            Verb::Award => Op::Award(who()?, self.id(arg(1))?, Publish::parse(call.optional(2))?),
            Verb::Buy => Op::Buy(self.id(arg(0))?, Publish::parse(call.optional(1))?),
            Verb::Unlock => Op::Unlock(self.id(arg(0))?),
            Verb::Attempt => Op::Attempt(who()?, self.id(arg(1))?),
            Verb::Reopen => Op::Reopen(self.id(arg(0))?),
            Verb::Use => Op::Use(who()?, lineage()?, maybe(2)?),
            Verb::Improve => Op::Improve(who()?, lineage()?, maybe(2)?),
            Verb::AddSkill => Op::AddSkill(who()?, lineage()?, or_one(2)?),
            Verb::RemoveSkill => Op::RemoveSkill(who()?, self.id(arg(1))?),
            Verb::WipeSkills => Op::WipeSkills(who()?),
            Verb::Xp => Op::Xp(who()?, amount(1)?),
            Verb::Advance => Op::Advance(who()?),
            Verb::Kill => Op::Kill { killer: who()?, victim: self.who(arg(1))? },
            Verb::SetLevel => Op::SetLevel(who()?, amount(1)?),
            Verb::Boon => Op::Boon {
                who: who()?,
                target: self.boon_target(choice(arg(1), "boon class")?, arg(2))?,
                amount: amount(3)?,
                seconds: amount(4)?,
                name: free_name(call.optional(5).unwrap_or(arg(2)))?,
            },
            Verb::Dispel => Op::Dispel(who()?, free_name(arg(1))?),
            Verb::Take => Op::Take(self.id(arg(0))?),
            Verb::Ready => Op::Ready(self.id(arg(0))?),
            Verb::HandIn => Op::HandIn(self.id(arg(0))?),
            Verb::Complete => Op::Complete(self.id(arg(0))?),
            Verb::SetHave => Op::SetHave(self.id(arg(0))?, amount(1)?),
            Verb::AddHave => Op::AddHave(self.id(arg(0))?, amount(1)?),
            Verb::Mark => Op::Mark(self.id(arg(0))?, amount(1)?),
            Verb::Count => Op::Count(None, self.deed(arg(0))?, or_one(1)?),
            Verb::CountIn => Op::Count(Some(Scope::parse(arg(0))?), self.deed(arg(1))?, or_one(2)?),
            Verb::HandInPost => Op::HandInPost(self.id(arg(0))?, self.slot_amount(call)?),
            Verb::Post => {
                let amounts = [self.slot_amount(call)?, amount(3)?, amount(4)?, amount(5)?];
                Op::Post(self.id(arg(0))?, self.deed(arg(2))?, amounts.into())
            }
            Verb::RollBoards => Op::RollBoards,
            Verb::Morning => Op::Morning,
            Verb::Wait => Op::Wait(amount(0)?),
            Verb::Do => Op::Do(self.id(arg(0))?),
            Verb::Fail => Op::Fail(Reason::Authored(free_name(arg(0))?)),
            Verb::Set => {
                let target = self.settable(arg(0))?;
                Op::Set(target, self.value_for(target, arg(1))?.into())
            }
            Verb::Add => {
                self.number(arg(0))?;
                Op::Add(self.settable(arg(0))?, self.number(arg(1))?.into())
            }
            Verb::Observe => {
                let (target, _) = self.operand(arg(0))?;
                Op::Observe(target, self.value_for(target, arg(1))?.into())
            }
            Verb::Repeat if repeats == limits::NESTING => {
                return Err(call.text.error(format!("nesting is limited to {} levels", limits::NESTING)));
            }
            Verb::Repeat => {
                Op::Repeat(amount(0)?, self.op_within(&Call::parse(arg(1))?, repeats + 1)?.into())
            }
            Verb::Reseed => {
                Op::Reseed(arg(0).text.parse().map_err(|_| arg(0).error("a seed is a whole number from 0"))?)
            }
            verb => {
                let message =
                    format!("`{}` is a session command, and only a game command can stand here", verb.name());
                return Err(call.text.first().0.error(message));
            }
        })
    }

    fn check_section(self, call: &Call) -> Result<(), SpanError> {
        let section = match call.verb {
            Verb::Use | Verb::Improve | Verb::AddSkill if !self.catalog.has_skills => "skills",
            Verb::Xp | Verb::Advance | Verb::Kill if !self.catalog.has_levels => "levels",
            _ => return Ok(()),
        };
        Err(call
            .text
            .error(format!("`{}` needs the `{section}` section, which the content lacks", call.verb.name())))
    }

    fn who(self, name: Word) -> Result<Who, SpanError> {
        if name.text == "me" { self.check_me(name).map(|()| Who::Me) } else { self.id(name).map(Who::Named) }
    }

    pub fn amount(self, word: Word) -> Result<Amount, SpanError> {
        if word.text.starts_with('(') {
            return Ok(Amount::Computed(self.number(word)?.into()));
        }
        Value::parse_number(word.text).map(Amount::Fixed).ok_or_else(|| {
            let hint = match word.text {
                text if text != word.unquoted() => "write it without quotes",
                text if text.contains(',') => "a fraction has a point, and thousands have no separator",
                text if text.trim_start_matches('-').bytes().all(|b| b.is_ascii_digit()) => "it is too large",
                _ => "an expression goes in parentheses",
            };
            word.error(format!("expected a number, found {}", quote(word.text))).hint(hint.to_owned())
        })
    }

    fn slot_amount(self, call: &Call) -> Result<Amount, SpanError> {
        let amount = self.amount(call.arg(1))?;
        if matches!(amount, Amount::Fixed(_)) {
            self.slot(self.id(call.arg(0))?, call.arg(1))?;
        }
        Ok(amount)
    }

    fn deed(self, word: Word) -> Result<DeedRef, SpanError> {
        let (kind, param) = word.split_at(word.text.find(':').unwrap_or(word.text.len()));
        let kind = self.id(kind)?;
        let param = (!param.text.is_empty()).then(|| self.param(kind, param.split_at(1).1)).transpose()?;
        Ok(DeedRef { kind, param })
    }

    pub fn param(self, deed: Id<Deed>, name: Word) -> Result<Symbol, SpanError> {
        let params = &self.catalog.deed_params[deed.index()];
        let wanted = normal_form(name.text);
        params.iter().copied().find(|param| param.as_str() == wanted).ok_or_else(|| {
            let names: Vec<_> = params.iter().map(|param| param.as_str()).collect();
            let hint = if names.is_empty() {
                "list it in the deed's `params`".into()
            } else {
                suggest_or_list(name.text, &names)
            };
            name.error(format!("deed {} has no param {}", quote(self.catalog.name(deed)), quote(name.text)))
                .hint(hint)
        })
    }

    pub fn boon_target(self, class: BoonClass, name: Word) -> Result<BoonTarget, SpanError> {
        Ok(match class {
            BoonClass::Skill => BoonTarget::Skill(self.id(name)?),
            BoonClass::Attribute => BoonTarget::Attribute(self.id(name)?),
            BoonClass::Vital => BoonTarget::Vital(choice(
                Word { text: name.text.trim_start_matches("max_"), ..name },
                "vital",
            )?),
        })
    }
}

impl Publish {
    pub fn parse(word: Option<Word>) -> Result<Self, SpanError> {
        match word {
            None => Ok(Self::No),
            Some(word) if word.text.eq_ignore_ascii_case("publish") => Ok(Self::Yes),
            Some(word) => Err(word.error(format!("only `publish` can stand here, not {}", quote(word.text)))),
        }
    }
}

impl Scope {
    pub(crate) fn parse(word: Word) -> Result<Self, SpanError> {
        choice(word, "scope")
    }
}

fn choice<T: std::str::FromStr + VariantNames>(word: Word, what: &str) -> Result<T, SpanError> {
    word.text.parse().map_err(|_| {
        word.error(format!("unknown {what} {}", quote(word.text)))
            .hint(suggest_or_list(word.text, T::VARIANTS))
    })
}

fn free_name(word: Word) -> Result<Symbol, SpanError> {
    if word.text.contains(is_active) || word.text.len() > limits::ID_BYTES {
        return Err(
            word.error(format!("a name has at most {} bytes, and no control characters", limits::ID_BYTES))
        );
    }
    Ok(Symbol::new(&normal_form(word.unquoted())))
}
