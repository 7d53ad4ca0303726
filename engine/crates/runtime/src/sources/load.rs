//! Reading one input a little at a time: first what it is, then its rows if they are to be held.

use std::sync::Arc;

use super::arrival::Arrival;
use super::clock::LiveClock;
use super::feed::FeedReading;
use super::report::Report;
use super::segmenting::{Segmenting, not_set_aside};
use super::spec::{Data, Recipe, SourceSpec};
use crate::cursor_settings::SpillSlot;
use crate::replay::Track;
use crate::settings::{Mode, Settings};
use podium_data::Table;
use podium_data::limits::SEGMENTED_ROWS;
use podium_formats::{
    Description, File, Opening, Options, Piece, ReadError, Scan, ScanRequest, Spellings, TableSource, typed_source,
};

/// What goes with a track of the store.
pub struct LoadedInput {
    pub(crate) recipe: Recipe,
    /// Of a feed, it has no fields until the first row.
    pub description: Description,
    pub report: Report,
    pub(crate) rows: Whereabouts,
    /// In the order of the file.
    pub(crate) spellings: Option<Arc<Spellings>>,
}

pub enum Whereabouts {
    InTrack,
    /// A cursor scans the source, since the segments have lost the order of the file.
    InSegments(Arc<dyn TableSource>),
    /// To be scanned when they are played.
    Unread(Arc<dyn TableSource>),
    /// They have been played and have left the track. Cursors may still need them.
    Played(Option<Arc<Table>>),
    Arriving(Box<Result<FeedReading, ReadError>>),
}

impl LoadedInput {
    /// Such as the name of its file.
    pub fn label(&self) -> &str {
        &self.recipe.first().label
    }

    /// As it was read, with what the program says of it.
    pub fn options(&self) -> &Options {
        &self.recipe.options
    }

    pub fn is_feed(&self) -> bool {
        matches!(self.rows, Whereabouts::Arriving(_))
    }

    pub(crate) fn feed(&self) -> Option<&FeedReading> {
        if let Whereabouts::Arriving(feed) = &self.rows { (**feed).as_ref().ok() } else { None }
    }

    pub(crate) fn feed_mut(&mut self) -> Option<&mut FeedReading> {
        if let Whereabouts::Arriving(feed) = &mut self.rows { (**feed).as_mut().ok() } else { None }
    }
}

pub enum Load {
    Opening(Box<Opening>),
    /// Into memory. It says whether the rows may yet be set aside instead.
    Reading(Box<dyn Scan>, Arc<dyn TableSource>, bool),
    AwaitingFile(Arc<SpillSlot>, Arc<dyn TableSource>),
    Segmenting(Box<Segmenting>),
    Done(Box<(Track, LoadedInput)>),
}

impl Load {
    pub fn new(recipe: &Recipe, settings: &Settings) -> Result<Load, ReadError> {
        let mut files = Vec::new();
        for source in &recipe.sources {
            match &source.data {
                Data::File(Some(bytes)) => files.push(File { name: source.label.clone(), bytes: bytes.clone() }),
                Data::File(None) => {
                    return Err(ReadError::Unreadable { file: source.label.clone(), why: "open it again".into() });
                }
                _ if recipe.sources.len() > 1 => {
                    let input = &recipe.input;
                    return Err(ReadError::Refused(format!(
                        "only files can share the input `{input}`; rename one of them"
                    )));
                }
                Data::Table(table) => {
                    return Ok(Load::Opening(Box::new(typed_source(vec![table.clone()], &recipe.options)?.into())));
                }
                Data::Feed(feed) => {
                    let rows = Whereabouts::Arriving(Box::new(Ok(FeedReading::new(
                        &recipe.options,
                        feed.id_column.clone(),
                        feed.polled,
                    )?)));
                    let mut track = Track::of_feed(recipe.input.clone());
                    track.is_open = settings.mode == Mode::Streamed;
                    return Ok(done(recipe, track, Description::default(), Report::default(), rows));
                }
            }
        }
        Opening::new(files, &recipe.options, settings.decoders.clone()).map(|it| Load::Opening(it.into()))
    }

    /// From 0 to 1, if it can be told.
    pub fn progress(&self, mode: Mode) -> Option<f64> {
        match self {
            Load::Opening(opening) if mode == Mode::Streamed => opening.progress(),
            Load::Opening(opening) => Some(opening.progress()? / 2.0),
            Load::Reading(scan, ..) => Some(0.5 + scan.progress() / 2.0),
            Load::AwaitingFile(..) => Some(0.5),
            Load::Segmenting(segmenting) => Some(0.5 + segmenting.progress() / 2.0),
            Load::Done(_) => Some(1.0),
        }
    }

