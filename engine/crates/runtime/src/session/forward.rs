//! Playing forward, for a session that does not hold its past. The journal stands in for it.

use super::Session;
use crate::error::Error;
use crate::journal::Journal;
use crate::news::{News, Warning};
use crate::replay::{Bound, Merge, Step, Store, Track};
use crate::run::{Draft, Run};
use crate::settings::Mode;
use crate::sources::{LiveClock, LoadState, LoadedInput, WallTime};
use crate::streaming::{Stream, Supply};
use crate::time_order::TimeOrder;
use podium_data::{Field, Micros, Table, Type};
use podium_formats::Description;
use podium_language::plan::{Plan, Reach};
use podium_operators::flow::{InputTally, Watch};

/// Changes, and what scripts print, wait in memory until they are taken, so a play ends after this many events.
const EVENTS_BETWEEN_TAKINGS: usize = 256;
/// Between looks at the size of the journal.
const EVENTS_AT_ONCE: usize = 1 << 16;

/// What a streamed session can do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// It has read a little more. Ask again.
    Reading,
    /// Play an event, which has this time unless it is untimed.
    Event(Option<Micros>),
    /// Nothing until a feed brings more. Its clock has run on to this time.
    Awaiting(Option<Micros>),
    End,
}

#[derive(Default)]
pub struct Unsaid {
    pub waiting: Vec<News>,
    /// From the cursors that windows read, where rows are held.
    pub of_cursors: Vec<Warning>,
    pub has_told_of_non_events: bool,
    /// How much of the flow's own has been told.
    prints: u64,
    rejections: u64,
    /// What a feed's clock allows to play.
    bound: Option<Bound>,
}

impl Session {
    pub(super) fn open_streams(&mut self, draft: &Draft) -> Result<(), Error> {
        let (plan, mut unsorted) = (&draft.plan, Vec::new());
        for (input, planned) in plan.inputs.iter().enumerate().filter(|(_, input)| input.live_node.is_some()) {
            let track = self.sources.tracks_of(plan, input).next();
            let arrived_at = match track {
                Some(track) => self.sources.loaded[track].recipe.first().arrived_at,
                // A cursor's rows play as the files that it reads would.
                None => self.sources.listed.iter().find_map(|source| source.arrived_at),
            };
            let (supply, is_in_time_order) = match track {
                _ if planned.from_cursor.is_some() => {
                    let pieces = self.cursor_pieces(plan, input)?;
                    let is_in_time_order = pieces.is_in_time_order();
                    (Supply::Cursor(pieces.into()), is_in_time_order)
                }
                Some(track) => match self.sources.scan(track, &|field| draft.flow.reads(input, field), true)? {
                    Some(pieces) => (Supply::File(pieces), self.sources.loaded[track].description.in_time_order),
                    None => continue,
                },
                None => continue,
            };
            if !is_in_time_order && arrived_at.is_none() {
                unsorted.push(self.streams.len());
            }
            let tracks = &mut self.sources.store.tracks;
            let track = track.unwrap_or_else(|| {
                tracks.push(Track::of_file(planned.name.clone(), Table::default()));
                tracks.len() - 1
            });
            tracks[track].is_open = true;
            let arrival = arrived_at.map(|wall| (LiveClock::default(), wall));
            self.streams.push(Stream { track, supply, sorting: None, arrival });
        }
        for &stream in &unsorted {
            self.streams[stream].sorting = Some(TimeOrder::new(self.settings.cursors.shared_by(unsorted.len())));
        }
        self.streams.sort_by_key(|stream| stream.track);
        Ok(())
    }

