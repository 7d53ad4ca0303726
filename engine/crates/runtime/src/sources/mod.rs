//! The store, and the inputs whose rows it holds.

mod answer;
mod arrival;
mod arriving;
mod clock;
mod feed;
mod gate;
mod guess;
mod jumps;
mod listing;
mod load;
mod near_order;
mod polls;
mod report;
mod sample;
mod segmenting;
mod spec;
mod widening;

use std::collections::HashMap;

pub use self::arrival::Arrival;
pub use self::arriving::Growth;
pub use self::clock::{LiveClock, WallTime};
pub use self::feed::{FeedReading, FeedRules, OPENING_WAIT};
pub use self::gate::TimeRules;
pub use self::listing::LoadState;
pub use self::load::{Load, LoadedInput, Whereabouts};
pub use self::polls::Polled;
pub use self::report::Report;
pub use self::spec::{Data, FeedSettings, Recipe, SourceId, SourceSpec};
use crate::error::Error;
use crate::pieces::Pieces;
use crate::replay::{Store, Track};
use podium_data::Field;
use podium_formats::{ReadError, ScanRequest};
use podium_language::plan::{OPCODE_COLUMN, Plan, Shape};
use podium_model::History;

#[derive(Default)]
pub struct Sources {
    pub store: Store,
    /// In step with the store's first tracks. Those that cursors have made follow them.
    pub loaded: Vec<LoadedInput>,
    pub listed: Vec<SourceSpec>,
    pending: Option<Vec<(Recipe, listing::Slot)>>,
    failed: Vec<(Recipe, ReadError)>,
    histories: HashMap<SourceId, History>,
}

impl Sources {
    pub fn set_made_tracks(&mut self, tracks: Vec<Track>) {
        self.store.tracks.splice(self.loaded.len().., tracks);
    }

    /// Of the inputs whose columns are known. Where several tracks feed one, its first decides.
    pub fn shapes(&self) -> Vec<Shape> {
        let mut shapes: Vec<Shape> = Vec::new();
        for (track, loaded) in self.store.tracks.iter().zip(&self.loaded) {
            let it = &loaded.description;
            let is_known = !loaded.is_feed() || it.timed;
            if is_known && shapes.iter().all(|shape| shape.name != track.input) {
                let (name, fields, digit_strings) = (track.input.clone(), it.fields.clone(), it.digit_strings.clone());
                shapes.push(Shape { name, fields, timed: it.timed, time_field: it.time_field, digit_strings });
            }
        }
        shapes
    }

    pub fn bytes(&self) -> usize {
        let spellings = self.loaded.iter().filter_map(|loaded| Some(loaded.spellings.as_ref()?.bytes()));
        self.store.bytes() + spellings.sum::<usize>() + self.histories.values().map(History::bytes).sum::<usize>()
    }

    pub fn track_of(&self, id: SourceId) -> Option<usize> {
        self.loaded.iter().position(|loaded| loaded.recipe.has_source(id))
    }

    /// The loaded tracks that feed an input of a plan.
    pub fn tracks_of(&self, plan: &Plan, input: usize) -> impl Iterator<Item = usize> {
        (0..self.loaded.len()).filter(move |&track| plan.input(&self.store.tracks[track].input) == Some(input))
    }

    /// Refuses dates that could be read two ways, in the columns of the inputs for which `is_used` holds.
    pub fn refuse_doubts(&self, is_used: &dyn Fn(&str, &str) -> bool) -> Result<(), Error> {
        for (Track { input, .. }, loaded) in self.store.tracks.iter().zip(&self.loaded) {
            if let Some((_, doubt)) = loaded.description.doubts.iter().find(|(column, _)| is_used(input, column)) {
                return Err(Error::Reading(input.clone(), doubt.clone()));
            }
        }
        Ok(())
    }

    /// A column that nothing reads need not be converted. A declared one is, so that a row is rejected or not whatever
    /// is shown.
    pub fn is_wanted(recipe: &Recipe, field: &Field, is_read: &dyn Fn(&str) -> bool) -> bool {
        field.name.eq_ignore_ascii_case(OPCODE_COLUMN)
            || recipe.options.declared.contains(field)
            || is_read(&field.name)
    }

    /// `None` if the track's rows are in memory.
    pub fn scan(&self, track: usize, is_read: &dyn Fn(&str) -> bool, is_played: bool) -> Result<Option<Pieces>, Error> {
        let LoadedInput { recipe, rows: Whereabouts::Unread(source) | Whereabouts::InSegments(source), .. } =
            &self.loaded[track]
        else {
            return Ok(None);
        };
        let plays_as_it_comes = is_played && recipe.first().arrived_at.is_some();
        let request = ScanRequest {
            is_wanted: &|field| Sources::is_wanted(recipe, field, is_read),
            is_whole: false,
            keeps_timeless_rows: plays_as_it_comes,
        };
        Pieces::new(&recipe.input, recipe.label(), &**source, &request).map(Some)
    }

    pub fn scan_for_cursor(&self, track: usize, is_read: &dyn Fn(&str) -> bool) -> Result<Option<Pieces>, Error> {
        let Track { input, is_open, .. } = &self.store.tracks[track];
        if *is_open && self.loaded[track].is_feed() {
            let advice = format!("declare it with CREATE INPUT CURSOR {input}");
            return Err(Error::Refused(format!("a cursor cannot read the live feed `{input}`; {advice}")));
        }
        self.scan(track, is_read, false)
    }

    pub fn in_file_order(&self, track: usize) -> Option<std::sync::Arc<podium_data::Table>> {
        match &self.loaded[track].rows {
            Whereabouts::Played(table) => table.clone(),
            _ => Some(self.store.tracks[track].in_file_order()),
        }
    }
}
