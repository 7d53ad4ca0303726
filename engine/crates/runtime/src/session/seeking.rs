//! Moving to any position, in a session that holds all its rows.

use super::Session;
use crate::replay::{Position, Store};
use crate::run::{CHECKPOINT_BYTES, Run};

impl Session {
    /// For a caller that plays, searches or samples the replay itself. `None` while no run fits the store.
    pub fn run_and_store(&mut self) -> (Option<&mut Run>, &Store) {
        (self.run.as_mut().filter(|_| !self.needs.restart && self.needs.retyped.is_empty()), &self.sources.store)
    }

    /// Moves toward a position by at most `most` events, and says whether it is there. Until then, results mean nothing.
    pub fn seek(&mut self, target: Position, most: usize) -> bool {
        let (run, store) = self.run_and_store();
        run.is_none_or(|run| run.replay.jump(store, target, most))
    }

    /// Freeing its checkpoints takes as long as a warm start, so where memory is ample they wait until that is done.
    pub(super) fn retire_run(&mut self) {
        let room = self.room();
        let run = self.run.take().filter(|run| run.replay.checkpoint_bytes() < room / 4);
        self.retired = run.map(|run| run.replay.into_checkpoints()).unwrap_or_default();
    }

    /// Frees a part of the run before, and says whether all of it has gone.
    pub fn free_retired(&mut self) -> bool {
        self.retired.pop().is_none()
    }

    /// Thins the checkpoints to what memory has room for beside `other_bytes`, and says whether any is left.
    pub fn fit_memory(&mut self, other_bytes: usize) -> bool {
        let room = self.room().saturating_sub(other_bytes) / if self.is_loading() { 8 } else { 1 };
        self.run.iter_mut().for_each(|run| run.replay.set_checkpoint_budget(room.min(CHECKPOINT_BYTES)));
        room > 0
    }
}
