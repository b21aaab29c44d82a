//! What opens over a screen and takes the keys: the prompt, long text, a history, or a question.

pub mod complete;
pub mod history;
pub mod overlay;
pub mod prompt;
pub mod question;
pub mod text;
