//! What a screen must say for itself. Selection, scrolling, filtering and drawing are shared.

use std::sync::{Arc, OnceLock};

use super::background::Waker;
use super::filter::Filter;
use super::listing::Listing;
use super::recent::RecentChange;
use super::request::{Destination, Request};
use crate::analysis::html::Page;
use crate::analysis::log::Following;
use crate::content::{AnyPath, Content, Expr, Id, Path, Profile, RuleId};
use crate::dependencies::Dependencies;
use crate::dependencies::map::Node;
use crate::diagnostic::{Error, Result, SpanError};
use crate::engine::{Engine, Move, Note, View};
use crate::game::{Command, Query};
use crate::language::{Field, Stored, Value, Word};
use crate::session::Session;
use crate::tui::draw::columns::Column;
use crate::tui::draw::layout::Arrangement;
use crate::tui::draw::scene::{Panel, Row};
use crate::tui::draw::style::{Piece, Pieces, Tone};
use crate::tui::keys::map::KeyAction;

pub trait Screen: Send + 'static {
    /// What one row stands for. A row that concerns a profile means the chosen one, so that the selection
    /// stays put when that changes.
    type Item: Copy + PartialEq + Send + Sync;

    const COLUMNS: &'static [Column];
    const ARRANGEMENT: Arrangement = Arrangement::Standard;
    /// Whether it shows one profile at a time.
    const SHOWS_A_PROFILE: bool = false;

    /// What follows the screen's name above its list.
    fn subtitle(&self, cx: &ScreenContext) -> Option<String>;

    /// The rows, before any filter. It is asked again when the session changes, and after `key` and `reveal`.
    fn list(&self, cx: &ScreenContext, is_filtered: bool, listing: &mut Listing<Self::Item>);

    /// Says what would fill the screen.
    fn empty_text(&self, cx: &ScreenContext) -> &'static str;

    fn row(&self, cx: &mut ScreenContext, item: Self::Item) -> Option<Row>;

    /// What the shared keys do to the row.
    fn details(&self, cx: &ScreenContext, item: Self::Item) -> Option<Details>;

    /// Why the row is as it is, for the inspector.
    fn explain(&self, cx: &mut ScreenContext, item: Self::Item) -> Vec<Note>;

    /// The same row under new content, if it is still there.
    fn carry_over(item: Self::Item, _old: &Content, _new: &Content) -> Option<Self::Item> {
        Some(item)
    }

    /// The ids behind a row, which a filter finds it by besides what it shows.
    fn search_words(&self, _cx: &ScreenContext, _item: Self::Item) -> String {
        String::new()
    }

    /// The rows that match, for a screen that can find them without making each one.
    fn matching(&self, _cx: &ScreenContext, _filter: &Filter) -> Option<Vec<Self::Item>> {
        None
    }

    /// Where the row probably is, for a list that is too long to search.
    fn likely_index(_item: Self::Item) -> Option<usize> {
        None
    }

    /// Takes a key that means something of its own here. With `None`, the key has its usual meaning.
    fn key(
        &mut self,
        _cx: &ScreenContext,
        _key: KeyAction,
        _times: usize,
        _selection: &mut Selection<Self::Item>,
    ) -> Option<Vec<Request>> {
        None
    }

    /// Selects what shows the destination, and says whether this screen has it.
    fn reveal(
        &mut self,
        _cx: &ScreenContext,
        _to: &Destination,
        _selection: &mut Selection<Self::Item>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Runs before and after each input, whether or not the screen is in front.
    fn update(
        &mut self,
        _cx: &mut ScreenContext,
        _news: News,
        _selection: &mut Selection<Self::Item>,
    ) -> Option<Request> {
        None
    }

    fn side(
        &self,
        _cx: &mut ScreenContext,
        _item: Option<Self::Item>,
        _width: usize,
        _height: usize,
    ) -> Side {
        Side::Explanation
    }

    /// What stands above the list, for [`Arrangement::WithSummary`]. No piece is split over lines.
    fn summary(&self, _cx: &ScreenContext) -> Pieces {
        Vec::new()
    }

    /// Adds what it has found to a report.
    fn report(&self, _cx: &ScreenContext, _page: &mut Page) {}

    /// Stops background work that the user started.
    fn stop_work(&mut self) {}

    /// The errors that its tab counts.
    fn error_count(&self) -> usize {
        0
    }

    /// A screen with no tab is still reached by its digit.
    fn has_tab(&self, _content: &Content) -> bool {
        true
    }
}

/// All that a screen may look at.
pub struct ScreenContext<'a> {
    pub session: &'a mut Session,
    pub following: Option<&'a mut Following>,
    pub profile: Option<Id<Profile>>,
    pub recent: &'a RecentChange,
    /// Worked out when first asked for, once for each content.
    pub dependencies: &'a OnceLock<Result<Dependencies>>,
    pub waker: Option<Waker>,
    /// Whether this screen is in front.
    pub is_shown: bool,
}

/// How the session has changed since the last update.
#[derive(Clone, Copy)]
pub enum News<'a> {
    None,
    /// Of the state, only these paths have.
    Wrote(&'a [Path]),
    /// It has other content, or is another session.
    Everything,
}

