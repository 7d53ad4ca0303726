//! The flags. They are a promise: add to them sparingly, and never change one.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use podium_cursors::DEFAULT_BUDGET_BYTES;
use podium_data::{Decimal, MICROS_PER_SECOND, Micros};
use podium_formats::{Header, Options, Setting};

/// Exact top-N over sliding windows, from files or a live feed.
#[derive(Parser)]
#[command(name = "podium", version)]
pub struct Call {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program and print a result
    Run(Box<RunArgs>),
    /// Show how a program would run
    Explain(Box<ProgramArgs>),
    /// Print a window, with all that it depends on, as one query for a database
    Sql(Box<SqlArgs>),
    /// Serve standard input to the page as a live feed, and print the address to paste
    Relay(RelayArgs),
}

#[derive(Args)]
pub struct RelayArgs {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub program: ProgramArgs,
    /// The window, stream or cursor to print [default: the last output]
    #[arg(long, value_name = "NAME")]
    pub show: Option<String>,
    /// Print the result at this time, and not after the last event
    #[arg(long, value_name = "TIME", group = "when")]
    pub at: Option<String>,
    /// Print the result at each multiple of a duration: 500ms, 10s, 5m, 2h, 1d
    #[arg(long, value_name = "DURATION", group = "when", value_parser = duration)]
    pub every: Option<Micros>,
    /// Print each change of the result
    #[arg(long, group = "when")]
    pub changes: bool,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// In CSV, put no apostrophe before text that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
    /// Refuse the input if any row is rejected
    #[arg(long)]
    pub strict: bool,
    /// Apply the rows of files as they come, like a live feed, without sorting them by time
    #[arg(long)]
    pub arrival_order: bool,
    /// What a sort by time, and the sorts, groups and lookups of cursors, may hold before they spill: 64MB, 2GB [default: 256MB]
    #[arg(long, value_name = "SIZE", value_parser = size, default_value_t = DEFAULT_BUDGET_BYTES, hide_default_value = true)]
    pub memory: usize,
    /// Run on a ClickHouse server, as in http://user@host:8123. CLICKHOUSE_PASSWORD may hold the password
    #[arg(long, value_name = "URL", conflicts_with_all = ["every", "changes", "arrival_order"])]
    pub clickhouse: Option<String>,
    /// The ClickHouse table of an input [default: the table of the same name]
    #[arg(long, value_name = "NAME=DB.TABLE", value_parser = named_table, requires = "clickhouse")]
    pub table: Vec<(String, String)>,
}

#[derive(Args)]
pub struct SqlArgs {
    #[command(flatten)]
    pub program: ProgramArgs,
    #[arg(long, value_parser = ["clickhouse"], default_value = "clickhouse")]
    dialect: String,
    /// The window to query [default: the last output]
    #[arg(long, value_name = "NAME")]
    pub show: Option<String>,
    /// Ask for the result at this time, and not after the last event
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    /// The table of an input [default: the table of the same name]
    #[arg(long, value_name = "NAME=DB.TABLE", value_parser = named_table)]
    pub table: Vec<(String, String)>,
}

