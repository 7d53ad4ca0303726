//! What arrives while the program runs.

use super::Session;
use crate::error::Error;
use crate::news::News;
use crate::replay::Track;
use crate::settings::Mode;
use crate::sources::{FeedReading, Growth, LoadedInput, SourceId, WallTime};
use podium_data::{Micros, Table};
use podium_formats::{Options, ReadError, TimeColumn};
use podium_language::plan::ElementKind;
use podium_model::FeedMessage;

/// Reading a feed again may change what the program asks of it. This ends any circle in that.
const MOST_REREADINGS: u8 = 3;

impl Session {
    /// Messages of a feed, each of whole rows. They are kept as its history.
    pub fn receive(&mut self, source: SourceId, messages: Vec<FeedMessage>) {
        self.note_arrival();
        self.sources.receive(source, messages);
    }

    /// Before the messages of a history that has dropped others: its [preface](podium_model::History::preface).
    pub fn receive_preface(&mut self, source: SourceId, preface: Vec<FeedMessage>) {
        self.sources.receive_preface(source, preface);
    }

    /// Bytes of a loaded feed that comes as a stream, and `None` at its end.
    pub fn receive_bytes(&mut self, source: SourceId, bytes: Option<&[u8]>, now: WallTime) -> Result<(), Error> {
        self.note_arrival();
        self.rule_feeds();
        self.with_feed(source, |reading| reading.push_bytes(bytes, now))
    }

    /// The host has waited for bytes of such a feed, and none have come.
    pub fn receive_nothing(&mut self, source: SourceId, now: WallTime) -> Result<(), Error> {
        self.with_feed(source, |reading| reading.note_pause(now))
    }

    fn note_arrival(&mut self) {
        if self.sources.loaded.iter().any(LoadedInput::is_young_feed) {
            self.rereadings = 0;
        }
    }

    /// Types such a feed from the rows that have come. False while there is none.
    pub fn settle_feed(&mut self, source: SourceId) -> Result<bool, Error> {
        let is_settled = self.with_feed(source, |reading| reading.feed.settle())?;
        for _ in 0..MOST_REREADINGS {
            self.sources.loaded.iter_mut().for_each(LoadedInput::describe_opening);
            self.rule_feeds();
            self.with_feed(source, |reading| {
                reading.start_over(true);
                Ok(())
            })?;
        }
        self.sources.loaded.iter_mut().for_each(LoadedInput::describe_opening);
        self.note_new_data();
        Ok(is_settled)
    }

    /// Whether such a feed has had only what may be greetings, and the program had better wait for its events.
    pub fn awaits_events(&self, source: SourceId) -> bool {
        let reading = self.track_of(source).and_then(|track| self.sources.loaded[track].feed());
        let names_a_time = |loaded: &LoadedInput| matches!(loaded.options().time, TimeColumn::AnyOf(_));
        let lacks_time = self.sources.loaded.iter().all(|it| names_a_time(it) && it.description.time_column.is_none());
        reading.is_some_and(|FeedReading { feed, .. }| {
            feed.may_be_greeting() && (lacks_time || !feed.has_had_an_event() || self.plan_for(&self.shapes()).is_err())
        })
    }

    fn with_feed<T>(
        &mut self,
        source: SourceId,
        action: impl FnOnce(&mut FeedReading) -> Result<T, ReadError>,
    ) -> Result<T, Error> {
        let track = self.sources.track_of(source).expect("the feed has been loaded");
        let loaded = &mut self.sources.loaded[track];
        let outcome = action(loaded.feed_mut().expect("a feed that has failed has ended the run"));
        outcome.map_err(|error| Error::Reading(loaded.label().into(), error))
    }

    /// A file's first lines or a feed's latest, and the options that were given for reading it.
    pub fn sample_lines(&self, source: SourceId, lines: usize, bytes: usize) -> Option<(Vec<String>, Options)> {
        self.sources.sample_lines(source, (lines, bytes), &self.settings)
    }

    pub fn has_feed(&self) -> bool {
        self.sources.has_feed()
    }

    /// How many messages of a feed were dropped as repeats, by their own ids or by its id column.
    pub fn repeats(&self, track: usize) -> u64 {
        self.sources.loaded[track].report.repeats + self.sources.history(track).map_or(0, |history| history.repeats())
    }

    /// The clock of the feeds, carried on through silence.
    pub fn feed_clock(&mut self, now: WallTime) -> Option<Micros> {
        self.sources.feed_clock(now)
    }

    /// Reads some of what has arrived, and says whether there was anything. Call [`Session::prepare`] before playing on.
    pub fn read_feeds(&mut self) -> bool {
        if !self.has_feed() {
            return false;
        }
        self.rule_feeds();
        let mut has_read = self.sources.push_messages();
        self.rule_feeds();
        while let Some(track) = (0..self.sources.loaded.len()).find(|&track| self.should_read_again(track)) {
            self.read_again(track);
            has_read = true;
        }
        let played =
            self.run.as_ref().filter(|_| self.settings.mode == Mode::Streamed).map(|run| &run.replay.player.merge);
        let growth = self.sources.grow_feeds(&self.settings, self.room(), played);
        growth.map(|growth| self.follow_growth(growth)).is_some() || has_read
    }