pub struct Selection<Item> {
    pub item: Option<Item>,
    pub filter: String,
}

impl<Item> Selection<Item> {
    /// Selects the item if there is one, and says whether there is.
    pub fn choose(&mut self, item: Option<Item>) -> bool {
        item.map(|item| self.item = Some(item)).is_some()
    }
}

/// What stands beside the list.
pub enum Side {
    Explanation,
    /// The explanation in a form of the screen's own.
    Lines(Vec<Pieces>),
    Panel(Panel),
}

#[derive(Default)]
pub struct Details {
    /// What `why`, `when`, a watch and a breakpoint ask after.
    pub value: Option<RowValue>,
    /// The stored value behind the row.
    pub editable: Option<Path>,
    /// What Enter does, with its word in the hint row.
    pub enter: Option<(&'static str, Request)>,
    /// The move that the row stands for, which may not be the one that Enter makes.
    pub rule: Option<RuleId>,
    /// Its place on the map, if that is not the one of its move or its value.
    pub node: Option<Node>,
    /// What to forecast in place of the value.
    pub chart: Option<Destination>,
    /// A file and line that may not be in the running content.
    pub site: Option<(String, usize)>,
}

pub enum RowValue {
    Path(AnyPath),
    /// An expression that the user typed.
    Text(String),
}

impl RowValue {
    pub fn text(&self, content: &Content) -> String {
        match self {
            Self::Path(path) => content.display_path(*path),
            Self::Text(text) => text.clone(),
        }
    }

    pub fn expr(&self, content: &Content) -> Result<Expr, SpanError> {
        match self {
            Self::Path(path) => Ok(Expr::of_path(content, *path)),
            Self::Text(text) => content.resolver().expression(Word::whole(text)),
        }
    }
}

impl Details {
    /// A row that shows a value, and is edited at `editable`. Enter toggles a flag, and edits anything else.
    pub fn of_value(cx: &ScreenContext, value: impl Into<AnyPath>, editable: Path) -> Self {
        let editable = Some(editable).filter(|path| Field::from(path.field).is_settable());
        let details = Self { value: Some(RowValue::Path(value.into())), editable, ..Self::default() };
        match editable.map(|path| (path, cx.view().stored(path))) {
            Some((path, Value::Bool(flag))) => details.runs(
                cx,
                "toggle",
                Command::Set(&Query::of_path(cx.content(), path.into()), (!flag).into()),
            ),
            Some(_) => details.on_enter("edit", Request::Key(KeyAction::Edit, 1)),
            None => details,
        }
    }

    /// Where the row may be on the map, the likeliest first.
    pub fn nodes(&self, content: &Content) -> impl Iterator<Item = Node> {
        let path = if let Some(RowValue::Path(path)) = self.value { Some(path) } else { None };
        let entity = self.rule.and_then(|it| it.owner(content)).or(path.and_then(|it| it.entity()));
        [self.node, entity.map(Node::Entity), path.and_then(|it| it.stored()).map(Node::Value)]
            .into_iter()
            .flatten()
    }

    pub fn on_enter(self, hint: &'static str, request: Request) -> Self {
        Self { enter: Some((hint, request)), ..self }
    }

    pub fn runs(self, cx: &ScreenContext, hint: &'static str, command: Command) -> Self {
        self.on_enter(hint, command.compiled(cx.content()).map_or_else(Request::Complain, Request::Run))
    }

    pub fn runs_rule(self, cx: &ScreenContext, hint: &'static str, rule: RuleId) -> Self {
        self.on_enter(hint, Request::Run(Move::Rule(rule).command(cx.content())))
    }

    pub fn charts(self, chart: Destination) -> Self {
        Self { chart: Some(chart), ..self }
    }
}

impl<'a> ScreenContext<'a> {
    pub fn content(&self) -> &Arc<Content> {
        self.session.content()
    }

    pub fn view(&self) -> View<'_> {
        self.session.view()
    }

    /// It fails if a new world cannot be started.
    pub fn dependencies(&self) -> Result<&'a Dependencies, &'a Error> {
        let content = self.content();
        self.dependencies
            .get_or_init(|| Engine::new(content.clone(), content.seed).map(Dependencies::new))
            .as_ref()
    }

    /// A row that stands out if the latest change touched any of `shows`.
    pub fn row(&self, cells: impl IntoIterator<Item = Piece>, shows: &[AnyPath]) -> Option<Row> {
        let changed = shows.iter().any(|&path| self.just_changed(path));
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells
            .iter_mut()
            .filter(|cell| changed && cell.tone == Tone::Plain)
            .for_each(|cell| cell.tone = Tone::Changed);
        Some(Row { cells, changed, ..Row::default() })
    }

    /// Whether a built-in value is worth a row: the content uses it, or play has changed it. Time passes in any world.
    pub fn shows(&self, path: Path) -> bool {
        let content = self.content();
        path.field != Stored::Time && self.view().get(path) != content.start.get(path)
            || self.view().read(path).is_err()
            || content.uses(path)
    }

    pub fn just_changed(&self, path: impl Into<AnyPath>) -> bool {
        self.recent.changed(self.content(), path.into())
    }
}
