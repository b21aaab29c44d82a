//! Long text over the screen: an explanation, a diff or the help.

use indexmap::IndexMap;

use crate::content::{CompiledCommand, Content, Entity, Path};
use crate::engine::{Change, Mark, Mention, Note};
use crate::explore::script_lines;
use crate::language::{Kind, Verb};
use crate::session::Session;
use crate::text::count;
use crate::tui::draw::notes::NoteWriter;
use crate::tui::draw::scene::Panel;
use crate::tui::draw::style::{Pieces, Tone, wrap};
use crate::tui::keys::map as keymap;
use crate::tui::request::Request;

pub struct Text {
    title: String,
    body: Body,
    offset: usize,
    /// The position of a name among all that the notes mention.
    chosen: Option<usize>,
    /// The chosen name has yet to be scrolled into sight.
    follows_choice: bool,
    /// The explanations that led here, oldest first.
    earlier: Vec<Self>,
    /// What Enter plays.
    route: Vec<CompiledCommand>,
}

enum Body {
    Notes(Vec<Note>),
    Help,
}

impl Text {
    fn new(title: &str, body: Body) -> Self {
        Self {
            title: title.into(),
            body,
            offset: 0,
            chosen: None,
            follows_choice: false,
            earlier: Vec::new(),
            route: Vec::new(),
        }
    }

    pub fn notes(title: &str, notes: Vec<Note>) -> Self {
        Self::new(title, Body::Notes(notes))
    }

    /// Grouped by what each belongs to.
    pub fn changes(title: &str, changes: &[Change], content: &Content) -> Self {
        const SHOWN: usize = 2_000;
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for change in changes.iter().take(SHOWN) {
            groups
                .entry(change.at.and_then(|path| owner(path, content)))
                .or_default()
                .push(Note::new(Mark::Change, change).naming(change.at).deeper(1));
        }
        let mut notes = vec![Note::new(Mark::Aside, count(changes.len(), "difference"))];
        for (owner, lines) in groups {
            notes.push(Note::new(Mark::Heading, owner.map_or("World", |it| content.title_of(it))));
            notes.extend(lines);
        }
        let more = changes.len().saturating_sub(SHOWN);
        notes.extend(
            (more > 0)
                .then(|| Note::new(Mark::Aside, format!("and {more} more; `milepost diff` lists them all"))),
        );
        Self::notes(title, notes)
    }

    pub fn route(title: &str, route: Vec<CompiledCommand>, content: &Content) -> Self {
        let step = |(command, line): (&CompiledCommand, String)| match command.op.rule() {
            Some(rule) => {
                Note::plain(format!("{:<40} {line}", rule.in_words(content))).naming(rule.owner(content))
            }
            None => Note::plain(line),
        };
        let notes = route.iter().zip(script_lines(&route)).map(step).collect();
        Self { route, ..Self::notes(title, notes) }
    }

    pub fn help() -> Self {
        Self::new("Help", Body::Help)
    }

    pub fn scroll(&mut self, by: isize) {
        self.offset = self.offset.saturating_add_signed(by);
    }

    /// Each name with the position of its note.
    fn mentions(&self) -> impl Iterator<Item = (usize, &Note, Mention)> {
        let notes = if let Body::Notes(notes) = &self.body { &notes[..] } else { &[] };
        // The first heading names what is being explained already.
        let subject =
            notes.iter().find(|it| it.mark == Mark::Heading).and_then(|it| it.mentions.first().copied());
        notes
            .iter()
            .enumerate()
            .flat_map(|(at, note)| note.mentions.iter().map(move |&it| (at, note, it)))
            .filter(move |it| Some(it.2) != subject)
    }

    pub fn chosen(&self) -> Option<Mention> {
        Some(self.mentions().nth(self.chosen?)?.2)
    }

    /// The first choice is the first name in a clause that fails.
    pub fn choose_next(&mut self, by: isize) {
        let names = self.mentions().count() as isize;
        self.chosen = match self.chosen {
            Some(chosen) => Some((chosen as isize + by).rem_euclid(names) as usize),
            None => self.mentions().position(|it| it.1.mark == Mark::Fail).or((names > 0).then_some(0)),
        };
        self.follows_choice = true;
    }

