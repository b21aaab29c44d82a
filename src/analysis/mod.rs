//! Questions about many states at once: auditing saves and logs, and simulating runs.

pub mod audit;
pub mod batch;
pub mod chart;
pub mod html;
pub mod log;
pub mod simulate;
pub mod tune;
