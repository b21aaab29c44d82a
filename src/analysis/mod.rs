//! Questions about many states at once: auditing saves and logs, simulating runs, and searching for soft-locks.

pub mod audit;
pub mod batch;
pub mod chart;
pub mod explore;
pub mod log;
pub mod simulate;