    pub fn go_on_to(&mut self, next: Self) {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.push(std::mem::replace(self, next));
        self.earlier = earlier;
    }

    pub fn go_back(&mut self) {
        if let Some(previous) = self.earlier.pop() {
            *self = Self { earlier: std::mem::take(&mut self.earlier), ..previous };
        }
    }

    /// What Enter asks for when no name is chosen.
    pub fn into_request(self) -> Option<Request> {
        (!self.route.is_empty()).then_some(Request::Play(self.route))
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let enter = self.chosen.map(|_| "follow").or((!self.route.is_empty()).then_some("play it"));
        let hints = [
            enter.map(|word| ("Enter", word)),
            self.mentions().next().map(|_| ("Tab", "pick a name")),
            self.earlier.last().map(|_| ("h", "back")),
        ];
        hints.into_iter().flatten().chain([("j k", "scroll"), ("Esc", "close")]).collect()
    }

    /// Also keeps the text from being scrolled out of sight.
    pub fn panel(&mut self, session: &Session, width: usize, height: usize) -> Panel {
        let chosen = self
            .chosen
            .and_then(|it| self.mentions().nth(it))
            .map(|(at, note, mention)| (at, name_in(note, mention, session.content())));
        let mut lines = Vec::new();
        match &self.body {
            Body::Help => lines = help(width),
            Body::Notes(notes) => {
                let mut writer = NoteWriter::new(session, width);
                for (at, note) in notes.iter().enumerate() {
                    let (name, first) =
                        (chosen.as_ref().filter(|it| it.0 == at).map(|it| &*it.1), lines.len());
                    lines.extend(writer.lines(note, name));
                    if name.is_some() && std::mem::take(&mut self.follows_choice) {
                        self.offset = self.offset.max(lines.len().saturating_sub(height)).min(first);
                    }
                }
            }
        }
        self.offset = self.offset.min(lines.len().saturating_sub(height));
        let trail =
            self.earlier[self.earlier.len().saturating_sub(2)..].iter().chain([&*self]).map(|it| &*it.title);
        Panel::scrolled(&Vec::from_iter(trail).join(" › "), lines, self.offset, height)
    }
}

/// An entry is named by its title where the note has that and not its id.
fn name_in(note: &Note, mention: Mention, content: &Content) -> String {
    match (mention, mention.display(content)) {
        (Mention::Entity(it), id) if !note.text.contains(&id) && note.text.contains(content.title_of(it)) => {
            content.title_of(it).into()
        }
        (_, id) => id,
    }
}

/// The profile, job or board that a value belongs to.
fn owner(path: Path, content: &Content) -> Option<Entity> {
    match path.holder().keys().0? {
        _ if let Some(slot) = path.id() => Some(content.board_of(slot).0.into()),
        _ if let Some(objective) = path.id() => Some(content.job_of(objective).into()),
        Kind::Var | Kind::Group | Kind::Scope => None,
        kind => Some(Entity { kind, number: path.owner }),
    }
}

fn help(width: usize) -> Vec<Pieces> {
    let entry = |name: String, text: String, column: usize| {
        wrap(&[Tone::Key.on(format!("  {name:<column$} ")), Tone::Plain.on(text)], width, column + 3)
    };
    let mut lines = Vec::new();
    for (group, bindings) in keymap::GROUPS {
        lines.push(vec![Tone::Strong.on(format!(" {group}"))]);
        lines.extend(
            bindings.iter().flat_map(|binding| entry(binding.labels().join(" "), binding.describe(), 12)),
        );
    }
    for family in Verb::ALL.chunk_by(|a, b| a.family() == b.family()) {
        lines.push(vec![
            Tone::Strong.on(format!(" Commands: {}", family[0].family().to_string().to_lowercase())),
        ]);
        lines.extend(family.iter().flat_map(|verb| entry(verb.usage(), verb.help().into(), 30)));
    }
    lines
}
