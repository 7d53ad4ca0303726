//! The latest step of the tile that the page is looking at.

use podium_boards::BoardState;
use podium_protocol::Steps;
use podium_runtime::TimeBudget;

use super::Host;

impl Host {
    /// Says whether nothing is left to do.
    pub(super) fn retrace_step(&mut self, budget: &TimeBudget) -> bool {
        // The tab's data cannot explain a server's board.
        let tile = Some(self.chosen.tile()).filter(|_| self.wants_steps && !self.heard.is_from_server());
        if std::mem::replace(&mut self.retraced, tile) != tile {
            self.tiles.all().for_each(BoardState::forget_step);
        }
        let ((Some(run), store), Some(board)) =
            (self.session.run_and_store(), tile.and_then(|it| self.tiles.get_mut(it)))
        else {
            return true;
        };
        board.retrace_step((run, store), self.playback.approach(), budget)
    }

    /// To be called after [`Host::retrace_step`].
    pub(super) fn steps(&mut self) -> Option<Steps> {
        let (board, run) = self.tiles.get_mut(self.retraced?).zip(self.session.run())?;
        let format = self.chosen.focused().look.format;
        Some(board.steps((run, self.session.store()), &self.extent, &self.chosen.zone, format))
    }
}
