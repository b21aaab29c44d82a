//! What each key does, and how keys are written as text.

pub mod map;
pub mod notation;
