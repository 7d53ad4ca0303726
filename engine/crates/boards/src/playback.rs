//! Where the player should be, given what a person has pressed and how much time has passed.

use podium_data::zones::TimeZone;
use podium_model::{self as model, CompareView, Hunt, Millis, Playhead, Point, Speed, Transport};
use podium_runtime::{Batches, Crossing, Position, Search, Searched, StepBack, Store};

use crate::board::{Approach, Board};
use crate::compare::{Hunter, hunt_state};
use crate::show;
use crate::timeline::Extent;
use podium_runtime::Run;
use podium_runtime::TimeBudget;

/// After a stall, playing goes on from where it was and does not leap.
const LONGEST_TICK_MS: Millis = 250.0;

#[derive(Default)]
enum Mode {
    #[default]
    Paused,
    /// Up to the last event or, when started from there, to the end.
    Playing {
        at: Point,
        drains: bool,
    },
    Live,
    Searching(Box<Search<Vec<(String, u32)>>>),
    Hunting(Box<Hunter>),
    SteppingBack(Box<StepBack>),
    /// Just before a change that was searched for. It is looked at, and then the step is taken.
    Before(Position),
}

#[derive(Default)]
pub struct Playback {
    target: Position,
    speed: Speed,
    mode: Mode,
    /// What the last search for a difference was about, and what it found.
    hunted: Option<(CompareView, Searched)>,
    /// How many events there were for that search to look at.
    hunted_events: usize,
    /// The player is on its way to a target that it did not get by playing, so what it passes is not shown.
    is_jumping: bool,
    /// A jump has been made that nobody has asked about yet.
    has_jumped: bool,
    /// Where each of the latest steps began and ended. One may have begun between two others, after a seek.
    steps: Vec<(Position, Position)>,
    /// The last command that moved was a step, forward or back.
    is_stepping: bool,
    /// What the last command found, if it was a search.
    crossed: Option<Crossing>,
    last_tick: Millis,
    batches: Batches,
}

impl Playback {
    pub fn is_playing(&self) -> bool {
        matches!(self.mode, Mode::Playing { .. } | Mode::Live)
    }

    fn is_live(&self) -> bool {
        matches!(self.mode, Mode::Live)
    }

    pub fn is_busy(&self) -> bool {
        self.is_jumping || self.is_searching() || matches!(self.mode, Mode::Before(_))
    }

    pub fn is_searching(&self) -> bool {
        matches!(self.mode, Mode::Searching(_) | Mode::Hunting(_) | Mode::SteppingBack(_))
    }

    pub fn approach(&self) -> Approach {
        Approach { is_playing: self.is_playing(), crossed: self.crossed }
    }

    /// Whether there has been a jump since the last call.
    pub fn take_jump(&mut self) -> bool {
        std::mem::take(&mut self.has_jumped)
    }

    /// `None` if there has been no search for a difference, or it was called off.
    pub fn hunt(&self, run: &Run, extent: &Extent, zone: &TimeZone) -> Option<Hunt> {
        let (view, outcome) = self.hunted.clone()?;
        let hunter = if let Mode::Hunting(hunter) = &self.mode { Some(&**hunter) } else { None };
        let unsearched = extent.end.events.saturating_sub(self.hunted_events) as u64;
        Some(Hunt { view, state: hunt_state(outcome, hunter, &run.plan, extent, zone)?, unsearched })
    }

    pub fn playhead(
        &self,
        (run, store): (Option<&Run>, &Store),
        board: Option<&Board>,
        extent: &Extent,
        zone: &TimeZone,
    ) -> Playhead {
        let position = self.position(run);
        let at = extent.point(position);
        let window = |run: &Run| {
            let (start, rows) = board.and_then(|board| board.window_at(run.flow(), extent, at)).unwrap_or_default();
            let before = start.map_or(0, |start| store.at(show::to_micros(start)).events);
            (start, rows.unwrap_or(run.replay.player.position().events.saturating_sub(before) as u64))
        };
        let (window_start, in_window) = run.map(window).unwrap_or_default();
        Playhead {
            position: model::Position { events: position.events as u64, clock: position.clock.map(show::to_millis) },
            at,
            label: extent.label(at, zone),
            playing: self.is_playing(),
            speed: self.speed,
            live: self.is_live(),
            is_stepping: self.is_stepping,
            busy: self.is_busy(),
            window_start,
            first_date_in_range: None,
            in_window,
            late: run.map_or(0, |run| run.flow().report().late.iter().sum()),
        }
    }

