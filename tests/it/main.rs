//! All integration tests, as one binary. `MILEPOST_UPDATE=1 cargo test` rewrites the files that they keep current.
#![cfg(feature = "terminal")]

mod audit;
mod causes;
mod certainty;
mod content_errors;
mod dice;
mod docs;
mod events;
mod explore;
mod failures;
mod fuzz;
mod game_files;
mod layers;
mod library;
mod logs;
mod mistakes;
mod modelling;
mod ordinary_files;
mod properties;
mod quest_books;
mod random_world;
mod reports;
mod routes;
mod safety;
mod saves;
mod screens;
mod scripts;
mod sheets;
mod simulate;
mod sources;
mod support;
#[cfg(unix)]
mod terminal;
mod time_travel;
mod tuning;
#[cfg(unix)]
mod writing;
