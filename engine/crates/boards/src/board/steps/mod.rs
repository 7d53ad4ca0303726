//! What the latest step did to one board, and the window that it did it to.
//!
//! A second player goes back to just before the step and takes it again, so the answer is the same however the replay got
//! here. The board on either side is observed, and the events are read from the store. Nothing is inferred from the other.

mod cards;
mod events;
mod outcome;
mod sentence;
mod stages;
mod wording;

use podium_data::zones::TimeZone;
use podium_model::{Format, StepText, Steps};
use podium_runtime::{Batches, Crossing, Player, Position, Replay, Retrace, Searched, Store, TimeBudget};

use self::events::{Contents, Routes};
use self::outcome::Outcome;
use self::wording::Wording;
use super::leaderboard::Board;
use crate::timeline::Extent;

/// A replay of no more events than this plays slowly enough for each caption to be read.
const MOST_EVENTS_TOLD_WHILE_PLAYING: usize = 200;
/// A larger state is not worth copying for a caption.
const MOST_BYTES_RETRACED: usize = 64 << 20;

/// How the replay came to its position.
#[derive(Clone, Copy)]
pub struct Approach {
    pub is_playing: bool,
    /// The moment that a search for a change has just crossed, which is told whole.
    pub crossed: Option<Crossing>,
}

#[derive(Default)]
pub struct StepTeller {
    /// What `work` is about.
    subject: Option<(Position, Option<Crossing>)>,
    work: Work,
    contents: Option<(Position, bool, Contents)>,
    batches: Batches,
}

#[derive(Default)]
enum Work {
    Retracing(Box<Retrace>),
    /// With the player that has taken the step, which is then just before the next.
    Done(Box<(Outcome, Player)>),
    Declined(StepText),
    #[default]
    Idle,
}

impl StepTeller {
    pub fn bytes(&self) -> usize {
        match &self.work {
            Work::Retracing(retrace) => retrace.player().flow.bytes(),
            Work::Done(done) => done.1.flow.bytes(),
            Work::Declined(_) | Work::Idle => 0,
        }
    }

    /// Works on the player's latest step for as long as the budget lasts, and says whether nothing is left to do.
    pub fn retrace(
        &mut self,
        board: &Board,
        (replay, store): (&Replay, &Store),
        approach: Approach,
        budget: &TimeBudget,
    ) -> bool {
        if approach.is_playing && store.events() > MOST_EVENTS_TOLD_WHILE_PLAYING {
            (self.subject, self.work) = (None, Work::Declined(StepText::Playing));
            return true;
        }
        let here = replay.player.position();
        let subject = (here, approach.crossed.filter(|crossed| crossed.after == here));
        let last = self.subject.replace(subject);
        if last != Some(subject) {
            let was_one_step = last.is_some_and(|(_, crossed)| crossed.is_none());
            self.work = std::mem::take(&mut self.work).turned_to(subject.1, was_one_step, replay, store);
        }
        let Work::Retracing(retrace) = &mut self.work else { return true };
        let mut found = Searched::Unfinished;
        self.batches.repeat(budget, |most| {
            found = retrace.resume(replay, store, most);
            found != Searched::Unfinished
        });
        self.work = match (std::mem::take(&mut self.work), found) {
            (Work::Retracing(retrace), Searched::Found(step)) => {
                let mut player = retrace.into_player();
                Work::Done(Box::new((Outcome::of(step, board, &mut player, store), player)))
            }
            (_, Searched::NotFound) => Work::Declined(StepText::NoStep),
            (work, _) => work,
        };
        found != Searched::Unfinished
    }

    /// To be called after [`StepTeller::retrace`], with the player where it was then. Measures are left out without
    /// a `format`.
    pub fn tell(
        &mut self,
        board: &Board,
        (player, store): (&Player, &Store),
        (extent, zone, format): (&Extent, &TimeZone, Option<Format>),
    ) -> Steps {
        let (here, routes) = (player.position(), Routes::of(board, player, store));
        let wording = Wording { board, extent, zone, format, clock: here.clock };
        let (outcome, caption) = match &self.work {
            Work::Done(done) => (Some(&done.0), StepText::Told(sentence::caption(&done.0, &wording))),
            Work::Declined(reason) => (None, reason.clone()),
            Work::Retracing(_) | Work::Idle => (None, StepText::Pending),
        };
        let is_hurried = caption == StepText::Playing;
        let window = routes.map(|routes| {
            self.contents.take_if(|(at, was_hurried, _)| (*at, *was_hurried) != (here, is_hurried));
            let (.., contents) =
                self.contents.get_or_insert_with(|| (here, is_hurried, routes.contents(here, is_hurried)));
            cards::window(contents, outcome, &wording)
        });
        Steps { caption, stages: stages::stages(outcome, &wording), window }
    }
}

impl Work {
    /// For the player's new position.
    fn turned_to(self, crossed: Option<Crossing>, was_one_step: bool, replay: &Replay, store: &Store) -> Work {
        let here = replay.player.position();
        // A feed may have gained events before the place of a player that was kept.
        let is_sound = |player: &Player| store.nearest(player.position()) == player.position();
        let is_latest =
            |player: &Player| player.position() <= here && player.next_step(store).is_none_or(|next| next > here);
        let spare = match self {
            Work::Done(done) if is_sound(&done.1) => match was_one_step && crossed.is_none() && is_latest(&done.1) {
                true => return Work::Done(done),
                false => Some(done.1),
            },
            _ => None,
        };
        match crossed {
            _ if replay.player.flow.bytes() > MOST_BYTES_RETRACED => Work::Declined(StepText::TooLarge),
            Some(stretch) => Work::Retracing(Retrace::of(stretch, replay, store, spare).into()),
            None => Work::Retracing(Retrace::of_latest_step(replay, store, spare).into()),
        }
    }
}
