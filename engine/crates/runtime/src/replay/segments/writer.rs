//! Cuts a track's rows into segments, and writes them.

use std::io::{self, SeekFrom};
use std::sync::OnceLock;

use super::outline::Sampler;
use super::recent::Recent;
use super::{Entry, RECENT_ROWS_BYTES, RECENT_TABLES_BYTES, RECENT_TIMES_BYTES, Segments, codec};
use podium_cursors::SpillFile;
use podium_data::Table;
use podium_formats::append_rows;

/// A segment of long rows ends here, before it has its full number of them.
const SEGMENT_BYTES: usize = 4 << 20;

/// Takes rows in the order in which they are to play.
pub struct SegmentWriter {
    written: Segments,
    segment_rows: usize,
    filling: Table,
    sampler: Sampler,
}

impl SegmentWriter {
    /// `blank` has no rows, and says what they will be like. About `all_rows` will come.
    pub fn new(file: Box<dyn SpillFile>, blank: Table, all_rows: usize, segment_rows: usize) -> Self {
        let written = Segments {
            index: Vec::new(),
            file: file.into(),
            failure: OnceLock::new(),
            outline: blank,
            tables: Recent::new(RECENT_TABLES_BYTES),
            times: Recent::new(RECENT_TIMES_BYTES),
            rows: Recent::new(RECENT_ROWS_BYTES),
        };
        SegmentWriter { written, segment_rows, filling: Table::default(), sampler: Sampler::new(all_rows) }
    }

    pub fn len(&self) -> usize {
        self.written.len()
    }

    /// Forgets every row that it has had.
    pub fn start_over(&mut self) -> io::Result<()> {
        self.written.index.clear();
        (self.filling, self.sampler) = (Table::default(), Sampler::new(self.sampler.all_rows));
        self.written.file.get_mut().expect("nothing panics holding it").seek(SeekFrom::Start(0)).map(drop)
    }

    pub fn add(&mut self, table: &Table) -> io::Result<()> {
        let mut start = 0;
        while start < table.len() {
            let end = table.len().min(start + self.segment_rows - self.filling.len());
            append_rows(table, start..end, &mut self.filling);
            if self.filling.len() == self.segment_rows || self.filling.bytes() >= SEGMENT_BYTES {
                self.end_segment()?;
            }
            start = end;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Segments> {
        if !self.filling.is_empty() {
            self.end_segment()?;
        }
        let SegmentWriter { mut written, sampler, .. } = self;
        if !written.index.is_empty() {
            written.outline = sampler.finish((0..written.index.len()).rev().map(|segment| written.table(segment)));
        }
        Ok(written)
    }

    fn end_segment(&mut self) -> io::Result<()> {
        let (table, mut bytes) = (std::mem::take(&mut self.filling), Vec::new());
        let time_bytes = codec::encode(&table, &mut bytes);
        self.written.file.get_mut().expect("nothing panics holding it").write_all(&bytes)?;
        self.sampler.add(&table);
        let (first, before) = (self.len(), self.written.index.last());
        let clock = table.times.iter().flatten().copied().chain(before.map(|it| it.clock)).max().unwrap_or(0);
        let offset = before.map_or(0, |it| it.offset + it.bytes as u64);
        let rows = first..first + table.len();
        self.written.index.push(Entry { rows, clock, offset, time_bytes, bytes: bytes.len() });
        Ok(())
    }
}
