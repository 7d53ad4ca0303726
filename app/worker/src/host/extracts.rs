//! An input's rows as a file of their own: a feed's events, or just the columns that results depend on.
//!
//! Each is read back before it is handed over, so that it cannot give another board than the data that it stands for.

use std::sync::Arc;

use podium_data::{Field, Table, Type, Value};
use podium_formats::{Description, RowFormat, RowWriter};
use podium_language::plan::OPCODE_COLUMN;
use podium_protocol::{Extract, Holding, Order, Origin, ReadOptions, Reply, Source, TileKind, TimeColumn};
use podium_runtime::{LoadedInput, Mode, Session, Settings, Track};

use super::Host;
use crate::sources;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Kept,
    /// The program names it, and so needs it to be there, but no result depends on it.
    Blank,
    LeftOut,
}

/// What is to be written of one input.
struct Cut<'a> {
    table: Arc<Table>,
    loaded: &'a LoadedInput,
    parts: Vec<Part>,
    /// The column that holds just the rows' times.
    own_time: Option<usize>,
    /// The one that is added for them, or so that the file has any.
    added: Option<Field>,
}

impl Host {
    pub(super) fn holdings(&self) -> Vec<Holding> {
        let holding = |(index, (track, loaded)): (usize, (&Track, &LoadedInput))| {
            let own = Vec::from_iter(self.sources.iter().filter(|it| self.session.track_of(it.id) == Some(index)));
            let is_brought = own.iter().all(|it| matches!(it.origin, Origin::File | Origin::Feed(_)));
            let mut uses = self.session.program_inputs().iter();
            let is_for_cursors = uses.any(|it| it.is_cursor && it.name.eq_ignore_ascii_case(&track.input));
            let fields = track.fields().iter().enumerate();
            let Description { time_field, time_column, period, .. } = &loaded.description;
            let is_time =
                |name: &String| period.iter().flat_map(|it| &it.columns).chain(time_column).any(|it| it == name);
            let is_read =
                |at, name: &String| *time_field == Some(at) || is_time(name) || self.reads(&track.input, name);
            Holding {
                input: track.input.clone(),
                sources: own.iter().map(|source| source.id).collect(),
                rows: track.len() as u64,
                columns: fields.map(|(at, field)| (field.name.clone(), is_read(at, &field.name))).collect(),
                can_be_cut: is_brought && !is_for_cursors && !track.is_segmented(),
            }
        };
        self.session.loaded().enumerate().map(holding).collect()
    }

    fn reads(&self, input: &str, column: &str) -> bool {
        let Some(run) = self.session.run() else { return true };
        let asked = self.chosen.asked();
        let mut lists = asked.dashboard.tiles.iter().filter(|tile| tile.kind == TileKind::Rows);
        let is_listed =
            lists.any(|tile| asked.question_of(tile).is_some_and(|it| it.input.eq_ignore_ascii_case(input)));
        let mut planned = run.plan.inputs.iter().enumerate().filter(|(_, it)| it.name.eq_ignore_ascii_case(input));
        let is_read = planned.any(|(index, planned)| {
            let mut fields = planned.fields.iter().filter(|it| it.name.trim().eq_ignore_ascii_case(column.trim()));
            fields.any(|field| run.flow().reads(index, &field.name))
        });
        is_listed || is_read || column.eq_ignore_ascii_case(OPCODE_COLUMN)
    }

    /// Of every feed and, with `is_lean`, of every file that can be cut.
    pub(super) fn send_extracts(&mut self, is_lean: bool) {
        let extracts = match self.flaw() {
            Some(flaw) => Err(flaw.reason()),
            None => self.extracts(is_lean),
        };
        self.reply(Reply::Extracts(extracts));
    }

    fn extracts(&self, is_lean: bool) -> Result<Vec<Extract>, String> {
        let mut extracts = Vec::new();
        for (holding, (track, loaded)) in self.holdings().into_iter().zip(self.session.loaded()) {
            if !(loaded.is_feed() || is_lean && holding.can_be_cut) || holding.columns.is_empty() {
                continue;
            }
            let cut = self.cut(&holding, track, loaded, is_lean && holding.can_be_cut);
            // CSV keeps a number's unit, and JSON tells empty text from none.
            let extract =
                [RowFormat::Csv, RowFormat::JsonLines].into_iter().find_map(|it| self.extract(&holding, &cut, it));
            extracts.push(extract.ok_or_else(|| {
                format!("Written out by themselves, the rows of {} would not read back as they are.", holding.input)
            })?);
        }
        Ok(extracts)
    }