    /// For a streamed session whose program runs.
    pub fn next(&mut self, now: WallTime) -> Result<Next, Error> {
        let has_read = self.read_feeds();
        let clock = self.feed_clock(now);
        // The silence may have let in a row that was held back.
        if has_read || self.read_feeds() {
            for source in &self.sources.listed {
                if let LoadState::Failed(error) = self.load_state(source.id) {
                    return Err(Error::Reading(source.label.clone(), error.clone()));
                }
            }
            return self.settle().map(|_| Next::Reading);
        }
        let (player, store) = (&self.run.as_ref().expect("the program runs").replay.player, &mut self.sources.store);
        let is_dry =
            |store: &Store, track: usize| store.tracks[track].is_open && player.merge.waiting(store, track).is_empty();
        if let Some(stream) = self.streams.iter_mut().find(|stream| is_dry(store, stream.track)) {
            return stream.refill(&mut store.tracks[stream.track], &mut self.news.waiting).map(|()| Next::Reading);
        }
        self.news.bound = (0..store.tracks.len())
            .find(|&track| is_dry(store, track))
            .map(|feed| (clock.unwrap_or(Micros::MIN), feed));
        Ok(match (player.merge.peek(store), self.news.bound) {
            (Some((time, track)), bound) if time.zip(bound).is_none_or(|(time, bound)| (time, track) < bound) => {
                Next::Event(time)
            }
            (_, Some(_)) => Next::Awaiting(clock),
            (_, None) => {
                return player.flow.report().stopped.into_iter().next().map_or(Ok(Next::End), |it| Err(it.into()));
            }
        })
    }

    /// After [`Next::Event`], plays that event and perhaps more, but none that is later than `until`.
    pub fn play(&mut self, until: Micros) -> Result<(), Error> {
        let run = self.run.as_ref().expect("the program runs");
        let has_more_to_tell = run.watches.iter().any(|watch| watch.changes) || run.flow().env().scripts.is_some();
        let most = if has_more_to_tell { EVENTS_BETWEEN_TAKINGS } else { EVENTS_AT_ONCE };
        self.play_store((until, usize::MAX).min(self.news.bound.unwrap_or(Merge::UNBOUNDED)), most);
        self.take_outcome()
    }

    /// Moves the clock on, so that rows expire and timers run. It never moves back.
    pub fn advance(&mut self, time: Micros) -> Result<(), Error> {
        self.end_loading();
        self.journal.advance(time);
        self.run.iter_mut().for_each(|run| run.replay.player.advance(time));
        self.take_outcome()
    }

    /// The input that is being read, and how far that is from 0 to 1, if it can be told.
    pub fn progress(&self) -> Option<(&str, Option<f64>)> {
        let streamed = || self.streams.iter().find_map(Stream::progress).map(|(input, done)| (input, Some(done)));
        self.sources.progress(self.settings.mode).or_else(streamed)
    }

    /// What a streamed session has to tell since it was last asked.
    pub fn take_news(&mut self) -> Vec<News> {
        let Unsaid { waiting, prints, rejections, .. } = &mut self.news;
        for (track, loaded) in self.sources.store.tracks.iter().zip(&mut self.sources.loaded) {
            let (rows, count) = (&mut loaded.report.rejected, &mut loaded.report.rejected_count);
            waiting.extend(News::rejected(&track.input, std::mem::take(rows), std::mem::take(count)));
        }
        if let Some(flow) = self.run.as_ref().map(Run::flow) {
            waiting.extend(News::printed(flow.printed(*prints), prints));
            let (listed, count) = flow.rejected();
            let new = listed.get(*rejections as usize..).unwrap_or_default();
            waiting.extend(new.iter().filter_map(|(by, row)| News::rejected(by, vec![row.clone()], 1)));
            waiting.extend(News::rejected(
                "",
                Vec::new(),
                count - std::mem::replace(rejections, count) - new.len() as u64,
            ));
        }
        std::mem::take(waiting)
    }

    pub(super) fn take_outcome(&mut self) -> Result<(), Error> {
        Ok(self.run.as_mut().map_or(Ok(()), |run| run.replay.player.take_outcome())?)
    }

    /// Plays rows of the store, and says how many.
    pub(super) fn play_store(&mut self, bound: Bound, most: usize) -> usize {
        let Some(run) = &mut self.run else { return 0 };
        let (store, journal) = (&self.sources.store, &mut self.journal);
        let (is_recording, shares) = (self.is_recording && !journal.has_gaps(), self.settings.mode == Mode::Streamed);
        let played = run.replay.player.take(store, bound, most, &mut |step, tally| match is_recording {
            true => record(journal, store, step, tally, shares),
            false => journal.note_gap(),
        });
        self.trim_journal();
        played
    }

    pub(super) fn play_all(&mut self) {
        while self.play_store(Merge::UNBOUNDED, EVENTS_AT_ONCE) > 0 {}
    }

