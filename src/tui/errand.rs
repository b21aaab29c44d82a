//! Work that runs behind the screen. With no terminal it runs at once, so that frames stay the same each time.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use crate::engine::Pulse;

/// Asks the event loop for another frame.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Dropping it stops the work.
pub struct Errand<T> {
    result: Receiver<T>,
    pulse: Pulse,
}

impl<T: Send + 'static> Errand<T> {
    pub fn start(waker: Option<Waker>, work: impl FnOnce(&Pulse) -> T + Send + 'static) -> Self {
        let ((sender, result), pulse) = (mpsc::channel(), Pulse::default());
        let run = {
            let pulse = pulse.clone();
            move || sender.send(work(&pulse)).is_ok()
        };
        match waker {
            Some(wake) => _ = std::thread::spawn(move || run().then(|| wake())),
            None => _ = run(),
        }
        Self { result, pulse }
    }

    /// The result, once, when the work is done.
    pub fn finished(&self) -> Option<T> {
        self.result.try_recv().ok()
    }
}

impl<T> Drop for Errand<T> {
    fn drop(&mut self) {
        self.pulse.stop();
    }
}
