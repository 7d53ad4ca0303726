//! Parquet and Arrow as a source of tables.
//!
//! Their columns come with types, and only those that a scan wants are read. Which one tells the time is a matter for
//! the same survey as in text. So the few columns that could have a say in that go through it, written out as text.

use std::sync::Arc;

use super::answer;
use super::rows::{Files, Parts, field_of, write_cell};
use crate::text::{ValueReader, ValueSurvey, may_tell_the_time};
use crate::typed::TypedScan;
use crate::{Conversion, Description, File, Options, Piece, ReadError, Scan, ScanRequest, Schema, TableSource};
use crate::{Setting, TimeColumn, find_column, retain_rows};
use podium_data::limits::{COLUMNS, TABLE_BYTES};
use podium_data::{Field, Table, Type};
use podium_decoder_api::{Column, Decoders, Format, Job, Kind, Layout};

pub struct ColumnarSurvey {
    files: Arc<Files>,
    format: Format,
    options: Options,
    /// The columns that are surveyed.
    dated: Vec<usize>,
    survey: ValueSurvey,
    parts: Parts,
    rows_read: u64,
}

impl ColumnarSurvey {
    pub fn new(
        files: Vec<File>,
        format: Format,
        options: &Options,
        decoders: Arc<dyn Decoders>,
    ) -> Result<Self, ReadError> {
        let describe = |file: File| {
            let job = Job::Describe { limit: options.max_file_bytes.unwrap_or(u64::MAX) };
            let layout: Layout =
                answer(&mut decoders.start(job, file.bytes.clone())).map_err(|why| file.unreadable(&why))?;
            Ok((file, layout))
        };
        let files = Files { files: files.into_iter().map(describe).collect::<Result<_, ReadError>>()?, decoders };
        let (columns, rows) = (files.columns(), files.row_count());
        let shape = |columns: &[Column]| Vec::from_iter(columns.iter().map(|it| (it.name.clone(), it.kind)));
        if let Some((file, _)) = files.files.iter().find(|(_, layout)| shape(&layout.columns) != shape(columns)) {
            return Err(file.unreadable("its columns or their types are not those of the input's first file"));
        }
        if columns.len() > COLUMNS {
            return Err(files.files[0].0.unreadable(&format!("it has more columns than the limit of {COLUMNS}")));
        }
        // A few bytes can stand for any number of rows, and a host with a limit holds them all.
        if options.max_file_bytes.is_some() && rows.saturating_mul(8 * (columns.len() as u64 + 2)) > TABLE_BYTES {
            return Err(ReadError::OutOfMemory { rows, columns: columns.len() });
        }
        let (dated, of_times) = dated_columns(columns, options)?;
        let survey = ValueSurvey::new(dated.iter().map(|&column| columns[column].name.as_str()), &of_times)?;
        let parts = if dated.is_empty() { Box::new(std::iter::empty()) } else { files.parts(dated.clone()) };
        Ok(ColumnarSurvey {
            files: Arc::new(files),
            format,
            options: options.clone(),
            dated,
            survey,
            parts,
            rows_read: 0,
        })
    }

    pub fn step(&mut self) -> Result<Option<Arc<dyn TableSource>>, ReadError> {
        let Some(part) = self.parts.next().transpose()? else { return self.source().map(Some) };
        let places =
            Vec::from_iter(self.dated.iter().enumerate().map(|(at, &it)| (at, at, self.files.columns()[it].kind)));
        for_each_row(&part, &places, |line, values| self.survey.row(line, values));
        self.rows_read += part.len() as u64;
        Ok(None)
    }

    pub fn columns(&self) -> Vec<String> {
        self.files.columns().iter().map(|column| column.name.clone()).collect()
    }

    pub fn progress(&self) -> f64 {
        (self.rows_read as f64 / self.files.row_count().max(1) as f64).min(1.0)
    }

    fn source(&self) -> Result<Arc<dyn TableSource>, ReadError> {
        let schema = self.survey.schema()?;
        let of_times = schema.description();
        let mut stored: Vec<Field> = self.files.columns().iter().map(field_of).collect();
        let is_time = |field: &Field| of_times.fields.contains(&Field::new(&field.name, Type::Time));
        stored.iter_mut().filter(|field| is_time(field)).for_each(|field| field.ty = Type::Time);
        let conversion = Conversion::new(&stored, &Options { time: TimeColumn::None, ..self.options.clone() })?;
        let description = Description {
            fields: conversion.description().fields,
            time_field: of_times
                .time_field
                .and_then(|field| find_column(&of_times.fields[field].name, stored.iter().map(|it| &it.name))),
            timed: of_times.time_column.is_some(),
            rows: self.files.row_count(),
            is_empty: stored.is_empty(),
            format: self.format.name(),
            digit_strings: Vec::new(),
            doubts: of_times.doubts.iter().filter(|it| it.1.setting() == Some(Setting::TimeFormat)).cloned().collect(),
            ..of_times
        };
        let (files, dated) = (self.files.clone(), self.dated.clone());
        Ok(Arc::new(ColumnarSource { files, dated, schema, conversion, description }))
    }
}

