//! The rows of one source, in the order in which they play.

use std::ops::Range;
use std::sync::Arc;

use super::segments::Segments;
use podium_data::{Field, Micros, Table, Value, clocks_after};
use podium_formats::{ReadError, append_rows, conform};

#[derive(Clone, Default)]
pub struct Track {
    pub input: String,
    /// Whether rows may follow that the merge has to wait for.
    pub(crate) is_open: bool,
    /// Other rows look these up.
    pub(crate) is_looked_up: bool,
    table: Arc<Table>,
    /// Where rows play as they arrived, so that their times may be out of order: the clock just after each.
    clocks: Option<Vec<Micros>>,
    /// Its rows play as they arrived, though no more will come.
    is_whole_file: bool,
    /// Where the rows were sorted: the place of each in its file.
    places: Vec<u32>,
    /// Rows that are no longer held. They still count in positions.
    forgotten: usize,
    /// Where these have the rows, `table` and `clocks` are empty, and only say what the rows are like.
    segments: Option<Arc<Segments>>,
}

impl Track {
    /// Sorts the rows by time. Equal times keep their order.
    pub fn of_file(input: String, table: Table) -> Self {
        let mut track = Track { input, ..Track::default() };
        track.replace(table, None);
        track
    }

    /// For a timed file whose rows arrive in this order of their places or, if it is empty, as they stand.
    pub(crate) fn of_arrivals(input: String, mut table: Table, places: Vec<u32>) -> Self {
        if !places.is_empty() {
            reorder(&mut table, &places);
        }
        let clocks = table.times.as_ref().map(|times| clocks_after(None, times).collect());
        Track { input, table: table.into(), clocks, is_whole_file: true, places, ..Track::default() }
    }

    pub fn of_feed(input: String) -> Self {
        let table = Arc::new(Table::blank(&[], true));
        Track { input, table, clocks: Some(Vec::new()), ..Track::default() }
    }

    pub(crate) fn of_segments(input: String, segments: Segments, is_as_written: bool) -> Self {
        let blank = Table::blank(&segments.outline().fields, segments.outline().times.is_some());
        let (clocks, segments) = (blank.times.clone().filter(|_| is_as_written), Some(segments.into()));
        Track { input, table: blank.into(), clocks, is_whole_file: true, segments, ..Track::default() }
    }

    pub fn fields(&self) -> &[Field] {
        &self.table.fields
    }