    fn cut<'a>(&self, holding: &Holding, track: &Track, loaded: &'a LoadedInput, is_lean: bool) -> Cut<'a> {
        let table = track.in_file_order();
        let texts = self.session.program().files.iter().map(|(_, text)| text.as_str());
        let program = texts.chain([self.session.text()]).collect::<String>().to_lowercase();
        let part = |(name, is_read): &(String, bool)| match *is_read || !is_lean {
            true => Part::Kept,
            false if names(&program, &name.to_lowercase()) => Part::Blank,
            false => Part::LeftOut,
        };
        let parts = Vec::from_iter(holding.columns.iter().map(part));
        let holds_times = |&column: &usize| {
            let times = table.times.iter().flatten();
            table.fields[column].ty == Type::Time && table.columns[column].iter().map(|cell| &cell.0).eq(times)
        };
        let own_time = loaded.description.time_field.filter(holds_times);
        let added = match (&table.times, own_time) {
            (Some(_), None) => Some(("time", Type::Time)),
            _ => (!parts.contains(&Part::Kept)).then_some(("row", Type::Int)),
        };
        let is_taken = |name: &str| table.fields.iter().any(|field| field.name.eq_ignore_ascii_case(name));
        let added = added.map(|(name, ty)| Field::new(podium_protocol::input_name(name, is_taken), ty));
        Cut { table, loaded, parts, own_time, added }
    }

    fn extract(&self, holding: &Holding, cut: &Cut, format: RowFormat) -> Option<Extract> {
        let first = self.sources.iter().find(|source| holding.sources.contains(&source.id))?;
        let (text, is_csv) = (Arc::new(cut.text(format, &self.dates)), format == RowFormat::Csv);
        let time = cut.own_time.map(|at| &cut.table.fields[at]).or(cut.added.as_ref().filter(|it| it.ty == Type::Time));
        let is_unsorted_feed = cut.loaded.is_feed() && !cut.table.times.iter().flatten().is_sorted();
        let mut options = ReadOptions {
            time: time.map_or(TimeColumn::None, |field| TimeColumn::Named(field.name.clone())),
            zone: first.options.zone.clone(),
            separator: is_csv.then_some(','),
            decimal_mark: Some('.'),
            header_line: is_csv.then_some(1),
            order: if is_unsorted_feed { Order::AsArrived } else { first.options.order },
            ..ReadOptions::default()
        };
        // A type is only given where it would be guessed otherwise, since digits that are told to be text stop counting.
        for _ in 0..2 {
            let source = Source { origin: Origin::File, options: options.clone(), ..first.clone() };
            let copy = self.read_back(&source, text.clone())?;
            let is_mistyped = |field: &&Field| !copy.fields.contains(field);
            let mistyped = Vec::from_iter(cut.written().map(|(_, field)| field).filter(is_mistyped));
            if mistyped.is_empty() {
                let name = format!("{}.{}", holding.input, if is_csv { "csv" } else { "jsonl" });
                let text = cut.equals(&copy).then(|| Arc::unwrap_or_clone(text))?;
                return Some(Extract { sources: holding.sources.clone(), name, text, options });
            }
            options.types = mistyped.iter().map(|field| (field.name.clone(), field.ty.to_string())).collect();
        }
        None
    }

    fn read_back(&self, source: &Source, text: Arc<String>) -> Option<Arc<Table>> {
        let mut session = Session::new(Settings { memory_bytes: self.session.room(), ..Settings::new(Mode::Seekable) });
        session.set_files(self.session.program().files.clone());
        session.set_program(self.session.text());
        session.set_sources(vec![sources::spec(source, Some(text), 0.0)]);
        while !session.read_sources() {}
        session.loaded().next().map(|(track, _)| track.in_file_order())
    }
}

/// Whether `name` stands in `text`, and not as a part of a longer word.
fn names(text: &str, name: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter))
}

impl Cut<'_> {
    fn written(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.table.fields.iter().enumerate().filter(|(column, _)| self.parts[*column] != Part::LeftOut)
    }

    fn text(&self, format: RowFormat, dates: &podium_boards::PlainDates) -> String {
        let fields = Vec::from_iter(self.added.iter().chain(self.written().map(|(_, field)| field)).cloned());
        let notation = |(column, field): (usize, &Field)| (column, self.loaded.description.notation(&field.name));
        let (mut writer, notations) = (RowWriter::new(format, &fields), Vec::from_iter(self.written().map(notation)));
        for row in 0..self.table.len() {
            let added = self.added.iter().map(|field| match &self.table.times {
                Some(times) if field.ty == Type::Time => podium_boards::pinned(Value::Time(times[row]), dates.clock),
                _ => Value::Int(1),
            });
            let own = notations.iter().map(|&(column, notation)| {
                let unit = notation.and_then(|it| it.unit).filter(|_| format == RowFormat::Csv);
                match (self.table.value(row, column), unit) {
                    (Value::Null, _) => Value::Null,
                    _ if self.parts[column] == Part::Blank => Value::Null,
                    (value @ Value::Text(_), _) => value,
                    (value, Some(unit)) => Value::Text(format!("{value}{unit}").into()),
                    (value, None) => podium_boards::pinned(value, notation.and_then(|it| it.zone_of_dates())),
                }
            });
            writer.row_as_written(added.chain(own), &fields);
        }
        writer.into_text()
    }

    fn equals(&self, copy: &Table) -> bool {
        let is_same = |(column, field): (usize, &Field)| {
            let copied = copy.fields.iter().position(|it| it == field);
            copied.is_some_and(|at| (0..copy.len()).all(|row| copy.value(row, at) == self.table.value(row, column)))
        };
        let mut kept = self.written().filter(|(column, _)| self.parts[*column] == Part::Kept);
        copy.len() == self.table.len() && copy.times == self.table.times && kept.all(is_same)
    }
}
