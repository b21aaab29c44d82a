//! World: the actions, the clock, the scopes and the variables, and what is being watched.

use std::sync::{Arc, OnceLock};

use super::cells::{carried, carried_path, duration, explain_field, shown, status};
use super::folds::{Fold, Folds};
use super::variables::VariableRow;
use super::{amounts, moves};
use crate::content::{Action, Content, Group, Id, Me, Path, RuleId};
use crate::diagnostic::Result;
use crate::engine::Note;
use crate::language::{Derived, Field, Holder, Kind, Scope, Stored, Word};
use crate::tui::draw::columns::{Column, left, right, title};
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::Tone;
use crate::tui::keys::map::KeyAction;
use crate::tui::listing::Listing;
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Details, News, RowValue, Screen, ScreenContext, Selection};

#[derive(Default)]
pub struct WorldScreen {
    folds: Folds,
    /// The actions, the variables and the values, which no step changes.
    unfiltered: OnceLock<[Arc<[Item]>; 3]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Fold(Fold),
    Variable(VariableRow),
    /// With the profile that does it, if it is per profile.
    Action(Id<Action>, Me),
    Value(Path),
    Watch(usize),
    Break(usize),
}

impl Item {
    /// The expression of a watch or a breakpoint.
    fn text<'a>(self, cx: &'a ScreenContext) -> Option<&'a String> {
        match self {
            Self::Watch(index) => cx.session.watches.get(index),
            Self::Break(index) => cx.session.breaks.get(index),
            Self::Fold(_) | Self::Action(..) | Self::Variable(_) | Self::Value(_) => None,
        }
    }
}

impl WorldScreen {
    fn entries(&self, content: &Content, is_filtered: bool) -> [Arc<[Item]>; 3] {
        let variables = |field: Field| {
            self.folds.rows(
                content,
                VariableRow::all(content, field, Item::Variable),
                Item::Fold,
                is_filtered,
            )
        };
        let moves = content.ids::<Action>().filter(|id| !content.action_kinds[id.index()].is_helper);
        let moves =
            moves.flat_map(|id| content[id].subjects.each().map(move |me| (id.into(), Item::Action(id, me))));
        [
            self.folds.rows(content, moves, Item::Fold, is_filtered),
            variables(Stored::Var.into()),
            variables(Derived::Value.into()),
        ]
        .map(Arc::from)
    }
}

impl Screen for WorldScreen {
    type Item = Item;

    const COLUMNS: &[Column] = &[title(14, 36), right(6).up_to(12), left(16, 26), left(8, 999).only_from(62)];

    fn subtitle(&self, _: &ScreenContext) -> Option<String> {
        None
    }

    fn list(&self, cx: &ScreenContext, is_filtered: bool, listing: &mut Listing<Item>) {
        let content = cx.session.content();
        let scopes = [Scope::Own, Scope::Party]
            .into_iter()
            .flat_map(|scope| Holder::Scope.stored_fields().map(move |field| scope.at(field)));
        let filtered = is_filtered.then(|| self.entries(content, true));
        let [actions, variables, values] =
            filtered.as_ref().unwrap_or_else(|| self.unfiltered.get_or_init(|| self.entries(content, false)));
        let clock = [Stored::Day, Stored::Time, Stored::Stage].map(Path::from);
        listing
            .section(&["Actions"], |it| it.shared(actions))
            .section(&["Variables"], |it| it.shared(variables))
            .section(&["Values"], |it| it.shared(values))
            .section(&["Clock"], |it| {
                it.listed(clock.into_iter().filter(|&path| cx.shows(path)).map(Item::Value))
            })
            .section(&["Own and party"], |it| {
                it.listed(scopes.filter(|&path| cx.shows(path)).map(Item::Value))
            })
            .section(&["Groups", "done"], |it| {
                it.numbered(0..content.count(Kind::Group), |n| {
                    Item::Value(Id::<Group>::new(n).at(Stored::GroupDone))
                })
            })
            .section(&["Watches"], |it| {
                it.numbered(0..cx.session.watches.len() as u32, |n| Item::Watch(n as usize))
            })
            .section(&["Breakpoints"], |it| {
                it.numbered(0..cx.session.breaks.len() as u32, |n| Item::Break(n as usize))
            });
    }

