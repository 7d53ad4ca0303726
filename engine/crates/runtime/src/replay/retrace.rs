//! Going back to just before the latest step, however the replay came to be where it is.

use super::player::Player;
use super::search::{Crossing, Searched};
use super::seeking::Replay;
use super::store::{Position, Store};

/// A player that is at most this many events away is played on, and not replaced.
const NEAR_EVENTS: usize = 2048;

/// A player of its own, on its way to the start of a step.
pub struct Retrace {
    player: Player,
    goal: Goal,
}

#[derive(Clone, Copy)]
enum Goal {
    /// The latest step up to `origin` is the last arrival, or something that has fallen due since.
    Find {
        arrival: Position,
        origin: Position,
    },
    Reach(Crossing),
    Nowhere,
}

impl Retrace {
    /// For the latest step at or before the player's position. `spare` is used if it is on the way.
    pub fn of_latest_step(replay: &Replay, store: &Store, spare: Option<Player>) -> Self {
        let origin = replay.player.position();
        let arrival = store.after(origin.events).max(replay.earliest());
        match step_to(arrival, replay, store).filter(|_| arrival == origin) {
            Some(step) => Retrace::of(step, replay, store, spare),
            None => {
                let player = spare.filter(|it| it.position() >= arrival && it.leads_to(origin));
                let player = player.unwrap_or_else(|| replay.player_for(store, arrival));
                Retrace { player, goal: Goal::Find { arrival, origin } }
            }
        }
    }

    /// For a stretch that is known, which may hold several steps.
    pub fn of(stretch: Crossing, replay: &Replay, store: &Store, spare: Option<Player>) -> Self {
        let from = stretch.before;
        let player = spare.filter(|it| it.leads_to(from) && from.events - it.position().events <= NEAR_EVENTS);
        Retrace { player: player.unwrap_or_else(|| replay.player_for(store, from)), goal: Goal::Reach(stretch) }
    }

    /// Does a bounded amount of work. Once the step is found, the player stands just before it.
    pub fn resume(&mut self, replay: &Replay, store: &Store, most: usize) -> Searched {
        match self.goal {
            Goal::Nowhere => return Searched::NotFound,
            Goal::Reach(step) if self.player.play(store, step.before, most) => return Searched::Found(step),
            Goal::Find { arrival, origin } if self.player.play(store, arrival, most) => {
                match self.player.next_step(store).filter(|&next| next <= origin) {
                    Some(next) if next < origin => self.player.play_to(store, next),
                    Some(next) => self.goal = step_to(next, replay, store).map_or(Goal::Nowhere, Goal::Reach),
                    None => match step_to(self.player.position(), replay, store) {
                        Some(step) => *self = Retrace::of(step, replay, store, None),
                        None => self.goal = Goal::Nowhere,
                    },
                }
            }
            _ => {}
        }
        Searched::Unfinished
    }

    pub fn player(&self) -> &Player {
        &self.player
    }

    pub fn into_player(self) -> Player {
        self.player
    }
}

/// The step that ends at `after`, with nothing else in it. `None` at the start of the replay.
fn step_to(after: Position, replay: &Replay, store: &Store) -> Option<Crossing> {
    if after <= store.start().max(replay.earliest()) {
        return None;
    }
    let before = match after.clock.filter(|_| after != store.after(after.events)) {
        Some(due) => Position { clock: Some(due - 1), ..after },
        None => Position { events: after.events - 1, ..after },
    };
    Some(Crossing { before, after })
}
