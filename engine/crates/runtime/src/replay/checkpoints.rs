//! Clones of a player along the replay, so that a seek plays only a short stretch.

use super::player::Player;
use super::store::{Position, Store};

/// With the replay cut into this many stretches, a seek costs one clone and at most that share of playing it all.
const STRETCHES: usize = 64;
/// Playing fewer events than this is quicker than a frame.
const SHORTEST_STRETCH: usize = 2048;

struct Saved {
    player: Player,
    /// Counted against the budget. The first counts as running state instead.
    bytes: usize,
}

pub struct Checkpoints {
    /// In order. The first is the earliest place that can be reached, and is never thinned out.
    saved: Vec<Saved>,
    /// The fewest events between neighbours. It only grows.
    stretch: usize,
    budget_bytes: usize,
}

impl Checkpoints {
    pub fn new(first: Player, budget_bytes: usize) -> Self {
        Checkpoints { saved: vec![Saved { player: first, bytes: 0 }], stretch: SHORTEST_STRETCH, budget_bytes }
    }

    /// The last one at or before a position, or else the first.
    pub fn before(&self, position: Position) -> &Player {
        &self.saved[self.saved.partition_point(|saved| saved.player.position() <= position).saturating_sub(1)].player
    }

    pub fn bytes(&self) -> usize {
        self.saved.iter().map(|saved| saved.bytes).sum()
    }

    pub fn into_players(self) -> Vec<Player> {
        self.saved.into_iter().map(|saved| saved.player).collect()
    }

    pub fn set_budget(&mut self, bytes: usize) {
        self.budget_bytes = bytes;
        self.make_room(0);
    }

    /// Moves a player toward `target` by at most `most` events, saving it if it passes the last checkpoint by a
    /// stretch. Says whether it is there.
    pub fn play(&mut self, player: &mut Player, store: &Store, target: Position, most: usize) -> bool {
        self.stretch =
            self.stretch.max(store.events().saturating_sub(self.saved[0].player.position().events) / STRETCHES);
        let next = self.saved[self.saved.len() - 1].player.position().events.saturating_add(self.stretch);
        if player.is_warm() {
            return player.play(store, target, most);
        }
        let arrived = player.play(store, target, most.min(next.saturating_sub(player.position().events).max(1)));
        if player.position().events >= next && self.make_room(player.flow.bytes()) {
            self.saved.push(Saved { player: player.clone(), bytes: player.flow.bytes() });
        }
        arrived
    }

    /// Thins out every other one until there is room for one more of this size, and says whether there is.
    fn make_room(&mut self, bytes: usize) -> bool {
        loop {
            let fits = self.bytes() + bytes <= self.budget_bytes && self.saved.len() <= 2 * STRETCHES;
            if fits {
                return true;
            }
            self.stretch = self.stretch.saturating_mul(2);
            if self.saved.len() == 1 {
                return false;
            }
            let mut keep = false;
            self.saved.retain(|_| {
                keep = !keep;
                keep
            });
        }
    }

    /// Drops those that a predicate finds out of date, except the first.
    pub fn drop_from(&mut self, is_stale: impl Fn(&Player) -> bool) {
        self.saved.truncate(self.saved.partition_point(|saved| !is_stale(&saved.player)).max(1));
    }

    /// Makes this player the earliest.
    pub fn start_at(&mut self, first: Player) {
        self.saved.retain(|saved| saved.player.position() > first.position());
        self.saved.insert(0, Saved { player: first, bytes: 0 });
    }
}
