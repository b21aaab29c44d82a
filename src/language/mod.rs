//! The words and syntax of paths, expressions and commands. Nothing here knows a world's names.

pub mod expression;
mod field;
mod holder;
mod line;
mod name;
mod reason;
mod symbol;
mod value;
mod verb;
mod words;

pub use field::{Derived, Field, Stored, Type};
pub use holder::Holder;
pub use line::{Call, Line, Word};
pub use name::{Kind, RESERVED, check_id, check_skill, normal_form};
pub use reason::Reason;
pub use symbol::Symbol;
pub use value::{Value, round_down, round_nearest, round_up};
pub use verb::{Family, GameVerb, Param, ScreenVerb, SessionVerb, Verb};
pub use words::{BoonClass, Scope, Status, Vital, WorkState};