#[derive(Args)]
pub struct ProgramArgs {
    /// The file that holds the program
    #[arg(value_name = "PROGRAM")]
    pub path: PathBuf,
    /// The data of an input; `-` is a live feed on standard input. Files given one NAME are one input
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub input: Vec<(String, PathBuf)>,
    /// The time column of one input, or of every input that has it; or `none` [default: Podium picks]
    #[arg(long, value_name = "[NAME=]COLUMN")]
    pub time: Vec<String>,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArgs {
    /// The encoding of text that has no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The zone of the calendar and of times that have none, such as Europe/Berlin or +02:00 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    timezone: Option<String>,
    /// A pattern such as '%d/%m/%Y %H:%M', or day-first, month-first, seconds, milliseconds, microseconds,
    /// nanoseconds or spreadsheet
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// `.` or `,` [default: told from the data]
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<char>,
    /// The character between cells, or `tab` [default: told from the data]
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// The line that holds the column names, or `none` [default: told from the data]
    #[arg(long, value_name = "LINE", value_parser = header)]
    header: Option<Header>,
    /// How to read a log's lines: a format line of nginx or Apache, or a regular expression with named groups
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// The year in which a log starts that names none [default: the latest that leaves no event in the future]
    #[arg(long, value_name = "YEAR")]
    year: Option<i16>,
    /// The sheet of a workbook, or the file of a zip archive [default: the first sheet that holds a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Turn the columns that are named after periods, such as 1950 or 2024-Q1, into `time` and `value`
    #[arg(long)]
    unpivot: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    /// What `--raw` makes of `csv`.
    #[value(skip)]
    RawCsv,
    Jsonl,
}

impl Call {
    pub fn from_flags() -> Result<Call, clap::Error> {
        let mut call = Call::try_parse()?;
        if let Command::Run(args) = &mut call.command
            && (args.format, args.raw) == (Format::Csv, true)
        {
            args.format = Format::RawCsv;
        }
        Ok(call)
    }
}

impl ReadingArgs {
    pub fn options(&self) -> Options {
        Options {
            encoding: self.encoding.clone(),
            timezone: self.timezone.clone(),
            time_format: self.time_format.clone(),
            decimal_mark: self.decimal_mark,
            separator: self.separator,
            header: self.header.unwrap_or_default(),
            pattern: self.pattern.clone(),
            year: self.year,
            now: Some(jiff::Timestamp::now().as_microsecond()),
            sheet: self.sheet.clone(),
            unpivot: self.unpivot.into(),
            ..Options::default()
        }
    }
}

/// How to settle what the reader could not.
pub fn advice(setting: Setting) -> String {
    let advice = match setting {
        Setting::Time => "name the time column with --time",
        Setting::Encoding => "name the encoding with --encoding, as in --encoding windows-1252",
        Setting::Timezone => "give --timezone a name such as Europe/Berlin, or an offset such as +02:00",
        Setting::TimeFormat => {
            "give --time-format day-first, month-first, seconds, milliseconds, spreadsheet, or a pattern such as '%d/%m/%Y %H:%M'"
        }
        Setting::DecimalMark => "--decimal-mark . or --decimal-mark , settles it",
        Setting::Separator => "give --separator one character, or `tab`",
        Setting::Header => "--header LINE or --header none settles it",
        Setting::Pattern => {
            "--pattern takes a format line of nginx or Apache, or a regular expression with named groups"
        }
        Setting::Year => "--year gives the year in which it starts",
        Setting::Sheet => "--sheet NAME chooses one",
        Setting::Unpivot => "--unpivot does so",
    };
    advice.into()
}

fn named_file(text: &str) -> Result<(String, PathBuf), String> {
    let (name, file) = text
        .split_once('=')
        .filter(|(name, file)| !name.is_empty() && !file.is_empty())
        .ok_or("write it as NAME=FILE")?;
    Ok((name.into(), file.into()))
}

fn named_table(text: &str) -> Result<(String, String), String> {
    let (name, table) = named_file(text).map_err(|_| "write it as NAME=TABLE or NAME=DB.TABLE")?;
    Ok((name, table.display().to_string()))
}

fn duration(text: &str) -> Result<Micros, String> {
    let (count, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let millis = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
    let micros = || {
        let (_, millis) = millis.iter().find(|(name, _)| *name == unit)?;
        let millionths = Decimal::parse(count.trim(), 6)?.units.checked_mul(millis * 1000)?;
        Micros::try_from(millionths / i128::from(MICROS_PER_SECOND)).ok().filter(|&micros| micros > 0)
    };
    micros().ok_or("write it as 500ms, 10s, 5m, 2h or 1d".into())
}

/// Each unit is 1,024 of the one before, however it is spelled.
fn size(text: &str) -> Result<usize, String> {
    let (count, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_lowercase();
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
    let bytes = || {
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
        let thousandths = Decimal::parse(count.trim(), 3)?.units.checked_mul(1 << (10 * power))?;
        usize::try_from(thousandths / 1000).ok().filter(|&bytes| bytes > 0)
    };
    bytes().ok_or("write it as 500KB, 64MB or 2GB".into())
}

fn separator(text: &str) -> Result<char, String> {
    if matches!(text, "tab" | "\\t") {
        Ok('\t')
    } else {
        text.parse().map_err(|_| "write one character, or `tab`".into())
    }
}

fn header(text: &str) -> Result<Header, String> {
    match text.parse() {
        Ok(line @ 1..) => Ok(Header::Line(line)),
        _ if text == "none" => Ok(Header::None),
        _ => Err("write a line number from 1, or `none`".into()),
    }
}
