//! A set of small numbers that wait to be looked at.

/// Each number is listed at most once.
#[derive(Clone, Default)]
pub struct WakeList {
    woken: Vec<u32>,
    is_woken: Vec<bool>,
}

impl WakeList {
    /// For numbers below `end`.
    pub fn new(end: usize) -> Self {
        Self { woken: Vec::new(), is_woken: vec![false; end] }
    }

    #[inline(always)]
    pub fn wake(&mut self, number: u32) {
        if !std::mem::replace(&mut self.is_woken[number as usize], true) {
            self.woken.push(number);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        self.woken.pop().inspect(|&number| self.is_woken[number as usize] = false)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.woken.is_empty()
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
