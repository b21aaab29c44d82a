//! The event loop on a real terminal. It draws only after an event.

mod editor;
mod sources;
mod terminal;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use self::sources::{Keyboard, LoopEvent};
use self::terminal::Terminal;
use super::App;
use super::app::HostRequest;
use super::draw::paint;
use super::draw::scene::Scene;
use super::draw::style::Tone;
use crate::diagnostic::{Error, Result};
use crate::session::Recorder;
use crate::storage::follow::Follower;
use crate::storage::{Origin, watch};

/// How long work runs before it shows its progress, and between two showings.
const TICK: Duration = Duration::from_millis(100);
/// How often an idle loop checks that the terminal is still there.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub fn check_terminal() -> Result<()> {
    let lack = if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        "the screen needs a terminal, and there is none"
    } else if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        "the screen needs a terminal that can move its cursor, and TERM is `dumb`"
    } else {
        return Ok(());
    };
    Err(Error::hinted(lack, "`milepost render` draws a screen without one, and `milepost run` runs a script"))
}

pub fn run(mut app: App) -> Result<()> {
    let (sender, inbox) = mpsc::channel();
    if let Origin::Folder(folder) = &app.session.origin {
        let sender = sender.clone();
        watch::spawn(folder.clone(), Ok(app.session.content().files.clone()), move |sources| {
            sender.send(LoopEvent::Content(sources)).is_ok()
        });
    }
    if let Some(path) = app.followed_file() {
        sources::spawn_follower(Follower::new(path.into()), sender.clone());
    }
    let waker = sender.clone();
    app.host.waker = Some(Arc::new(move || _ = waker.send(LoopEvent::Wake)));
    app.offer_recovery(&crate::storage::journal::Among::Offered);
    let start = || {
        let keyboard = Keyboard::default();
        keyboard.spawn_signals(sender.clone())?;
        let terminal = Terminal::open()?;
        keyboard.spawn(sender);
        io::Result::Ok(Loop {
            terminal,
            keyboard,
            inbox,
            queue: VecDeque::new(),
            scene: Scene::default(),
            recorder: Recorder::default(),
        })
    };
    match start().and_then(|mut running| running.run(&mut app)) {
        Err(error) if io::stdout().is_terminal() => Err(Error::new(format!("the terminal failed: {error}"))),
        _ => Ok(()),
    }
}

struct Loop {
    terminal: Terminal,
    keyboard: Keyboard,
    inbox: Receiver<LoopEvent>,
    queue: VecDeque<LoopEvent>,
    /// The frame on the screen.
    scene: Scene,
    recorder: Recorder,
}

impl Loop {
    fn run(&mut self, app: &mut App) -> io::Result<()> {
        self.ask_size()?;
        loop {
            self.queue.extend(self.inbox.try_iter());
            if self.queue.iter().any(|loop_event| matches!(loop_event, LoopEvent::End)) {
                return Ok(());
            }
            let Some(loop_event) = self.queue.pop_front() else {
                match self.inbox.recv_timeout(HEARTBEAT) {
                    Ok(loop_event) => self.queue.push_back(loop_event),
                    Err(_) if io::stdin().is_terminal() => {}
                    Err(_) => return Ok(()),
                }
                continue;
            };
            if let Some(scene) = self.work(app, loop_event)? {
                self.scene = scene;
                self.terminal.draw(self.scene.cursor, |buffer| paint::paint(&self.scene, buffer))?;
            }
            match app.host.request.take() {
                None => continue,
                Some(HostRequest::Quit) => {
                    self.recorder.discard();
                    return Ok(());
                }
                Some(HostRequest::Suspend) => {
                    self.keyboard.lend(|| self.terminal.lend(|| self.keyboard.suspend()))??
                }
                Some(HostRequest::Edit(file, line)) => {
                    if let Err(error) =
                        self.keyboard.lend(|| self.terminal.lend(|| editor::edit(&file, line)))?
                    {
                        app.complain(&error);
                    }
                }
            }
            self.ask_size()?;
        }
    }

    fn ask_size(&mut self) -> io::Result<()> {
        let (columns, rows) = crossterm::terminal::size()?;
        self.queue.push_front(LoopEvent::Input(Event::Resize(columns, rows)));
        Ok(())
    }

    /// Lets the app handle the event on another thread, while this one shows progress and listens for Esc.
    /// No scene is made while more events are waiting.
    fn work(&mut self, app: &mut App, loop_event: LoopEvent) -> io::Result<Option<Scene>> {
        let progress = app.session.progress().clone();
        progress.reset();
        let (wants_scene, recorder) = (self.queue.len().is_multiple_of(64), &mut self.recorder);
        let (done, finished) = mpsc::channel();
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(crate::limits::STACK_BYTES).spawn_scoped(
                scope,
                move || {
                    take(app, loop_event, recorder);
                    let _ = done.send(wants_scene.then(|| app.scene()));
                },
            )?;
            let mut tick = 0;
            loop {
                match finished.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => tick += 1,
                    scene => return Ok(scene.ok().flatten()),
                }
                self.queue.extend(self.inbox.try_iter());
                let interruption =
                    self.queue.iter().position(is_interruption).and_then(|at| self.queue.remove(at));
                let drawn = self.terminal.draw(None, |buffer| {
                    paint::paint(&self.scene, buffer);
                    paint::progress(&self.scene, buffer, progress.done_and_total(), tick);
                });
                if interruption.is_some()
                    || drawn.is_err()
                    || self.queue.iter().any(|loop_event| matches!(loop_event, LoopEvent::End))
                {
                    progress.stop();
                }
                drawn?;
            }
        })
    }
}

fn take(app: &mut App, loop_event: LoopEvent, recorder: &mut Recorder) {
    match loop_event {
        LoopEvent::Input(event) => app.handle(event),
        LoopEvent::Content(sources) => app.reload(sources),
        LoopEvent::Arrivals(updates) => app.receive(updates),
        LoopEvent::Suspend => app.host.request = Some(HostRequest::Suspend),
        LoopEvent::Wake | LoopEvent::End => {}
    }
    app.session.progress().reset();
    match recorder.record(&app.session) {
        // The old journal goes only once the new one holds its steps.
        Ok(()) => {
            if let Some(abandoned) = app.host.recovered.take() {
                abandoned.delete();
            }
        }
        Err(error) if recorder.is_first_failure() => {
            app.say_also(Tone::Bad, &format!(" · no journal can be kept, so save often: {error}"))
        }
        Err(_) => {}
    }
}

fn is_interruption(loop_event: &LoopEvent) -> bool {
    let LoopEvent::Input(Event::Key(key)) = loop_event else { return false };
    let is_ctrl_c = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
    key.kind != KeyEventKind::Release && (key.code == KeyCode::Esc || is_ctrl_c)
}