    /// Does a little more. The rows may take `room` bytes.
    pub fn step(&mut self, recipe: &Recipe, settings: &Settings, room: usize) -> Result<(), ReadError> {
        let SourceSpec { arrived_at, arrival, .. } = *recipe.first();
        let held_room = room.min(settings.held_input_bytes);
        match self {
            Load::Opening(opening) => {
                let Some(source) = opening.step()? else { return Ok(()) };
                let description = source.description().clone();
                if settings.mode == Mode::Streamed {
                    let track = Track::of_file(recipe.input.clone(), Table::default());
                    let rows = Whereabouts::Unread((settings.read_ahead)(source));
                    *self = done(recipe, track, description, Report::default(), rows);
                    return Ok(());
                }
                // Such a source would replace a person's data with nothing.
                if description.fields.is_empty() && settings.mode == Mode::Seekable {
                    return Err(ReadError::Refused("there are no rows or columns in it".into()));
                }
                // A cursor's spellings, and rows that are held back, go by their places in one table.
                let is_plain = !recipe.options.keeps_spellings
                    && !matches!(arrival, Arrival::Delayed { .. })
                    && arrived_at.is_none();
                let may_segment = is_plain && settings.mode == Mode::Seekable && settings.cursors.open_spill.is_some();
                *self = match may_segment && bytes_held(&description, arrival) > held_room as u64 {
                    true => Load::await_file(source, settings),
                    false => Load::read(source, may_segment, recipe, settings, room)?,
                };
            }
            Load::AwaitingFile(slot, source) => {
                let Some(open) = slot.lock().expect("nothing panics holding it").take() else { return Ok(()) };
                let (source, description) = (source.clone(), source.description());
                if description.rows > SEGMENTED_ROWS {
                    return Err(not_set_aside(format!("there are more than the limit of {SEGMENTED_ROWS}")));
                }
                *self = match open() {
                    Ok(file) => {
                        check_room(Segmenting::bytes(description, arrival, settings) as u64, room, settings)?;
                        Load::Segmenting(Segmenting::new(source, file, arrival, settings)?.into())
                    }
                    // A page that is opened from a file has no file system, but memory may do.
                    Err(error) if bytes_held(description, arrival) > room as u64 => return Err(not_set_aside(error)),
                    Err(_) => Load::read(source, false, recipe, settings, room)?,
                };
            }
            Load::Segmenting(segmenting) => {
                if let Some(track) = segmenting.step(&recipe.input, settings)? {
                    let (source, report) = (segmenting.source.clone(), std::mem::take(&mut segmenting.report));
                    *self = done(recipe, track, source.description().clone(), report, Whereabouts::InSegments(source));
                }
            }
            Load::Reading(scan, source, may_segment) => {
                if !scan.step()? {
                    // Only now is it known what the strings take.
                    if *may_segment && scan.held_bytes() > held_room {
                        *self = Load::await_file(source.clone(), settings);
                        return Ok(());
                    }
                    return check_room(scan.held_bytes() as u64, room, settings);
                }
                let description = source.description().clone();
                let (Piece { mut table, rejected, rejected_count }, mut report) = (scan.take(), Report::default());
                report.reject(rejected, rejected_count);
                let spellings = scan.take_spellings().map(Arc::new);
                let clocks = arrived_at
                    .filter(|_| description.timed)
                    .map(|wall| LiveClock::default().take_as_given(&mut table, wall));
                let mut track = Track::of_file(recipe.input.clone(), Table::default());
                match clocks {
                    Some(_) => track.replace(table, clocks),
                    None => track = arrival.track(track.input, table),
                }
                *self = done(recipe, track, description, report, Whereabouts::InTrack);
                if let Load::Done(done) = self {
                    done.1.spellings = spellings;
                }
            }
            Load::Done(_) => {}
        }
        Ok(())
    }

    fn read(
        source: Arc<dyn TableSource>,
        may_segment: bool,
        recipe: &Recipe,
        settings: &Settings,
        room: usize,
    ) -> Result<Load, ReadError> {
        let SourceSpec { arrived_at, arrival, .. } = *recipe.first();
        check_room(bytes_held(source.description(), arrival), room, settings)?;
        let request = ScanRequest { is_wanted: &|_| true, is_whole: true, keeps_timeless_rows: arrived_at.is_some() };
        Ok(Load::Reading(source.scan(&request)?, source, may_segment))
    }

    fn await_file(source: Arc<dyn TableSource>, settings: &Settings) -> Load {
        Load::AwaitingFile(settings.cursors.ask_for_file(), source)
    }
}

/// Without their strings.
fn bytes_held(description: &Description, arrival: Arrival) -> u64 {
    description.table_bytes() + arrival.bytes_per_row(description.in_time_order) * description.rows
}

fn done(recipe: &Recipe, track: Track, description: Description, report: Report, rows: Whereabouts) -> Load {
    Load::Done(Box::new((track, LoadedInput { recipe: recipe.clone(), description, report, rows, spellings: None })))
}

pub fn check_room(bytes: u64, room: usize, settings: &Settings) -> Result<(), ReadError> {
    if bytes <= room as u64 {
        return Ok(());
    }
    let limit = settings.memory_bytes >> 20;
    Err(ReadError::Refused(format!(
        "these rows would pass the memory limit of {limit} MiB; the command line has no such limit"
    )))
}
