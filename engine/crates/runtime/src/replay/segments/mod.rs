//! The rows of a track that is too large for memory: segments in a file, and an index of their times.

mod codec;
mod outline;
mod recent;
mod writer;

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use self::recent::Recent;
pub use self::writer::SegmentWriter;
use podium_cursors::SpillFile;
use podium_data::{Cell, Micros, Table, Value, clocks_after};
use podium_formats::ReadError;

const RECENT_TABLES_BYTES: usize = 128 << 20;
const RECENT_TIMES_BYTES: usize = 16 << 20;
/// The events that a view lists may each lie in another segment, and it asks for them at every frame.
const RECENT_ROWS_BYTES: usize = 1 << 20;

struct Entry {
    rows: Range<usize>,
    /// The newest time up to its last row.
    clock: Micros,
    offset: u64,
    time_bytes: usize,
    bytes: usize,
}

struct Times {
    own: Vec<Micros>,
    /// For each row, the newest time so far.
    clocks: Vec<Micros>,
}

pub struct Segments {
    index: Vec<Entry>,
    file: Mutex<Box<dyn SpillFile>>,
    failure: OnceLock<ReadError>,
    /// It also says what the rows are like.
    outline: Table,
    tables: Recent<Table>,
    times: Recent<Times>,
    rows: Recent<[Value]>,
}

impl Segments {
    /// The most that they hold in memory, but for their index.
    pub const WORKING_BYTES: usize = RECENT_TABLES_BYTES + RECENT_TIMES_BYTES + RECENT_ROWS_BYTES + 4 * outline::BYTES;

    pub fn len(&self) -> usize {
        self.index.last().map_or(0, |last| last.rows.end)
    }

    pub fn bytes(&self) -> usize {
        Self::WORKING_BYTES + size_of_val(&self.index[..])
    }

    pub fn outline(&self) -> &Table {
        &self.outline
    }

    /// Why a segment could not be read back. Its rows have been given as NULLs, so no result of them is right.
    pub fn failure(&self) -> Option<&ReadError> {
        self.failure.get()
    }

    pub fn visit(&self, mut rows: Range<usize>, visit: &mut dyn FnMut(&Table, Range<usize>, usize)) {
        while !rows.is_empty() {
            let (segment, row) = self.locate(rows.start);
            let (first, end) = (self.index[segment].rows.start, self.index[segment].rows.end.min(rows.end));
            visit(&self.table(segment), row..end - first, first);
            rows.start = end;
        }
    }

    pub fn row(&self, row: usize) -> Arc<[Value]> {
        self.rows.get(row, || {
            let (segment, row) = self.locate(row);
            let values: Arc<[Value]> = self.table(segment).values(row).collect();
            let texts = values.iter().map(|value| if let Value::Text(text) = value { text.len() } else { 0 });
            let bytes = size_of_val(&*values) + texts.sum::<usize>();
            (values, bytes)
        })
    }

    pub fn time(&self, row: usize) -> Micros {
        let (segment, row) = self.locate(row);
        self.times(segment).own[row]
    }

    /// `read` gets the clocks from a row to the end of its segment.
    pub fn with_clocks_from<T>(&self, row: usize, read: impl FnOnce(&[Micros]) -> T) -> T {
        let (segment, row) = self.locate(row);
        read(&self.times(segment).clocks[row..])
    }

    /// How many of the first rows have a clock that passes the test.
    pub fn count(&self, passes: &dyn Fn(Micros) -> bool) -> usize {
        let segment = self.index.partition_point(|entry| passes(entry.clock));
        let within = || self.times(segment).clocks.partition_point(|&clock| passes(clock));
        self.index.get(segment).map_or(self.len(), |entry| entry.rows.start + within())
    }

    fn locate(&self, row: usize) -> (usize, usize) {
        let segment = self.index.partition_point(|entry| entry.rows.end <= row);
        (segment, row - self.index[segment].rows.start)
    }

    fn table(&self, segment: usize) -> Arc<Table> {
        self.tables.get(segment, || {
            let (entry, fields, is_timed) = (&self.index[segment], &self.outline.fields, self.outline.times.is_some());
            let rows = entry.rows.len();
            let table = match self.read(entry.offset, entry.bytes) {
                Some(bytes) => codec::decode(&bytes, rows, fields, is_timed),
                None => Table {
                    fields: fields.clone(),
                    columns: vec![vec![Cell::NULL; rows]; fields.len()],
                    times: is_timed.then(|| self.times(segment).own.clone()),
                    lines: vec![0; rows],
                    ..Table::default()
                },
            };
            let bytes = table.bytes();
            (table.into(), bytes)
        })
    }

    fn times(&self, segment: usize) -> Arc<Times> {
        self.times.get(segment, || {
            let (entry, before) = (&self.index[segment], self.index[..segment].last());
            let own = match self.read(entry.offset, entry.time_bytes) {
                Some(bytes) => codec::decode_times(&bytes, entry.rows.len()),
                None => vec![entry.clock; entry.rows.len()],
            };
            let clocks = clocks_after(before.map(|it| it.clock), &own).collect();
            (Times { own, clocks }.into(), 2 * entry.rows.len() * size_of::<Micros>())
        })
    }

    fn read(&self, offset: u64, len: usize) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (self.file.lock().expect("nothing panics holding it"), vec![0; len]);
        let outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        let failed = |error| format!("its rows were set aside, and could not be read back ({error}); open it again");
        outcome.map_err(|error| self.failure.set(ReadError::Refused(failed(error)))).ok().map(|()| bytes)
    }
}
