//! A scan, taken a piece at a time.

use crate::error::Error;
use crate::news::News;
use podium_data::Table;
use podium_formats::{Piece, ReadError, Scan, ScanRequest, TableSource};

const PIECE_BYTES: usize = 128 << 10;

/// The next rows of a scan, and whether they are its last.
pub fn read_piece(scan: &mut dyn Scan) -> Result<(Piece, bool), ReadError> {
    loop {
        let has_ended = scan.step()?;
        if has_ended || scan.held_bytes() >= PIECE_BYTES {
            return Ok((scan.take(), has_ended));
        }
    }
}

pub struct Pieces {
    input: String,
    /// Of the file, if there is just one.
    label: String,
    /// Until its end.
    scan: Option<Box<dyn Scan>>,
}

impl Pieces {
    pub fn new(input: &str, label: &str, source: &dyn TableSource, request: &ScanRequest) -> Result<Self, Error> {
        let scan = source.scan(request).map_err(|error| Error::Reading(input.into(), error))?;
        Ok(Pieces { input: input.into(), label: label.into(), scan: Some(scan) })
    }

    /// `None` after the last. A piece may be empty.
    pub fn next(&mut self, news: &mut Vec<News>) -> Result<Option<Table>, Error> {
        let Some(scan) = &mut self.scan else { return Ok(None) };
        let (Piece { table, rejected, rejected_count }, has_ended) =
            read_piece(&mut **scan).map_err(|error| Error::Reading(self.label.clone(), error))?;
        news.extend(News::rejected(&self.input, rejected, rejected_count));
        self.scan.take_if(|_| has_ended);
        Ok(Some(table))
    }

    /// The input, and how far it has been read. `None` once that is all.
    pub fn progress(&self) -> Option<(&str, f64)> {
        Some((&self.input, self.scan.as_ref()?.progress()))
    }
}
