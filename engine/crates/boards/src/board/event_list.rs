//! The events behind a row, as one table.

use std::collections::HashMap;

use podium_data::zones::TimeZone;
use podium_data::{Field, Micros, Type};
use podium_model::TablePage;
use podium_runtime::Store;

use crate::dates::{PlainDates, pinned};
use crate::show;

const EVENTS_SHOWN: usize = 200;

#[derive(Default)]
pub struct EventList {
    count: u32,
    /// Each is when it played, its track and its row.
    newest: Vec<(Option<Micros>, usize, usize)>,
}

impl EventList {
    pub fn add(&mut self, store: &Store, track: usize, row: usize) {
        self.count += 1;
        self.newest.push((store.tracks[track].time(row), track, row));
    }

    /// To be called after each lot of additions.
    pub fn keep_newest(&mut self) {
        self.newest.sort_unstable_by(|a, b| b.cmp(a));
        self.newest.truncate(EVENTS_SHOWN);
    }

    /// `tracks` are those that the events may come from. Where they differ in their columns, each row says its input.
    pub fn page<'s>(&self, tracks: &[usize], store: &'s Store, dates: &PlainDates, zone: &TimeZone) -> TablePage {
        let fields_of = |track: usize| store.tracks[track].fields();
        let is_mixed = tracks.iter().any(|&track| fields_of(track) != fields_of(tracks[0]));
        let (mut fields, mut places) = (Vec::<Field>::new(), HashMap::new());
        // For each track: where each of its columns is shown, and the zone of its plain dates.
        let mut layouts = HashMap::new();
        for &track in tracks {
            let column = |field: &'s Field| {
                let place = *places.entry(&field.name).or_insert(fields.len());
                fields.extend((place == fields.len()).then(|| field.clone()));
                (place, dates.zone_of(&store.tracks[track].input, &field.name))
            };
            layouts.insert(track, Vec::from_iter(fields_of(track).iter().map(column)));
        }
        let cells = |&(_, track, row): &(Option<Micros>, usize, usize)| {
            let (layout, track, mut cells) = (&layouts[&track], &store.tracks[track], vec![None; fields.len()]);
            for (value, &(place, date_zone)) in track.row(row).iter().zip(layout) {
                cells[place] = show::cell(&pinned(value.clone(), date_zone), zone);
            }
            is_mixed.then(|| Some(track.input.clone())).into_iter().chain(cells).collect()
        };
        let rows = self.newest.iter().map(cells).collect();
        fields.splice(..0, is_mixed.then(|| Field::new("input", Type::Text)));
        TablePage { columns: show::columns(&fields), row_count: self.count, rows, ..TablePage::default() }
    }
}
