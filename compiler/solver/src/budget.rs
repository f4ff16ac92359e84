//! Limits on work. They count steps and never read a clock, so a question always gets the same
//! answer on every machine.

use std::sync::Arc;

/// How much work is left. A step is roughly one decision-diagram operation.
#[derive(Clone)]
pub struct Budget {
    left: u64,
    watcher: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

/// The work did not fit its budget or one of the solver's size limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

impl Budget {
    /// The steps that a question gets at an effort of one: some seconds' worth.
    pub const UNIT: u64 = 1 << 27;

    /// A budget of this many steps.
    pub fn new(steps: u64) -> Budget {
        Budget { left: steps, watcher: None }
    }

    /// Tells `watcher` of steps as they are spent, for a progress display.
    pub fn watched(self, watcher: impl Fn(u64) + Send + Sync + 'static) -> Budget {
        Budget { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// The steps that are left.
    pub fn left(&self) -> u64 {
        self.left
    }

    /// Pays for work that has been done.
    pub(crate) fn spend(&mut self, steps: u64) {
        self.left = self.left.saturating_sub(steps);
        if let Some(watcher) = &self.watcher {
            watcher(steps);
        }
    }

    /// Lets `work` use at most one part in `parts` of what is left.
    pub(crate) fn share<T>(&mut self, parts: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        self.at_most(self.left / parts.max(1), work)
    }

    /// Lets `work` use at most this many steps.
    pub(crate) fn at_most<T>(&mut self, steps: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        let kept = self.left.saturating_sub(steps);
        self.left -= kept;
        let result = work(self);
        self.left += kept;
        result
    }
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::new(Budget::UNIT)
    }
}