    /// Whether the player is where it was last told to go, or playing.
    pub fn is_settled(&self, run: Option<&Run>) -> bool {
        !self.is_busy() && (self.is_playing() || self.position(run) == self.target)
    }

    /// For want of memory. Going back frees some, so only going on is refused. Says whether it has halted.
    pub fn halt_unless_going_back(&mut self, run: &Run) -> bool {
        let here = run.replay.player.position();
        if self.target >= here {
            (self.mode, self.target, self.is_jumping) = (Mode::Paused, here, false);
        }
        self.target == here
    }

    /// Whether the player stands just before a change, and the board should be looked at there.
    pub fn wants_a_look(&self) -> bool {
        matches!(self.mode, Mode::Before(_)) && !self.is_jumping
    }

    /// Where a person would say that the replay is.
    pub fn position(&self, run: Option<&Run>) -> Position {
        run.filter(|_| !self.is_jumping).map_or(self.target, |run| run.replay.player.position())
    }

    /// Keeps the place through a change of program or of data.
    pub fn carry_over(&mut self, from: Position, store: &Store, extent: &Extent) {
        self.target = store.nearest(from).min(extent.end).max(extent.start);
        (self.is_jumping, self.hunted, self.batches) = (true, None, Batches::default());
        self.steps.clear();
        self.crossed = None;
        match &mut self.mode {
            Mode::Playing { at, .. } => *at = extent.point(self.target),
            Mode::Searching(_) | Mode::Hunting(_) | Mode::SteppingBack(_) | Mode::Before(_) => self.mode = Mode::Paused,
            Mode::Paused | Mode::Live => {}
        }
    }

    /// Whether a command goes by where the player is, and so must wait until [`Playback::is_settled`].
    pub fn is_relative(command: &Transport) -> bool {
        matches!(command, Transport::Step | Transport::StepBack | Transport::NextChange | Transport::PreviousChange)
    }

    pub fn obey(&mut self, command: Transport, run: Option<&Run>, store: &Store, extent: &Extent, now: Millis) {
        let here = self.position(run);
        let is_feed = store.has_feed();
        let resume = |playback: &Playback, to: Position| match playback.is_playing() {
            true => Mode::Playing { at: extent.point(to), drains: to >= extent.last_event },
            false => Mode::Paused,
        };
        let jump = |playback: &mut Playback, to: Position| {
            playback.has_jumped = true;
            (playback.target, playback.is_jumping) = (to.min(extent.end).max(extent.start), true);
        };
        if !matches!(command, Transport::Step | Transport::StepBack | Transport::SetSpeed(_) | Transport::Pause) {
            self.steps.clear();
        }
        if !matches!(command, Transport::SetSpeed(_) | Transport::Pause) {
            (self.is_stepping, self.crossed) = (matches!(command, Transport::Step | Transport::StepBack), None);
        }
        match command {
            Transport::SetSpeed(speed) => self.speed = speed,
            Transport::Pause => (self.mode, self.target) = (Mode::Paused, here),
            Transport::Play if is_feed && here.events == extent.end.events => self.mode = Mode::Live,
            Transport::Play => {
                if here >= extent.end {
                    jump(self, extent.start)
                } else {
                    self.target = here
                }
                self.mode = Mode::Playing { at: extent.point(self.target), drains: self.target >= extent.last_event };
                self.last_tick = now;
            }
            Transport::Step => {
                let next = match run {
                    Some(run) => run.replay.player.next_step(store),
                    None => Some(store.after(here.events + 1)),
                };
                (self.mode, self.target) = (Mode::Paused, next.unwrap_or(here).min(extent.end).max(here));
                self.steps.extend((self.target > here).then_some((here, self.target)));
            }
            Transport::StepBack => {
                self.mode = Mode::Paused;
                match (self.steps.pop().filter(|&(_, to)| to == here), run) {
                    (Some((from, _)), _) => jump(self, from),
                    (None, Some(run)) => {
                        self.target = here;
                        self.mode = Mode::SteppingBack(Box::new(StepBack::new(&run.replay, store)));
                    }
                    (None, None) => jump(self, store.after(here.events.saturating_sub(1))),
                }
            }
            Transport::Restart | Transport::Seek(_) | Transport::Restore(_) | Transport::End => {
                let to = match command {
                    Transport::Seek(point) => extent.position(store, point),
                    Transport::Restore(saved) => {
                        let events = saved.events.try_into().unwrap_or(usize::MAX);
                        store.nearest(Position { events, clock: saved.clock.map(show::to_micros) })
                    }
                    Transport::End => extent.last_event,
                    _ => extent.start,
                };
                if command == Transport::End && is_feed {
                    if !self.is_live() {
                        jump(self, extent.end);
                    }
                    self.mode = Mode::Live;
                } else {
                    jump(self, to);
                    self.mode = if command == Transport::End { Mode::Paused } else { resume(self, self.target) };
                }
            }
            Transport::FirstDifference(view) => {
                let Some(hunter) = run.and_then(|run| Hunter::new(run, &view, extent)) else { return };
                (self.mode, self.target) = (Mode::Hunting(Box::new(hunter)), here);
                self.hunted = Some((view, Searched::Unfinished));
            }
            Transport::NextChange | Transport::PreviousChange => {
                let Some(run) = run.filter(|_| !self.is_jumping) else { return };
                let search = match command {
                    Transport::NextChange => Search::forward(&run.replay, extent.end),
                    _ => Search::backward(&run.replay, store),
                };
                (self.mode, self.target) = (Mode::Searching(Box::new(search)), here);
            }
        }
    }

