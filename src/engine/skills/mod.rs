//! Skills that grow with use, the boons that boost them, and the levels that cap them.

mod boons;
mod growth;
mod levels;
mod tree;
