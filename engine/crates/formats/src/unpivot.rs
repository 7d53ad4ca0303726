//! A wide table, with a column for each period, as a row for each of its cells that has a value.
//!
//! The wide table is read as any other is, so its titles and totals are gone by now.

use std::sync::Arc;

use crate::text::{PeriodColumns, amount};
use crate::{Conversion, Description, Notation, Notice, Options, PeriodTime, Piece, ReadError, Scan, ScanRequest};
use crate::{Setting, TableSource, TimeColumn, Unpivot, cell_of, find_column, quoted};
use podium_data::{Cell, Field, Table, Type, Value};

const TIME: &str = "time";
const VALUE: &str = "value";

/// The options with which the wide table is read. Those that name columns apply to the long one.
pub fn options_for_wide(options: &Options) -> Options {
    let is_kept = |field: &&Field| find_column(&field.name, &[TIME.into(), VALUE.into()]).is_none();
    let overrides = options.overrides.iter().chain(&options.declared).filter(is_kept).cloned().collect();
    Options { time: TimeColumn::None, declared: Vec::new(), overrides, keeps_spellings: false, ..options.clone() }
}

/// Whether a table with these columns is to be unpivoted without anyone having asked.
pub fn is_plainly_wide(names: &[String], options: &Options) -> bool {
    PeriodColumns::among(names, options).is_ok_and(|periods| {
        let is_declared =
            |field: &Field| periods.columns.iter().any(|it| Some(it.0) == find_column(&field.name, names));
        periods.is_plain && !options.declared.iter().any(is_declared)
    })
}

fn scan_all(source: &dyn TableSource) -> Result<Box<dyn Scan>, ReadError> {
    source.scan(&ScanRequest { is_wanted: &|_| true, is_whole: false, keeps_timeless_rows: false })
}

/// A pass over the cells, which tells what type holds them all.
pub struct WideSurvey {
    shape: Shape,
    options: Options,
    scan: Box<dyn Scan>,
    numbers: u64,
    words: u64,
    has_fraction: bool,
}

#[derive(Clone)]
struct Shape {
    wide: Arc<dyn TableSource>,
    periods: PeriodColumns,
    /// In step with the periods.
    notations: Vec<Notation>,
}

impl Shape {
    /// `None` for text that is no number.
    fn value(&self, table: &Table, row: usize, period: usize) -> Option<Value> {
        match table.value(row, self.periods.columns[period].0) {
            Value::Text(text) => amount(&text, &self.notations[period]),
            value => Some(value).filter(|value| value.ty().is_number() || *value == Value::Null),
        }
    }

    fn is_period(&self, column: usize) -> bool {
        self.periods.columns.binary_search_by_key(&column, |it| it.0).is_ok()
    }
}

impl WideSurvey {
    /// `None` if no column is named after a period.
    pub fn new(wide: Arc<dyn TableSource>, options: &Options) -> Result<Option<Self>, ReadError> {
        let description = wide.description();
        let names = Vec::from_iter(description.fields.iter().map(|field| field.name.clone()));
        let periods = PeriodColumns::among(&names, options)?;
        if let Some(doubt) = periods.doubt {
            return Err(doubt);
        }
        if periods.columns.is_empty() {
            return Ok(None);
        }
        let notation = |&(at, _): &(usize, _)| description.notation(&names[at]).cloned().unwrap_or_default();
        let (notations, scan) = (periods.columns.iter().map(notation).collect(), scan_all(&*wide)?);
        let (shape, options) = (Shape { wide, periods, notations }, options.clone());
        Ok(Some(WideSurvey { shape, options, scan, numbers: 0, words: 0, has_fraction: false }))
    }

    /// Says whether that was the end.
    pub fn step(&mut self) -> Result<bool, ReadError> {
        let (has_ended, table) = (self.scan.step()?, self.scan.take().table);
        for period in 0..self.shape.periods.columns.len() {
            for value in (0..table.len()).map(|row| self.shape.value(&table, row, period)) {
                self.words += u64::from(value.is_none());
                self.numbers += u64::from(value.as_ref().is_some_and(|value| *value != Value::Null));
                self.has_fraction |= matches!(value, Some(Value::Float(_) | Value::Decimal(_)));
            }
        }
        Ok(has_ended)
    }

    /// A timetable or a rota also has a column for each day.
    pub fn holds_numbers(&self) -> bool {
        self.numbers > self.words
    }

    fn value_type(&self) -> Type {
        let fields = &self.shape.wide.description().fields;
        let mut types = self.shape.periods.columns.iter().map(|it| fields[it.0].ty).filter(|&ty| ty != Type::Null);
        match types.next().filter(|&first| first != Type::Text && types.all(|ty| ty == first)) {
            Some(ty) => ty,
            None if self.words > 0 && !self.holds_numbers() => Type::Text,
            None if self.has_fraction => Type::Float,
            None => Type::Int,
        }
    }

