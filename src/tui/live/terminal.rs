//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

type Backend = CrosstermBackend<BufWriter<Stdout>>;

pub struct Terminal {
    /// Ratatui's own drop panics when the terminal has gone.
    inner: ManuallyDrop<ratatui::Terminal<Backend>>,
    colours: bool,
}

fn enter() -> io::Result<ratatui::Terminal<Backend>> {
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        terminal::Clear(terminal::ClearType::All),
        EnableMouseCapture
    )?;
    // An old Windows console has no such mode, and pastes as keys.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))
}

/// Errors are ignored: the terminal may be gone, and then there is nothing to restore.
fn leave() {
    let _ = execute!(io::stdout(), DisableBracketedPaste);
    let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report(panic);
            // On any thread: the screen is gone, and the journal has the user's work.
            std::process::exit(101);
        }));
        let colours = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        Ok(Self { inner: ManuallyDrop::new(enter().inspect_err(|_| leave())?), colours })
    }

    /// `cursor` is a column of the bottom line.
    pub fn draw(&mut self, cursor: Option<u16>, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let frame = self.inner.draw(|frame| {
            paint(frame.buffer_mut());
            if !self.colours {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
            if let Some(column) = cursor {
                frame.set_cursor_position((column, frame.area().bottom().saturating_sub(1)));
            }
        });
        frame.map(drop)
    }

    /// Gives the terminal to another program while `work` runs. The next frame is drawn whole.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        leave();
        let result = work();
        self.inner = ManuallyDrop::new(enter()?);
        Ok(result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        leave();
    }
}
