//! Reading an input that is too large for memory into segments, sorted by time on the way if it needs that.

use std::io;
use std::sync::Arc;

use super::arrival::Arrival;
use super::near_order::{NearOrder, TooLate};
use super::report::Report;
use crate::error::Error;
use crate::pieces::read_piece;
use crate::replay::{SegmentWriter, Segments, Track};
use crate::settings::Settings;
use crate::time_order::TimeOrder;
use podium_cursors::SpillFile;
use podium_data::Table;
use podium_formats::{Description, Piece, ReadError, Scan, ScanRequest, TableSource};

pub struct Segmenting {
    pub source: Arc<dyn TableSource>,
    pub report: Report,
    /// Until its end.
    scan: Option<Box<dyn Scan>>,
    sorting: Sorting,
    /// Until the track is whole.
    writer: Option<SegmentWriter>,
    arrival: Arrival,
}

enum Sorting {
    None,
    /// It is tried first, since the other sets every row aside once more, and at its full size.
    Near(Box<NearOrder>),
    Whole(Box<TimeOrder>),
}

const IN_PIECES: ScanRequest = ScanRequest { is_wanted: &|_| true, is_whole: false, keeps_timeless_rows: false };

fn needs_sorting(description: &Description, arrival: Arrival) -> bool {
    description.timed && !description.in_time_order && arrival == Arrival::ByTime
}

pub fn not_set_aside(why: impl ToString) -> ReadError {
    let why = why.to_string();
    ReadError::Refused(format!(
        "its rows do not fit in memory, and could not be set aside ({why}); the command line has no such limit"
    ))
}

impl Segmenting {
    /// What it takes of memory, however many rows there are.
    pub fn bytes(description: &Description, arrival: Arrival, settings: &Settings) -> usize {
        Segments::WORKING_BYTES + if needs_sorting(description, arrival) { settings.cursors.budget_bytes } else { 0 }
    }

    pub fn new(
        source: Arc<dyn TableSource>,
        file: Box<dyn SpillFile>,
        arrival: Arrival,
        settings: &Settings,
    ) -> Result<Self, ReadError> {
        let description = source.description();
        let scan = source.scan(&IN_PIECES)?;
        let sorting = match needs_sorting(description, arrival) {
            true => Sorting::Near(NearOrder::new(settings.cursors.budget_bytes / 8).into()),
            false => Sorting::None,
        };
        let blank = Table::blank(&description.fields, description.timed);
        let writer = SegmentWriter::new(file, blank, description.rows as usize, settings.segment_rows);
        Ok(Segmenting { source, report: Report::default(), scan: Some(scan), sorting, writer: Some(writer), arrival })
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let read = self.scan.as_ref().map_or(1.0, |scan| scan.progress());
        let written = self.writer.as_ref().map_or(0, SegmentWriter::len) as f64;
        let written = (written / self.source.description().rows.max(1) as f64).min(1.0);
        if matches!(self.sorting, Sorting::Whole(_)) { (2.0 * read + written) / 3.0 } else { read }
    }

    /// Does a little more, and gives the track once that is all.
    pub fn step(&mut self, input: &str, settings: &Settings) -> Result<Option<Track>, ReadError> {
        let Segmenting { scan, report, sorting, writer, .. } = self;
        let mut read = || {
            let Some(reading) = scan else { return Ok(None) };
            let (Piece { table, rejected, rejected_count }, has_ended) =
                read_piece(&mut **reading).map_err(|error| Error::Reading(input.into(), error))?;
            report.reject(rejected, rejected_count);
            scan.take_if(|_| has_ended);
            Ok(Some(table))
        };
        let unwritten = |error: io::Error| not_set_aside(error.kind());
        let piece = match sorting {
            Sorting::None => read(),
            Sorting::Whole(order) => order.next(read),
            Sorting::Near(order) => match read().map(|piece| order.next(piece)) {
                Ok(Ok(piece)) => Ok(piece),
                Err(error) => Err(error),
                Ok(Err(TooLate)) => {
                    *sorting = Sorting::Whole(TimeOrder::new(settings.cursors.clone()).into());
                    (*scan, *report) = (Some(self.source.scan(&IN_PIECES)?), Report::default());
                    return writer.iter_mut().try_for_each(SegmentWriter::start_over).map(|()| None).map_err(unwritten);
                }
            },
        };
        match piece {
            Err(Error::Reading(_, error)) => Err(error),
            Err(Error::Cursor(podium_cursors::Error::Spill(error))) => Err(unwritten(error)),
            Err(error) => Err(not_set_aside(error.reason())),
            Ok(Some(table)) => writer.iter_mut().try_for_each(|it| it.add(&table)).map(|()| None).map_err(unwritten),
            Ok(None) => {
                let segments = writer.take().expect("a load ends once").finish().map_err(unwritten)?;
                Ok(Some(Track::of_segments(input.into(), segments, self.arrival == Arrival::AsWritten)))
            }
        }
    }
}
