//! Work that runs behind the screen. With no terminal it runs at once, so that frames stay the same each time.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use crate::engine::ProgressHandle;

/// Asks the event loop for another frame.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Dropping it stops the work.
pub struct BackgroundTask<T> {
    result: Receiver<T>,
    progress: ProgressHandle,
}

impl<T: Send + 'static> BackgroundTask<T> {
    pub fn start(waker: Option<Waker>, work: impl FnOnce(&ProgressHandle) -> T + Send + 'static) -> Self {
        let ((sender, result), progress) = (mpsc::channel(), ProgressHandle::default());
        let run = {
            let progress = progress.clone();
            move || sender.send(work(&progress)).is_ok()
        };
        match waker {
            Some(wake) => _ = std::thread::spawn(move || run().then(|| wake())),
            None => _ = run(),
        }
        Self { result, progress }
    }

    /// The result, once, when the work is done.
    pub fn finished(&self) -> Option<T> {
        self.result.try_recv().ok()
    }
}

impl<T> Drop for BackgroundTask<T> {
    fn drop(&mut self) {
        self.progress.stop();
    }
}
