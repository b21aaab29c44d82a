//! Skills that grow with use, the boons that boost them, the levels that cap them, and perks.

mod boons;
mod growth;
mod levels;
mod perks;
mod tree;