    fn should_read_again(&self, track: usize) -> bool {
        let Some(reading) = self.sources.loaded[track].feed() else { return false };
        let can = || match self.settings.mode {
            // Only a young stream has its opening still, and only the clock of this one can be turned back.
            Mode::Streamed => {
                let is_timed = |(index, other): (usize, &Track)| index != track && (other.is_open || other.is_timed());
                let is_alone = !self.store().tracks.iter().enumerate().any(is_timed) && !self.journal.has_gaps();
                reading.feed.is_young() && reading.feed.is_outdated() && (is_alone || !reading.has_given_rows)
            }
            // A run that holds the effect of forgotten rows is not given up for this.
            _ => {
                self.store().tracks[track].forgotten() == 0
                    || self.run.as_ref().is_none_or(|run| !run.order.is_same(&self.order) && self.needs.plan)
            }
        };
        self.rereadings < MOST_REREADINGS && reading.is_outdated() && can()
    }

    fn read_again(&mut self, track: usize) {
        self.rereadings += 1;
        if self.settings.mode == Mode::Streamed {
            self.take_back_stream(track);
        } else {
            self.sources.read_again(track);
            self.sources.push_messages();
        }
        self.note_new_data();
        self.rule_feeds();
    }

    /// Windows forget what a young stream has given, and get it again. What has left as a stream's rows has left.
    fn take_back_stream(&mut self, track: usize) {
        let has_streams = self.run.as_ref().is_some_and(|run| {
            run.watches.iter().any(|watch| run.flow().plan().outputs[watch.output].kind != ElementKind::Window)
        });
        let reading = self.sources.loaded[track].feed_mut().expect("it is a feed");
        let has_given_rows = reading.has_given_rows;
        reading.start_over(!has_streams);
        self.sources.loaded[track].describe_opening();
        if has_given_rows {
            let input = self.sources.store.tracks[track].input.clone();
            self.forget_input(&input);
            let empty = Table { times: Some(Vec::new()), ..Table::default() };
            self.sources.store.tracks[track].replace(empty, Some(Vec::new()));
            self.run.iter_mut().for_each(|run| run.replay.player.merge.start_anew(&self.sources.store, track));
        }
    }

    fn follow_growth(&mut self, Growth { track, from, is_first, retyped, overflowed }: Growth) {
        // A streamed session has planned for the opening before any row is taken.
        if is_first && self.settings.mode != Mode::Streamed {
            self.note_new_data();
        } else if !retyped.is_empty() {
            let input = &self.sources.store.tracks[track].input;
            self.needs.retyped.extend(retyped.into_iter().map(|column| (input.clone(), column)));
            (self.needs.plan, self.making) = (true, None);
            self.data_version += 1;
        }
        if self.settings.mode == Mode::Streamed {
            self.is_recording &= self.needs.plan || self.may_need_the_past();
            return self.tell_of_feed(track);
        }
        let (store, run) = (&mut self.sources.store, self.run.as_mut());
        match (overflowed.map(|rows| store.after(store.start().events + rows)), run.filter(|_| !self.needs.restart)) {
            (Some(first_kept), Some(run)) => {
                run.replay.forget_before(store, first_kept);
                run.revision += 1;
            }
            (Some(first_kept), None) => store.forget_before(first_kept),
            (None, Some(run)) => {
                let scouted = run.replay.scout.position();
                from.into_iter().for_each(|clock| run.replay.revise_from(clock));
                run.revision += u64::from(run.replay.scout.position() < scouted);
            }
            (None, None) => {}
        }
    }

    fn tell_of_feed(&mut self, track: usize) {
        let (input, report) = (&self.sources.store.tracks[track].input, &self.sources.loaded[track].report);
        let notice = report.non_events().filter(|_| !std::mem::replace(&mut self.news.has_told_of_non_events, true));
        self.news.waiting.extend(notice.map(|notice| News::Notice { input: input.clone(), notice }));
    }

    /// For each feed whose history has dropped events, its track and when the first that is left plays.
    pub(super) fn first_kept_events(&self) -> Vec<(usize, Micros)> {
        let is_cut = |&(track, _): &(usize, _)| self.sources.history(track).is_some_and(|it| !it.preface().is_empty());
        let tracks = self.store().tracks.iter().enumerate().filter(is_cut);
        tracks.filter_map(|(index, track)| Some((index, track.clock(0)?))).collect()
    }

    /// The inputs of which the results would count earlier events than the run has had, each with the time of the
    /// first that it has had.
    pub fn shortfalls(&self) -> Vec<(&str, Micros)> {
        let Some(run) = &self.run else { return Vec::new() };
        let (store, position) = (self.store(), run.replay.player.position());
        let falls_short = |&&(track, first): &&(usize, Micros)| {
            let Some(input) = store.tracks.get(track).and_then(|_| run.replay.player.route(track)) else {
                return false;
            };
            let (reach, rows) = (&run.replay.reach()[input], store.arrived(position)[track] as u64);
            reach.is_everything || reach.horizon(position.clock.unwrap_or(first)) < first || rows < reach.rows
        };
        self.run_starts.iter().filter(falls_short).map(|&(track, first)| (&*store.tracks[track].input, first)).collect()
    }
}