    fn empty_text(&self, _: &ScreenContext) -> &'static str {
        "There is nothing here."
    }

    fn row(&self, cx: &mut ScreenContext, item: Item) -> Option<Row> {
        let (view, content) = (cx.view(), cx.content());
        match item {
            Item::Fold(fold) => self.folds.row(cx, fold),
            Item::Variable(row) => row.row(cx),
            Item::Action(id, me) => {
                let indent = if Fold::of(content, id.into()).is_some() { "  " } else { "" };
                cx.row(
                    [
                        Tone::Plain.on(format!("{indent}{}", content.title(id))),
                        Tone::Faint.on(me.map_or("", |profile| content.title(profile))),
                        status(view.assess(RuleId::Do(id, me)), "ready", ""),
                        Tone::Faint.on(amounts::exchange(view, RuleId::Do(id, me)).join(" ")),
                    ],
                    &[],
                )
            }
            Item::Value(path) => {
                let (name, detail) = match path.id::<Group>() {
                    Some(group) => (content.name(group).into(), String::new()),
                    _ if path.field == Stored::Kept => (
                        format!(
                            "{} is saved",
                            if path == Scope::Own.at(Stored::Kept) { "own work" } else { "party work" }
                        ),
                        content.display_path(path),
                    ),
                    _ if path.field == Stored::Time => ("time".into(), duration(view.get(path))),
                    _ => (content.display_path(path), String::new()),
                };
                cx.row([Tone::Plain.on(name), shown(view.read(path)), Tone::Faint.on(detail)], &[path.into()])
            }
            Item::Watch(_) | Item::Break(_) => {
                let text = item.text(cx)?;
                match content.resolver().without_suggestions().expression(Word::whole(text)) {
                    Ok(expr) => {
                        cx.row([Tone::Plain.on(text), shown(view.evaluate(&expr))], &expr.paths(None))
                    }
                    Err(_) => cx.row([Tone::Plain.on(text), Tone::Bad.on("✗ error")], &[]),
                }
            }
        }
    }

    fn details(&self, cx: &ScreenContext, item: Item) -> Option<Details> {
        let removable = |remove: fn(String) -> Request| {
            let text = item.text(cx)?.clone();
            Some(
                Details { value: Some(RowValue::Text(text.clone())), ..Details::default() }
                    .on_enter("remove", remove(text)),
            )
        };
        match item {
            Item::Action(id, me) => Some(moves::details(cx, RuleId::Do(id, me))),
            Item::Value(path) => Some(Details::of_value(cx, path, path)),
            Item::Variable(row) => Some(row.details(cx)),
            Item::Fold(_) => None,
            Item::Watch(_) => removable(Request::Unwatch),
            Item::Break(_) => removable(Request::Unbreak),
        }
    }

    fn explain(&self, cx: &mut ScreenContext, item: Item) -> Vec<Note> {
        let content = cx.content();
        match item {
            Item::Action(id, me) => moves::explain(cx, RuleId::Do(id, me)),
            Item::Variable(row) => row.explain(cx),
            Item::Fold(_) => Fold::explain(),
            Item::Value(path) => explain_field(cx, path.into()),
            Item::Watch(_) | Item::Break(_) => {
                match item.text(cx).map(|text| content.resolver().expression(Word::whole(text))) {
                    Some(Ok(expr)) => cx.view().why(&expr),
                    Some(Err(error)) => vec![Note::check(false, error.message)],
                    None => Vec::new(),
                }
            }
        }
    }

    fn key(
        &mut self,
        cx: &ScreenContext,
        key: KeyAction,
        _: usize,
        selection: &mut Selection<Item>,
    ) -> Option<Vec<Request>> {
        let fold = match selection.item? {
            Item::Fold(fold) => fold,
            Item::Variable(row) => Fold::of(cx.content(), row.entity())?,
            Item::Action(id, _) => Fold::of(cx.content(), id.into())?,
            _ => return None,
        };
        self.folds.key(key, fold, selection, Item::Fold).inspect(|_| self.unfiltered = OnceLock::new())
    }

    fn update(&mut self, _: &mut ScreenContext, news: News, _: &mut Selection<Item>) -> Option<Request> {
        if matches!(news, News::Everything) {
            self.unfiltered.take();
        }
        None
    }

    fn carry_over(item: Item, old: &Content, new: &Content) -> Option<Item> {
        match item {
            Item::Variable(row) => row.carry_over(old, new).map(Item::Variable),
            Item::Action(id, me) => Some(Item::Action(
                carried(id, old, new)?,
                me.map_or(Some(None), |it| carried(it, old, new).map(Some))?,
            )),
            Item::Value(path) => carried_path(path, old, new).map(Item::Value),
            Item::Fold(_) | Item::Watch(_) | Item::Break(_) => Some(item),
        }
    }

    fn search_words(&self, cx: &ScreenContext, item: Item) -> String {
        match item {
            Item::Action(id, _) => cx.content().name(id).into(),
            Item::Variable(row) => row.search_words(cx),
            Item::Value(path) => cx.content().display_path(path),
            Item::Fold(_) | Item::Watch(_) | Item::Break(_) => String::new(),
        }
    }

    /// It comes after the screens of profiles and jobs, and takes the values that they do not.
    fn reveal(
        &mut self,
        cx: &ScreenContext,
        to: &Destination,
        selection: &mut Selection<Item>,
    ) -> Result<bool> {
        let &Destination::Value(path) = to else { return Ok(false) };
        self.unfiltered.take();
        let row = VariableRow::of(cx.content(), path)
            .inspect(|row| self.folds.open_for(cx.content(), row.entity()));
        Ok(selection.choose(Some(row.map_or(Item::Value(path), Item::Variable))))
    }
}
