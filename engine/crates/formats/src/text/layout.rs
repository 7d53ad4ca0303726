//! Which format a file has, told from its opening text and never from its name.

use super::delimited::Delimited;
use super::json::Json;
use super::logs::{self, Choices, Dating, FieldsLog, JsonLog, LineLog, Pattern, Shape, SurveyedOrder};
use super::row::{Rest, Sink, is_fence};
use super::{Header, Notice, Options, ReadError, header};

/// Lines that have a say in the format.
const SAMPLE_LINES: usize = 50;

/// A format, with what its splitter remembers between chunks.
#[derive(Clone, Debug)]
pub enum Layout {
    Delimited(Delimited),
    Json(Json, Option<Box<JsonLog>>),
    AccessLog,
    Logfmt,
    Lines(Box<LineLog>),
    Fields(FieldsLog),
    Pattern(Box<Pattern>),
}

impl Layout {
    /// `is_file` is false for the first few lines of a feed.
    pub fn find(head: &str, is_file: bool, options: &Options) -> Layout {
        let plain = head.split('\n').map(logs::without_colours).collect::<Vec<_>>().join("\n");
        let is_content = |line: &&str| !line.is_empty() && !is_fence(line) && !line.starts_with("//");
        let lines: Vec<_> = plain.lines().map(str::trim).filter(is_content).take(SAMPLE_LINES).collect();
        let half = |test: &dyn Fn(&str) -> bool| 2 * lines.iter().filter(|line| test(line)).count() >= lines.len();
        let is_table = options.separator.is_some() || options.header != Header::Find || lines.is_empty();
        // With colours in it, JSON is read a line at a time.
        let is_coloured = head.contains("\u{1B}[") && !head.lines().any(|line| line.starts_with("{\""));
        let may_be_json =
            !is_coloured && 2 * lines.iter().filter(|it| logs::opens_with_time(it)).count() <= lines.len();
        // A survey has refused a pattern that is not valid.
        if let Some(Ok(mut pattern)) = options.pattern.as_ref().map(|text| Pattern::new(text, options)) {
            pattern.learn(&lines, options);
            Layout::Pattern(pattern.into())
        } else if is_table {
            Layout::Delimited(header::find(head, options))
        } else if let Some(log) = FieldsLog::find(&plain) {
            Layout::Fields(log)
        } else if may_be_json && (opens_json(&lines) || half(&|line| line.starts_with("{\"") && line.contains("\":"))) {
            Layout::Json(Json::find(head, is_file), JsonLog::find(&lines, options).map(Box::new))
        } else if half(&logs::is_access_line) {
            Layout::AccessLog
        } else if half(&logs::looks_like_logfmt) && !logs::is_key(lines[0]) {
            Layout::Logfmt
        } else {
            let table = header::find(head, options);
            logs::line_log(&plain, &table, options).map_or(Layout::Delimited(table), |log| Layout::Lines(log.into()))
        }
    }

    /// Takes every whole row from `rest`, but for an event of a log that more lines may go on with.
    pub fn split(&mut self, rest: &mut Rest, sink: &mut dyn Sink) -> Result<(), ReadError> {
        match self {
            Layout::Delimited(delimited) => delimited.split(rest, sink),
            Layout::Json(json, log) => json.split(rest, sink, log.as_deref_mut().map(|log| log as _)),
            Layout::AccessLog => logs::split_access_log(rest, sink),
            Layout::Logfmt => logs::split(rest, sink, &mut logs::logfmt, "not a line of logfmt"),
            Layout::Lines(log) => log.split(rest, sink),
            Layout::Fields(log) => log.split(rest, sink),
            Layout::Pattern(pattern) => logs::split(
                rest,
                sink,
                &mut |line, values, _| pattern.read(line, values),
                "it does not match the pattern",
            ),
        }
    }