    pub(super) fn trim_journal(&mut self) {
        if let Some(run) = self.run.as_ref().filter(|_| self.journal.has_grown) {
            let since = self.followed.since(&run.plan, &run.watches, self.journal.now());
            // On a feed that never ends, all of the past is sure to outgrow any allowance.
            let is_endless =
                self.settings.mode == Mode::Streamed && run.replay.reach().iter().any(|it| it.is_everything);
            self.journal.trim(&run.plan, run.replay.reach(), since, if is_endless { 0 } else { run.flow().bytes() });
        }
    }

    /// A parameter may be set, or a feed's types may widen. Any other program pays nothing for its past.
    pub(super) fn may_need_the_past(&self) -> bool {
        match self.settings.mode {
            Mode::Loaded => !self.order.program.declared_parameters().is_empty(),
            _ => self.loaded().any(|(track, loaded)| self.may_be_retyped(&track.input, loaded)),
        }
    }

    fn may_be_retyped(&self, input: &str, loaded: &LoadedInput) -> bool {
        let may_widen = |field: &Field| {
            field.ty == Type::Null
                || field.ty == Type::Int && self.run.as_ref().is_some_and(|run| run.reads(input, &field.name))
        };
        let Description { fields, may_gain_columns, .. } = &loaded.description;
        let may_change =
            loaded.recipe.options.declared.is_empty() && (*may_gain_columns || fields.iter().any(may_widen));
        loaded.is_feed() && may_change || loaded.is_young_feed()
    }

    /// Otherwise the store holds the past.
    pub(super) fn plays_from_journal(&self) -> bool {
        self.settings.mode == Mode::Streamed || self.pushes.have_begun
    }

    /// Whether all the past that a plan depends on is still there.
    pub(super) fn can_replay(&self, plan: &Plan, reach: &[Reach], watches: &[Watch]) -> bool {
        if !self.plays_from_journal() {
            return self.store().tracks.iter().all(|track| track.forgotten() == 0);
        }
        // The journal has the rows that the cursors gave, and with another parameter they might give others.
        let has_made_rows = self.settings.mode == Mode::Loaded && plan.inputs.iter().any(|it| it.from_cursor.is_some());
        !has_made_rows && self.journal.covers(plan, reach, self.followed.since(plan, watches, self.journal.now()))
    }

    /// Brings a new run to where the session is.
    pub(super) fn catch_up(&mut self, old: Option<&Run>) -> Result<(), Error> {
        let (is_replayed, is_streamed) = (self.plays_from_journal(), self.settings.mode == Mode::Streamed);
        let Run { plan, replay, watches, .. } = self.run.as_mut().expect("it has just started");
        let mut outcome = Ok(());
        if is_replayed {
            let feeds = || self.sources.store.tracks.iter().filter(|track| is_streamed && track.is_feed());
            let grown = |input: &str| Some(&feeds().find(|track| track.input == input)?.table().fields[..]);
            if old.is_some() || !is_streamed {
                outcome = self.journal.replay(&mut replay.player.flow, self.followed.drained(plan, watches), &grown);
            }
            if let Some(old) = old.filter(|_| is_streamed) {
                let flow = &replay.player.flow;
                (self.news.prints, self.news.rejections) = (flow.printed(u64::MAX).1, flow.rejected().1);
                replay.player.merge = old.replay.player.merge.clone();
            }
        }
        if !is_streamed {
            self.play_all();
        }
        if is_replayed && !self.is_recording && old.is_none() && !is_streamed {
            self.journal = Journal::default();
            self.journal.note_gap();
        }
        outcome.map_err(Error::from).and(self.take_outcome())
    }
}

/// Where the store holds a piece at a time, the journal `shares` its tables instead of copying them.
pub(super) fn record(journal: &mut Journal, store: &Store, step: &Step, tally: InputTally, shares: bool) {
    match step {
        Step::Clock(clock) => journal.advance(*clock),
        Step::Rows(track, rows) => {
            let (Track { input, .. }, table) = (&store.tracks[*track], store.tracks[*track].table());
            journal.record(input, table, shares.then_some(table), rows.clone(), tally);
        }
    }
}