    /// Moves the target on with the time of day.
    pub fn tick(&mut self, store: &Store, extent: &Extent, now: Millis) {
        let elapsed = (now - std::mem::replace(&mut self.last_tick, now)).clamp(0.0, LONGEST_TICK_MS);
        match &mut self.mode {
            Mode::Live => self.target = extent.end,
            Mode::Playing { at, drains } if !self.is_jumping => {
                *at += match (self.speed, extent.first_time) {
                    (Speed::Fastest, _) => f64::INFINITY,
                    (Speed::Times(times), Some(_)) => elapsed * times.max(0.0),
                    (Speed::Times(rows), None) => elapsed * rows.max(0.0) / 1000.0,
                };
                let stop = if *drains { extent.end } else { extent.last_event };
                self.target = extent.position(store, *at).min(stop).max(self.target);
            }
            _ => {}
        }
    }

    /// Works toward the target for as long as the budget lasts, and says whether there is nothing left to do.
    /// A search for a change is about `board`.
    pub fn drive(
        &mut self,
        (run, store): (Option<&mut Run>, &Store),
        board: Option<&Board>,
        extent: &Extent,
        budget: &TimeBudget,
    ) -> bool {
        let Some(Run { replay, .. }) = run else {
            self.arrive(store, extent);
            return true;
        };
        if self.is_searching() {
            let mut outcome = Searched::Unfinished;
            budget.repeat(|| {
                let mut order = |flow: &mut _| board.map(|board| board.order(flow)).unwrap_or_default();
                match (&mut self.mode, &mut self.hunted) {
                    (Mode::SteppingBack(search), _) => {
                        if let Some(step) = search.resume(store, self.batches.events()) {
                            outcome = Searched::Found(Crossing { before: step, after: step });
                        }
                    }
                    (Mode::Searching(search), _) => {
                        outcome = search.resume(replay, store, self.batches.events(), &mut order)
                    }
                    (Mode::Hunting(hunter), Some((_, hunted))) => {
                        outcome = hunter.resume(store, extent, self.batches.events());
                        (*hunted, self.hunted_events) = (outcome, extent.end.events);
                    }
                    _ => outcome = Searched::NotFound,
                }
                outcome != Searched::Unfinished
            });
            match outcome {
                Searched::Unfinished => return false,
                Searched::NotFound => self.mode = Mode::Paused,
                Searched::Found(crossing) => {
                    (self.has_jumped, self.crossed) = (true, Some(crossing).filter(|it| it.before < it.after));
                    (self.mode, self.target, self.is_jumping) = (Mode::Before(crossing.after), crossing.before, true);
                }
            }
        } else if let (Mode::Before(after), false) = (&self.mode, self.is_jumping) {
            (self.target, self.mode) = (*after, Mode::Paused);
        }
        let has_arrived = self.batches.repeat(budget, |most| match self.is_jumping {
            true => replay.jump(store, self.target, most),
            false => replay.seek(store, self.target, most),
        });
        if has_arrived {
            self.arrive(store, extent);
        } else if let (Mode::Playing { at, .. }, false) = (&mut self.mode, self.is_jumping) {
            // A program that cannot keep up slows the clock, and builds no backlog.
            *at = extent.point(replay.player.position());
        }
        has_arrived && !self.is_busy()
    }

    fn arrive(&mut self, store: &Store, extent: &Extent) {
        self.is_jumping = false;
        if let Mode::Playing { drains, .. } = self.mode {
            if store.has_feed() && self.target.events == extent.end.events {
                self.mode = Mode::Live;
            } else if self.target >= if drains { extent.end } else { extent.last_event } {
                self.mode = Mode::Paused;
            }
        }
    }
}