/// The columns that could have a say in the time, and the options that bear on them.
fn dated_columns(columns: &[Column], options: &Options) -> Result<(Vec<usize>, Options), ReadError> {
    let find = |name: &String| find_column(name, columns.iter().map(|column| &column.name));
    let named = match &options.time {
        TimeColumn::Named(name) => {
            let found = columns.iter().map(|column| column.name.clone()).collect();
            Some(find(name).ok_or(ReadError::NoTimeColumn { column: name.clone(), found })?)
        }
        TimeColumn::AnyOf(names) => names.iter().find_map(find),
        TimeColumn::Pick | TimeColumn::None => None,
    };
    let chosen = options.overrides.iter().chain(&options.declared).filter(|field| field.ty == Type::Time);
    let typed: Vec<usize> = chosen.filter_map(|field| find(&field.name)).collect();
    let is_dated = |&at: &usize| match columns[at].kind {
        _ if named == Some(at) || typed.contains(&at) => true,
        Kind::Instant | Kind::LocalTime | Kind::Date => true,
        Kind::Int | Kind::Float | Kind::Text => may_tell_the_time(&columns[at].name, columns[at].first.as_deref()),
        _ => false,
    };
    let overrides = typed.iter().map(|&at| Field::new(&columns[at].name, Type::Time)).collect();
    let of_times = Options { overrides, declared: Vec::new(), keeps_spellings: false, ..options.clone() };
    Ok(((0..columns.len()).filter(is_dated).collect(), of_times))
}

/// Each place is a column of the part, that of the survey, and its kind.
fn for_each_row(part: &Table, places: &[(usize, usize, Kind)], mut take: impl FnMut(u64, &[(usize, String)])) {
    let mut values = Vec::from_iter(places.iter().map(|&(_, surveyed, _)| (surveyed, String::new())));
    for (row, &line) in part.lines.iter().enumerate() {
        for (&(column, _, kind), (_, text)) in places.iter().zip(&mut values) {
            text.clear();
            write_cell(part.columns[column][row], kind, &part.pool, text);
        }
        take(line, &values);
    }
}

struct ColumnarSource {
    files: Arc<Files>,
    dated: Vec<usize>,
    /// Of the columns that were surveyed.
    schema: Schema,
    conversion: Conversion,
    description: Description,
}

impl TableSource for ColumnarSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn scan(&self, request: &ScanRequest) -> Result<Box<dyn Scan>, ReadError> {
        let (fields, stored) = (&self.description.fields, self.files.columns());
        let time_columns = self.schema.time_columns();
        let is_read = |column: &usize| {
            (request.is_wanted)(&fields[*column]) || time_columns.iter().any(|&at| self.dated[at] == *column)
        };
        let columns: Vec<usize> = (0..fields.len()).filter(is_read).collect();
        let mut schema = self.schema.clone();
        schema.retain(|field| field.ty == Type::Time && columns.iter().any(|&it| stored[it].name == field.name));
        let place = |(at, column): (usize, &usize)| {
            let surveyed = self.dated.iter().position(|dated| dated == column)?;
            let is_time = schema.fields.iter().any(|field| field.name == stored[*column].name);
            (is_time || time_columns.contains(&surveyed)).then_some((at, surveyed, stored[*column].kind))
        };
        let conversion = self.conversion.narrowed(&columns, false);
        let places: Vec<_> = columns.iter().enumerate().filter_map(place).collect();
        let mut dating = Dating { places, reader: ValueReader::new(&schema, request.keeps_timeless_rows) };
        let parts = self.files.parts(columns).map(move |part| Ok(dating.read_times(part?)));
        Ok(Box::new(TypedScan::new(Box::new(parts), conversion, &self.description)))
    }
}

struct Dating {
    places: Vec<(usize, usize, Kind)>,
    reader: ValueReader,
}

impl Dating {
    /// Gives the part the times that the reader makes of it, and drops the rows that it rejects.
    fn read_times(&mut self, mut part: Table) -> Piece {
        if self.places.is_empty() {
            return Piece { table: part, ..Piece::default() };
        }
        for_each_row(&part, &self.places, |line, values| self.reader.row(line, values));
        let Piece { table: read, rejected, rejected_count } = self.reader.take();
        let mut lines = read.lines.iter().peekable();
        let kept: Vec<bool> = part.lines.iter().map(|line| lines.next_if_eq(&line).is_some()).collect();
        retain_rows(&mut part, &kept);
        for (field, cells) in read.fields.into_iter().zip(read.columns) {
            let at =
                part.fields.iter().position(|own| own.name == field.name).expect("it reads only the part's columns");
            (part.fields[at], part.columns[at]) = (field, cells);
        }
        Piece { table: Table { times: read.times, ..part }, rejected, rejected_count }
    }
}