    /// The rows that it holds, without those that it has forgotten.
    #[inline]
    pub fn len(&self) -> usize {
        self.segments.as_ref().map_or(self.table.len(), |segments| segments.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn is_timed(&self) -> bool {
        self.table.times.is_some()
    }

    pub fn is_segmented(&self) -> bool {
        self.segments.is_some()
    }

    /// All its rows. Only a file in the page can be segmented.
    pub fn table(&self) -> &Arc<Table> {
        assert!(!self.is_segmented(), "segments are visited");
        &self.table
    }

    /// For guesses: all its rows or, if it is segmented, the newest after a sample of the others.
    pub fn outline(&self) -> &Table {
        self.segments.as_ref().map_or(&self.table, |segments| segments.outline())
    }

    /// Gives `visit` each table that has some of these rows, their places in it, and the row that it starts with.
    #[inline]
    pub fn visit(&self, rows: Range<usize>, mut visit: impl FnMut(&Table, Range<usize>, usize)) {
        match &self.segments {
            Some(segments) => segments.visit(rows, &mut visit),
            None if rows.is_empty() => {}
            None => visit(&self.table, rows, 0),
        }
    }

    pub fn row(&self, row: usize) -> Arc<[Value]> {
        self.segments.as_ref().map_or_else(|| self.table.values(row).collect(), |segments| segments.row(row))
    }

    /// A row's own time.
    #[inline]
    pub fn time(&self, row: usize) -> Option<Micros> {
        let times = self.table.times.as_ref()?;
        Some(self.segments.as_ref().map_or_else(|| times[row], |segments| segments.time(row)))
    }

    /// When a row plays, which never falls from one to the next. `None` past the last, or in an untimed source.
    #[inline]
    pub fn clock(&self, row: usize) -> Option<Micros> {
        self.with_clocks_from(row, |clocks| clocks.first().copied())
    }

    /// When its first and its last rows play.
    pub fn span(&self) -> Option<(Micros, Micros)> {
        self.clock(0).zip(self.clock(self.len().checked_sub(1)?))
    }

    /// The rows' own times, each once for a run of rows that share it.
    pub fn moments(&self) -> impl Iterator<Item = Micros> + Clone {
        let mut last = None;
        (0..self.len()).map_while(|row| self.time(row)).filter(move |&time| last.replace(time) != Some(time))
    }

    /// How many of the first rows are untimed, or play at a time that passes a test.
    pub fn rows_playing(&self, passes: impl Fn(Micros) -> bool) -> usize {
        match (self.held_clocks(), &self.segments) {
            (None, _) => self.len(),
            (Some(clocks), None) => clocks.partition_point(|&clock| passes(clock)),
            (Some(_), Some(segments)) => segments.count(&passes),
        }
    }

    /// `read` gets the clocks of some rows from this one on: at least one, if there is any.
    #[inline]
    pub(super) fn with_clocks_from<T>(&self, row: usize, read: impl FnOnce(&[Micros]) -> T) -> T {
        match &self.segments {
            Some(segments) if self.is_timed() && row < segments.len() => segments.with_clocks_from(row, read),
            _ => read(self.held_clocks().and_then(|clocks| clocks.get(row..)).unwrap_or_default()),
        }
    }

    #[inline]
    fn held_clocks(&self) -> Option<&[Micros]> {
        self.clocks.as_deref().or(self.table.times.as_deref())
    }

    pub(crate) fn failure(&self) -> Option<&ReadError> {
        self.segments.as_ref()?.failure()
    }

    /// As a cursor reads it.
    pub fn in_file_order(&self) -> Arc<Table> {
        if self.places.is_empty() {
            return self.table().clone();
        }
        // The places have gaps where later rows were dropped.
        let mut order = vec![u32::MAX; self.places.iter().max().map_or(0, |&last| last as usize + 1)];
        self.places.iter().zip(0..).for_each(|(&place, row)| order[place as usize] = row);
        order.retain(|&row| row != u32::MAX);
        let mut table = Table::clone(&self.table);
        reorder(&mut table, &order);
        table.into()
    }

    pub fn is_feed(&self) -> bool {
        self.plays_as_arrived() && !self.is_whole_file
    }

    /// Whether its rows can be out of time order.
    pub fn plays_as_arrived(&self) -> bool {
        self.clocks.is_some()
    }

    pub fn forgotten(&self) -> usize {
        self.forgotten
    }

    pub fn bytes(&self) -> usize {
        let order = size_of_val(self.clocks.as_deref().unwrap_or_default()) + size_of_val(&self.places[..]);
        self.table.bytes() + order + self.segments.as_ref().map_or(0, |segments| segments.bytes())
    }

    /// Adds timed rows to a feed, each with the clock after its arrival. Earlier rows take their fields.
    pub fn append(&mut self, rows: &Table, clocks: &[Micros]) {
        self.conform(&rows.fields);
        append_rows(rows, 0..rows.len(), Arc::make_mut(&mut self.table));
        self.clocks.get_or_insert_default().extend(clocks);
    }

    pub(crate) fn conform(&mut self, fields: &[Field]) {
        if self.table.fields != fields {
            conform(Arc::make_mut(&mut self.table), fields);
        }
    }

    /// Forgets the rows that it holds, for those that come next. Without `clocks`, they are sorted by time.
    pub(crate) fn replace(&mut self, mut table: Table, clocks: Option<Vec<Micros>>) {
        self.places = if clocks.is_none() { sort_by_time(&mut table) } else { Vec::new() };
        self.forgotten += self.table.len();
        (self.table, self.clocks) = (table.into(), clocks);
    }

    /// For rows that are in the order of their file.
    pub(crate) fn drop_times(&mut self) {
        Arc::make_mut(&mut self.table).times = None;
    }

    /// Drops the rows that play after a time.
    pub(crate) fn end_at(&mut self, time: Micros) {
        let kept = self.rows_playing(|at| at <= time);
        if kept < self.table.len() {
            let mut table = Table::default();
            append_rows(&self.table, 0..kept, &mut table);
            self.clocks.iter_mut().for_each(|clocks| clocks.truncate(kept));
            self.places.truncate(kept);
            self.table = table.into();
        }
    }

    /// Drops the oldest rows, and the strings that only they used.
    pub(crate) fn forget(&mut self, rows: usize) {
        if rows > 0 {
            let mut table = Table::default();
            append_rows(&self.table, rows..self.table.len(), &mut table);
            self.clocks.iter_mut().for_each(|clocks| *clocks = clocks.split_off(rows));
            (self.table, self.places, self.forgotten) = (table.into(), Vec::new(), self.forgotten + rows);
        }
    }

    /// As [`Track::rows_playing`], counting forgotten rows.
    pub(super) fn count(&self, passes: impl Fn(Micros) -> bool) -> usize {
        self.forgotten + self.rows_playing(passes)
    }
}

/// Equal times keep their order. Gives the place that each row had, or nothing if none has moved.
pub fn sort_by_time(table: &mut Table) -> Vec<u32> {
    let Some(times) = table.times.as_ref().filter(|times| !times.is_sorted()) else { return Vec::new() };
    let mut order: Vec<(Micros, u32)> = times.iter().copied().zip(0..).collect();
    order.sort_unstable();
    let places = Vec::from_iter(order.iter().map(|&(_, row)| row));
    drop(order);
    reorder(table, &places);
    places
}

fn reorder(table: &mut Table, order: &[u32]) {
    fn pick<T: Copy>(items: &mut Vec<T>, order: &[u32]) {
        *items = order.iter().map(|&row| items[row as usize]).collect();
    }
    table.columns.iter_mut().for_each(|column| pick(column, order));
    table.times.iter_mut().for_each(|times| pick(times, order));
    pick(&mut table.lines, order);
}

#[cfg(test)]
mod tests {
    use super::*;
    use podium_data::Cell;

    #[test]
    fn sorting_moves_whole_rows_keeps_ties_in_order_and_can_be_undone() {
        let columns = vec![[1, 2, 3, 4].map(Cell).into()];
        let file = Table { times: Some(vec![5, 3, 5, 3]), lines: vec![1, 2, 3, 4], columns, ..Table::default() };
        let track = Track::of_file(String::new(), file.clone());
        assert_eq!(track.held_clocks(), Some(&[3, 3, 5, 5][..]));
        assert_eq!(
            (&track.table.lines[..], &track.table.columns[0][..]),
            (&[2, 4, 1, 3][..], &[2, 4, 1, 3].map(Cell)[..])
        );
        let restored = track.in_file_order();
        assert_eq!((&restored.times, &restored.lines, &restored.columns), (&file.times, &file.lines, &file.columns));
    }
}