    /// No more lines come for now, so such an event is whole.
    pub fn pause(&mut self, sink: &mut dyn Sink) -> Result<(), ReadError> {
        match self {
            Layout::Lines(log) => return log.pause(sink),
            Layout::Json(_, Some(log)) => log.pause(),
            _ => {}
        }
        Ok(())
    }

    pub fn name(&self) -> &'static str {
        match self {
            Layout::Delimited(Delimited { separator: b'\t', .. }) => "TSV",
            Layout::Delimited(_) => "CSV",
            Layout::Json(..) => "JSON",
            Layout::AccessLog => "web server log",
            Layout::Logfmt => "logfmt",
            Layout::Lines(log) => log.name(),
            Layout::Fields(log) => log.name(),
            Layout::Pattern(_) => "log read by a pattern",
        }
    }

    /// Whether a byte that is not text is replaced. In a table it tells of the wrong encoding.
    pub fn is_log(&self) -> bool {
        !matches!(self, Layout::Delimited(_) | Layout::Json(_, None))
    }

    /// Whether a later row may bring another column.
    pub fn may_gain_columns(&self) -> bool {
        matches!(self, Layout::Json(..) | Layout::Logfmt | Layout::Lines(_) | Layout::Fields(_))
    }

    /// Whether it puts each row's time in the column `time`, from wherever that stood.
    pub fn gathers_times(&self) -> bool {
        matches!(self, Layout::Lines(_)) || matches!(self, Layout::Json(_, Some(log)) if log.is_journal)
    }

    pub fn lines(&self) -> Option<&LineLog> {
        if let Layout::Lines(log) = self { Some(log) } else { None }
    }

    fn dating(&mut self) -> Option<&mut Dating> {
        match self {
            Layout::Lines(log) => Some(&mut log.dating),
            Layout::Pattern(pattern) => Some(&mut pattern.dating),
            _ => None,
        }
    }

    /// Whether times that rose while it was surveyed do so when it is read, as one of so many files.
    pub fn keeps_order(&self, files: usize) -> bool {
        let order = match self {
            Layout::Lines(log) => log.dating.surveyed_order,
            Layout::Pattern(pattern) => pattern.dating.surveyed_order,
            _ => SurveyedOrder::Holds,
        };
        order == SurveyedOrder::Holds || order == SurveyedOrder::HoldsWithinFile && files == 1
    }

    /// Takes in what was learned by splitting a whole file with a copy, and says what was chosen.
    pub fn conclude(&mut self, mut surveyed: Layout, options: &Options) -> Vec<Notice> {
        let mut notices = surveyed.notices();
        if let Some((own, seen)) = self.dating().zip(surveyed.dating()) {
            notices.extend(own.settle(seen, options));
        }
        notices
    }

    /// What was guessed of a log, and may be guessed otherwise from more of it.
    pub fn guesses(&self) -> Option<(Option<&Shape>, Choices)> {
        match self {
            Layout::Lines(log) => Some((Some(&log.shape), log.dating.choices())),
            Layout::Pattern(pattern) => Some((None, pattern.dating.choices())),
            Layout::Json(_, Some(log)) => Some((None, log.dating.choices())),
            _ => None,
        }
    }

    pub fn table(&self) -> Option<&Delimited> {
        if let Layout::Delimited(delimited) = self { Some(delimited) } else { None }
    }

    fn notices(&self) -> Vec<Notice> {
        match self {
            Layout::Delimited(delimited) => delimited.notices.clone(),
            Layout::Json(json, log) => {
                json.notice().into_iter().chain(log.as_ref().and_then(|it| it.notice())).collect()
            }
            Layout::Lines(log) => log.notice().into_iter().collect(),
            _ => Vec::new(),
        }
    }
}

fn opens_json(lines: &[&str]) -> bool {
    let mut chars = lines.iter().flat_map(|line| line.chars()).filter(|c| !c.is_whitespace());
    matches!(
        (chars.next(), chars.next()),
        (Some('{'), Some('"' | '}') | None) | (Some('['), Some('{' | '[' | ']') | None)
    )
}
