//! The first stage: reads content files into records that mirror their JSON, and describes them as a schema.

pub mod hook;
mod job_records;
pub mod knob_reader;
pub mod knobs;
mod listed;
pub mod mapping_records;
pub mod parse;
pub mod problems;
pub mod records;
pub mod scalars;
pub mod shape;
