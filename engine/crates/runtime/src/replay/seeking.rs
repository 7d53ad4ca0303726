//! One program's run over the store: the player on screen, the scout that runs ahead of it, and their checkpoints.

use super::checkpoints::Checkpoints;
use super::player::Player;
use super::store::{Position, Store};
use podium_data::Micros;
use podium_language::plan::Reach;

/// A warm start must save this many events besides half of the way, or it is not worth losing the counts of the past.
const LEAST_EVENTS_SAVED: usize = 2048;
/// Where the scout has been, checkpoints serve, unless they have been thinned to fewer than this many.
const ENOUGH_CHECKPOINTS: usize = 16;

/// Every method that moves does a bounded amount of work, and is called again until it says that it has arrived.
pub struct Replay {
    pub player: Player,
    /// The background pass. It leaves checkpoints, and its caller takes samples from it.
    pub scout: Player,
    checkpoints: Checkpoints,
    /// One that has played nothing, and by input how far back a warm start of it must reach.
    blank: Player,
    reach: Vec<Reach>,
    /// On its way to replace a warm player.
    follower: Option<Player>,
}

impl Replay {
    pub fn new(blank: Player, reach: Vec<Reach>, checkpoint_bytes: usize) -> Self {
        let checkpoints = Checkpoints::new(blank.clone(), checkpoint_bytes);
        Replay { player: blank.clone(), scout: blank.clone(), checkpoints, blank, reach, follower: None }
    }

    /// By input.
    pub fn reach(&self) -> &[Reach] {
        &self.reach
    }

    /// The first place that can be reached. It moves on as a feed's history is forgotten.
    pub fn earliest(&self) -> Position {
        self.checkpoints.before(Position::default()).position()
    }

    /// A player of the caller's own, as near before `target` as is at hand.
    pub fn player_before(&self, target: Position) -> Player {
        let saved = self.checkpoints.before(target);
        let is_nearer = self.player.position() >= saved.position() && self.player.leads_to(target);
        if is_nearer { self.player.clone() } else { saved.clone() }
    }

    /// As [`Replay::player_before`], or a warm start where that is much nearer.
    pub(super) fn player_for(&self, store: &Store, target: Position) -> Player {
        self.warm_start(store, target).unwrap_or_else(|| self.player_before(target))
    }

    /// As [`Replay::seek`], for a caller that will not look at the player before it arrives. Where the program's state
    /// depends only on a last stretch of the store, it may then play just that stretch.
    pub fn jump(&mut self, store: &Store, target: Position, most: usize) -> bool {
        let target = target.max(self.earliest());
        if let Some(warm) = self.warm_start(store, target) {
            self.player = warm;
        }
        self.seek(store, target, most)
    }

    /// A player that leaves out the rows that do not matter at `target`, if that saves enough.
    fn warm_start(&self, store: &Store, target: Position) -> Option<Player> {
        let here = Some(self.player.position()).filter(|_| self.player.leads_to(target)).unwrap_or_default();
        let exact = target.events - self.checkpoints.before(target).position().max(here).events;
        let is_far = target > self.scout.position() || exact > store.events() / ENOUGH_CHECKPOINTS;
        if is_far
            && exact > LEAST_EVENTS_SAVED
            && let Some(skipped) = self.blank.rows_to_skip(&self.reach, store, target)
        {
            let warm = store.arrived(target).iter().sum::<usize>() - skipped.iter().sum::<usize>();
            if exact > 2 * warm + LEAST_EVENTS_SAVED {
                let mut player = self.blank.clone();
                player.start_warm(store, &skipped, target);
                return Some(player);
            }
        }
        None
    }

    /// Moves the player toward `target`, forward or back, by at most `most` events.
    pub fn seek(&mut self, store: &Store, target: Position, most: usize) -> bool {
        let target = target.max(self.earliest());
        let (saved, here) = (self.checkpoints.before(target), self.player.position());
        // Cloning 256 bytes costs about what playing an event does, so a short way is played.
        let gain = saved.position().events.saturating_sub(here.events);
        if !self.player.leads_to(target) || gain > saved.flow.bytes() / 256 {
            self.player = saved.clone();
        }
        self.checkpoints.play(&mut self.player, store, target, most)
    }

    /// Moves the scout forward toward `target`, by at most `most` events.
    pub fn survey(&mut self, store: &Store, target: Position, most: usize) -> bool {
        self.checkpoints.play(&mut self.scout, store, target, most)
    }

    /// A warm player lacks the warnings and counts of the events that it left out. This plays at most `most` of them,
    /// and says whether the player is whole.
    pub fn make_whole(&mut self, store: &Store, most: usize) -> bool {
        let (here, follower) = (self.player.position(), self.follower.take());
        if !self.player.is_warm() || !self.player.leads_to(here) {
            return true;
        }
        let mut follower =
            follower.filter(|it| it.leads_to(here)).unwrap_or_else(|| self.checkpoints.before(here).clone());
        match follower.play(store, here, most) {
            true => self.player = follower,
            false => self.follower = Some(follower),
        }
        self.follower.is_none()
    }

    /// To be called when a feed gains events that play at `clock`, in case the replay has been past that time.
    pub fn revise_from(&mut self, clock: Micros) {
        let is_stale = |player: &Player| player.furthest().clock > Some(clock);
        self.checkpoints.drop_from(is_stale);
        self.follower.take_if(|follower| is_stale(follower));
        for player in [&mut self.player, &mut self.scout].into_iter().filter(|player| is_stale(player)) {
            *player = self.checkpoints.before(player.position()).clone();
        }
    }

    /// Drops the feeds' rows from before `position`. What they did to the program's state is kept.
    pub fn forget_before(&mut self, store: &mut Store, position: Position) {
        let mut first = self.checkpoints.before(position).clone();
        first.play_to(store, position);
        store.forget_before(first.position());
        for player in [&mut self.player, &mut self.scout] {
            if player.position() < first.position() || player.is_warm() {
                *player = first.clone();
            }
        }
        self.checkpoints.start_at(first);
        self.follower = None;
    }

    /// What the running state takes. Checkpoints are not counted, since they give way.
    pub fn state_bytes(&self) -> usize {
        let players = [&self.player, &self.scout, self.checkpoints.before(Position::default())];
        players.into_iter().chain(&self.follower).map(|player| player.flow.bytes()).sum()
    }

    pub fn into_checkpoints(self) -> Vec<Player> {
        self.checkpoints.into_players()
    }

    pub fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.bytes()
    }

    pub fn set_checkpoint_budget(&mut self, bytes: usize) {
        self.checkpoints.set_budget(bytes);
    }
}