    pub fn source(&self) -> Result<Arc<dyn TableSource>, ReadError> {
        let (shape, wide) = (self.shape.clone(), self.shape.wide.description());
        let kept: Vec<usize> = (0..wide.fields.len()).filter(|&column| !shape.is_period(column)).collect();
        let mut fields = Vec::from_iter(kept.iter().map(|&column| wide.fields[column].clone()));
        let mut notices = self.notices();
        for (place, field) in fields.iter_mut().enumerate() {
            if [TIME, VALUE].iter().any(|name| field.name.eq_ignore_ascii_case(name)) {
                let is_free = |name: &String| find_column(name, wide.fields.iter().map(|it| &it.name)).is_none();
                let name = (2..).map(|count| format!("{}_{count}", field.name)).find(is_free).expect("numbers go on");
                let text = format!("the table's own column `{}` is called `{name}`", wide.fields[kept[place]].name);
                notices.push(Notice::new(text, None));
                field.name = name;
            }
        }
        fields.extend([Field::new(TIME, Type::Time), Field::new(VALUE, self.value_type())]);
        let time = if self.options.time == TimeColumn::Pick {
            TimeColumn::Named(TIME.into())
        } else {
            self.options.time.clone()
        };
        let conversion = Conversion::new(&fields, &Options { time, ..self.options.clone() })?;

        let is_of_period = |name: &String| shape.periods.columns.iter().any(|it| wide.fields[it.0].name == *name);
        let renamed = |name: &String| if is_of_period(name) { VALUE.into() } else { name.clone() };
        let zone_of_dates = shape.periods.zone_of_dates;
        let mut notations = Vec::from_iter(wide.notations.iter().filter(|it| !is_of_period(&it.0)).cloned());
        notations.insert(0, (TIME.into(), Notation { zone_of_dates, ..Notation::default() }));
        notations.insert(0, (VALUE.into(), shape.notations[0].clone()));
        let long = conversion.description();
        let description = Description {
            notations,
            period: (long.time_field == Some(kept.len()))
                .then(|| PeriodTime { columns: vec![TIME.into()], zone_of_dates }),
            digit_strings: wide.digit_strings.iter().filter(|it| !is_of_period(&it.name)).cloned().collect(),
            rows: self.numbers + self.words,
            format: wide.format,
            notices,
            doubts: wide.doubts.iter().map(|(name, doubt)| (renamed(name), doubt.clone())).collect(),
            is_unpivoted: true,
            ..long
        };
        Ok(Arc::new(Long { shape, kept, fields, conversion, description }))
    }

    /// Of what was said about the columns for periods, only the first choice of a decimal mark still applies.
    fn notices(&self) -> Vec<Notice> {
        let (wide, periods) = (self.shape.wide.description(), &self.shape.periods.columns);
        let name = |period: usize| &wide.fields[periods[period].0].name;
        let is_of_period =
            |it: &Notice| (0..periods.len()).any(|at| it.text.starts_with(&format!("column `{}` ", name(at))));
        let (of_periods, mut notices): (Vec<_>, Vec<_>) = wide.notices.iter().cloned().partition(is_of_period);
        notices.extend(of_periods.into_iter().find(|notice| notice.setting == Some(Setting::DecimalMark)));
        let columns = match periods.len() {
            1 => format!("the column {} has", quoted(name(0))),
            count => format!("the {count} columns from {} to {} have", quoted(name(0)), quoted(name(count - 1))),
        };
        let setting = (self.options.unpivot == Unpivot::IfWide).then_some(Setting::Unpivot);
        notices.insert(0, Notice::new(format!("unpivoted: {columns} become `{TIME}` and `{VALUE}`"), setting));
        notices
    }
}

#[derive(Clone)]
struct Long {
    shape: Shape,
    /// The wide table's other columns.
    kept: Vec<usize>,
    /// Before the options have applied.
    fields: Vec<Field>,
    conversion: Conversion,
    description: Description,
}

impl Long {
    fn unpivot(&self, wide: Table, rejected: &mut Piece) -> Table {
        let (ty, mut long) = (self.fields[self.kept.len() + 1].ty, Table::blank(&self.fields, false));
        for (row, &line) in wide.lines.iter().enumerate() {
            let kept =
                self.kept.iter().map(|&at| long.pool.import(wide.columns[at][row], wide.fields[at].ty, &wide.pool));
            let kept: Vec<Cell> = kept.collect();
            for (period, &(column, time)) in self.shape.periods.columns.iter().enumerate() {
                let value = match self.shape.value(&wide, row, period) {
                    Some(Value::Null) => continue,
                    Some(Value::Int(integer)) if ty == Type::Float => Some(Value::Float(integer as f64)),
                    value if ty.is_number() => value,
                    _ => Some(wide.value(row, column)),
                };
                let Some(cell) = value.and_then(|value| cell_of(&value, ty, &mut long.pool)) else {
                    let (value, name) = (quoted(&wide.value(row, column).to_string()), &wide.fields[column].name);
                    rejected.reject(line, format!("{value} in column `{name}` is not a number"));
                    continue;
                };
                let cells = kept.iter().copied().chain([Cell(time), cell]);
                long.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                long.lines.push(line);
            }
        }
        long
    }
}

impl TableSource for Long {
    fn description(&self) -> &Description {
        &self.description
    }

    fn scan(&self, _: &ScanRequest) -> Result<Box<dyn Scan>, ReadError> {
        let held = Piece::empty(&self.description.fields, self.description.timed);
        Ok(Box::new(LongScan { wide: scan_all(&*self.shape.wide)?, long: self.clone(), held }))
    }
}

struct LongScan {
    wide: Box<dyn Scan>,
    long: Long,
    held: Piece,
}

impl Scan for LongScan {
    fn step(&mut self) -> Result<bool, ReadError> {
        let has_ended = self.wide.step()?;
        let Piece { table, rejected, rejected_count } = self.wide.take();
        self.held.append(Piece { rejected, rejected_count, ..Piece::default() });
        let long = self.long.unpivot(table, &mut self.held);
        self.held.append(self.long.conversion.apply(long));
        Ok(has_ended)
    }

    fn held_bytes(&self) -> usize {
        self.held.table.bytes()
    }

    fn take(&mut self) -> Piece {
        self.held.take()
    }

    fn progress(&self) -> f64 {
        self.wide.progress()
    }
}
