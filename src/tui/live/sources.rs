//! The threads that send events to the event loop: keys, signals, the content folder and a followed file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crossterm::event::{self, Event, MouseEventKind};

use crate::content::ContentFiles;
use crate::diagnostic::Result;
use crate::storage::follow::{FileUpdate, Follower};

pub enum LoopEvent {
    Input(Event),
    Content(Result<ContentFiles>),
    Arrivals(Vec<FileUpdate>),
    /// Background work has finished.
    Wake,
    Suspend,
    /// A signal asks the program to end, or the terminal has gone.
    End,
}

/// Reads the terminal on a thread of its own, since on a closed terminal a read may never return.
#[derive(Clone, Default)]
pub struct Keyboard(Arc<Shared>);

#[derive(Default)]
struct Shared {
    lent: AtomicBool,
    /// The next stop signal is one that we sent to our own process group.
    is_suspending: AtomicBool,
    reading: Mutex<()>,
}

const POLL: Duration = Duration::from_millis(100);

impl Keyboard {
    pub fn spawn(&self, sender: Sender<LoopEvent>) {
        let shared = self.0.clone();
        thread::spawn(move || {
            loop {
                if shared.lent.load(Ordering::SeqCst) {
                    thread::sleep(POLL / 10);
                    continue;
                }
                let _reading = shared.reading.lock().unwrap_or_else(PoisonError::into_inner);
                let loop_event = match event::poll(POLL).and_then(|ready| ready.then(event::read).transpose())
                {
                    Ok(None) => continue,
                    Ok(Some(Event::Mouse(it)))
                        if matches!(
                            it.kind,
                            MouseEventKind::Moved | MouseEventKind::Drag(_) | MouseEventKind::Up(_)
                        ) =>
                    {
                        continue;
                    }
                    Ok(Some(event)) => LoopEvent::Input(event),
                    Err(_) => LoopEvent::End,
                };
                let is_last = matches!(loop_event, LoopEvent::End);
                if sender.send(loop_event).is_err() || is_last {
                    return;
                }
            }
        });
    }

    /// Leaves the keys to another program while `work` runs.
    pub fn lend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.lent.store(true, Ordering::SeqCst);
        let _not_reading = self.0.reading.lock().unwrap_or_else(PoisonError::into_inner);
        let result = work();
        self.0.lent.store(false, Ordering::SeqCst);
        result
    }

    /// Stops the whole job until the shell continues it. A wrapper script that went on waiting for us
    /// would keep the shell from showing its prompt.
    pub fn suspend(&self) -> std::io::Result<()> {
        #[cfg(unix)]
        {
            self.0.is_suspending.store(true, Ordering::SeqCst);
            rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
            stop();
        }
        Ok(())
    }

    #[cfg(unix)]
    pub fn spawn_signals(&self, sender: Sender<LoopEvent>) -> std::io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
        let shared = self.0.clone();
        thread::spawn(move || {
            for signal in &mut signals {
                match (signal, shared.lent.load(Ordering::SeqCst)) {
                    (SIGTSTP, _) if shared.is_suspending.swap(false, Ordering::SeqCst) => {}
                    // While an editor has the terminal, its keys signal us too: we stop with it, but do not
                    // end.
                    (SIGTSTP, true) => stop(),
                    (SIGINT | SIGQUIT, true) => {}
                    (SIGTSTP, false) => _ = sender.send(LoopEvent::Suspend),
                    _ => _ = sender.send(LoopEvent::End),
                }
            }
        });
        Ok(())
    }

    #[cfg(not(unix))]
    pub fn spawn_signals(&self, _: Sender<LoopEvent>) -> std::io::Result<()> {
        Ok(())
    }
}

/// Stops this process until it is continued. It cannot fail for a signal that exists.
#[cfg(unix)]
fn stop() {
    let _ = signal_hook::low_level::raise(signal_hook::consts::SIGSTOP);
}

pub fn spawn_follower(mut follower: Follower, sender: Sender<LoopEvent>) {
    thread::spawn(move || {
        loop {
            let updates = follower.poll();
            if updates.is_empty() {
                thread::sleep(POLL / 2);
            } else if sender.send(LoopEvent::Arrivals(updates)).is_err() {
                return;
            }
        }
    });
}
