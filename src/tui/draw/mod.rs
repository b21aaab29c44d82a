//! From plain data to cells: styled text, the layout, a scene, and its painting.

pub mod columns;
pub mod lanes;
pub mod layout;
pub mod notes;
pub mod paint;
pub mod picture;
pub mod scene;
pub mod source;
pub mod style;
