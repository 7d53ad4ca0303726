//! What each column holds, judged from its name and a sample of its rows.

use std::borrow::Cow;
use std::collections::HashSet;

use podium_data::{Cell, Field, Micros, Table, Type, clocks_after};
use podium_formats::Description;
use podium_runtime::Track;

use super::derived::column_behind;
use super::names::words_of;
use super::suitable::{Suggestion, is_the_message, suggestions};
use crate::show;

pub const SAMPLED_ROWS: usize = 4096;
/// A person can read a shorter table whole.
pub const FEW_ROWS: usize = 50;
/// Of a column, to see which functions suit it.
const SAMPLED_VALUES: usize = 200;
const MOST_COLUMNS_DERIVED_FROM: usize = 100;
/// Words in a column's name that suggest something worth ranking, best first.
const WHO_WORDS: &str = "user username who player customer person team name title author product item path url page \
    host ip client account uid symbol city country";
/// The same for a number worth ranking by.
pub const FIGURE_WORDS: &str = "value amount revenue sales gross total population pop people score points price close \
    count deaths cost spend income quantity qty magnitude mag";
/// Numbers that say which or where, and not how much.
const LABEL_WORDS: &str = "id uid pid no code zip year month day hour week quarter lat latitude lon lng longitude \
    cluster group index rank status port version thread column category subcategory tz \
    created updated timestamp epoch";

pub struct Profile<'a> {
    pub input: &'a str,
    /// Of a segmented track, only its [outline](Track::outline).
    pub table: &'a Table,
    pub all_rows: usize,
    pub description: &'a Description,
    pub is_feed: bool,
    /// By row. A file's rise, in whatever order it plays: a row that is out of order has the newest time before it.
    pub times: Option<Cow<'a, [Micros]>>,
    /// Columns and functions of them, best first for ranking.
    pub keys: Vec<Candidate>,
    /// The numbers that measure something, best first.
    pub figures: Vec<String>,
}

pub struct Candidate {
    pub name: String,
    pub column: usize,
    pub score: f64,
    /// It is a label that a person could read: no time, fraction, JSON or random token.
    pub is_readable: bool,
    /// Its values are numbered and name nobody, or nearly all rows have the same.
    pub is_dull: bool,
    /// It is the best form of its column.
    pub is_preferred: bool,
    /// In the sample, and of its column as it is.
    pub distinct: usize,
    pub present: usize,
}

/// Where one of the name's words first stands in a list of them.
pub fn place_among(list: &str, name: &str) -> Option<usize> {
    let words = words_of(name);
    list.split_whitespace().position(|listed| words.iter().any(|word| word == listed))
}

impl<'a> Profile<'a> {
    pub fn of(track: &'a Track, description: &'a Description) -> Self {
        let (input, table, is_feed) = (&track.input, track.outline(), track.is_feed());
        let times = table.times.as_deref().map(|times| match track.plays_as_arrived() && !is_feed {
            true => clocks_after(None, times).collect(),
            false => times.into(),
        });
        let (all_rows, keys, figures) = (track.len(), Vec::new(), Vec::new());
        let mut profile = Profile { input, table, all_rows, description, is_feed, times, keys, figures };
        let events = if is_feed { latest_events(table) } else { Vec::new() };
        let usable = || (0..table.fields.len()).filter(|&column| table.fields[column].name != "_op");
        let mut keys: Vec<_> = usable().map(|column| profile.candidate(column, &events)).collect();
        keys.sort_by(|a, b| b.score.total_cmp(&a.score));
        for at in 0..keys.len().min(MOST_COLUMNS_DERIVED_FROM) {
            let derived = profile.derived_from(&mut keys[at]);
            keys.extend(derived);
        }
        keys.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut figures: Vec<_> = usable().filter_map(|column| Some((profile.figure_score(column)?, column))).collect();
        figures.sort_by(|a, b| b.0.total_cmp(&a.0));
        profile.figures = figures.into_iter().map(|(_, column)| table.fields[column].name.clone()).collect();
        Profile { keys, ..profile }
    }

    /// A feed that deletes its own rows, in which a row that has not changed for long still counts.
    pub fn is_state(&self) -> bool {
        self.is_feed && self.table.fields.iter().any(|field| field.name == "_op")
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        column_behind(name, &self.table.fields)
    }

    /// The best key that is this function of a column.
    pub fn derived(&self, function: &str) -> Option<&Candidate> {
        self.keys.iter().find(|key| key.name.strip_prefix(function).is_some_and(|rest| rest.starts_with('(')))
    }

    pub fn plain_name(&self, key: &Candidate) -> &'a str {
        &self.table.fields[key.column].name
    }

    pub fn unit(&self, column: &str) -> Option<char> {
        self.description.notation(column)?.unit
    }

    fn is_part_of_time(&self, name: &String) -> bool {
        let repeats_it = self.table.times.is_some() && ["year", "month"].contains(&name.to_lowercase().as_str());
        repeats_it || self.description.period.as_ref().is_some_and(|period| period.columns.contains(name))
    }

    fn candidate(&self, column: usize, events: &[usize]) -> Candidate {
        let (table, cells) = (self.table, sampled_cells(self.table, column));
        let (field, distinct) = (&table.fields[column], cells.iter().collect::<HashSet<_>>().len());
        let is_of_greetings = !events.is_empty() && events.iter().all(|&row| table.columns[column][row].is_null());
        // Dates that could be read two ways are text for now, and no names.
        let is_in_doubt = self.description.doubts.iter().any(|(doubted, _)| *doubted == field.name);
        let is_unfit = is_of_greetings || is_in_doubt || self.is_part_of_time(&field.name);
        let looked_at = cells.iter().take(SAMPLED_VALUES).filter(|_| field.ty == Type::Text);
        let opaque = looked_at.filter(|&&cell| is_opaque(table.pool.text(cell))).count();
        let is_opaque = 2 * opaque > cells.len().min(SAMPLED_VALUES);
        let is_few = distinct <= 24 && 2 * distinct <= cells.len() && place_among(FIGURE_WORDS, &field.name).is_none();
        let is_label = matches!(field.ty, Type::Text | Type::Bool)
            || field.ty == Type::Int && (is_few || self.figure_score(column).is_none());
        let has_digit =
            |&cell: &Cell| table.pool.value(cell, field.ty).to_string().contains(|it: char| it.is_ascii_digit());
        let penalty = if is_unfit { 30.0 } else { 0.0 } + if is_opaque { 8.0 } else { 0.0 };
        Candidate {
            name: field.name.clone(),
            column,
            score: who_score(table, column, (cells.len(), distinct)) - penalty,
            is_readable: is_label && !is_opaque && !is_unfit,
            is_dull: is_named_id(field) && cells.iter().take(SAMPLED_VALUES).all(has_digit)
                || is_nearly_constant(&cells),
            is_preferred: true,
            distinct,
            present: cells.len(),
        }
    }

    /// What is derived from a column comes next to it: before it, if it makes the better board.
    fn derived_from(&self, own: &mut Candidate) -> Vec<Candidate> {
        let field = &self.table.fields[own.column];
        let plain_score = who_score(self.table, own.column, (own.present, own.distinct));
        // What a log says comes before which thread or logger has said it.
        let lead = if is_the_message(field) { 1.5 } else { 0.01 };
        let derived = |Suggestion { name, improves }| {
            let is_inside_json = name.starts_with("json_value(");
            let grouped = |groups| who_score(self.table, own.column, (own.present, groups)) - plain_score;
            let score = match improves {
                Some(groups) => own.score + grouped(groups).max(0.0) + lead,
                None if is_inside_json => own.score + 0.01,
                None => own.score - 0.01,
            };
            let is_preferred = improves.is_some() || is_inside_json;
            Candidate { name, score, is_preferred, is_readable: own.is_readable || is_preferred, ..*own }
        };
        let found: Vec<_> = suitable_functions(self.table, own.column, self.is_feed).into_iter().map(derived).collect();
        own.is_preferred = found.iter().all(|it| !it.is_preferred);
        found
    }

    /// Higher for a well-known name, and then for a full column of large numbers. `None` if it measures nothing.
    fn figure_score(&self, column: usize) -> Option<f64> {
        let (field, cells) = (&self.table.fields[column], sampled_cells(self.table, column));
        let named = place_among(FIGURE_WORDS, &field.name);
        let is_label = is_named_id(field) && named.is_none() && place_among("paid bid", &field.name).is_none()
            || words_of(&field.name).last().is_some_and(|word| place_among(LABEL_WORDS, word).is_some());
        if !field.ty.is_number() || is_label || self.is_part_of_time(&field.name) || cells.is_empty() {
            return None;
        }
        let sizes = cells.iter().filter_map(|&cell| show::to_float(&self.table.pool.value(cell, field.ty)));
        let size = (sizes.map(f64::abs).sum::<f64>() / cells.len() as f64).ln_1p().min(30.0);
        let filled = cells.len() as f64 / self.table.len().clamp(1, SAMPLED_ROWS) as f64;
        let is_money = self.unit(&field.name).is_some_and(|unit| unit != '%');
        let hint = named.map_or(if is_money { 4.0 } else { 0.0 }, |place| 5.0 - place as f64 / 20.0);
        Some(hint + 6.0 * filled + size / 10.0)
    }
}

fn is_nearly_constant(cells: &[Cell]) -> bool {
    let is_most = |value: &Cell| 50 * cells.iter().filter(|cell| *cell == value).count() >= 49 * cells.len();
    cells.len() >= FEW_ROWS && cells.iter().step_by(cells.len() / 3).any(is_most)
}

fn is_named_id(field: &Field) -> bool {
    let is_word = place_among("id uid guid uuid", &field.name).is_some();
    field.name.to_lowercase().ends_with("id") && (field.ty == Type::Int || is_word)
}

/// JSON, a hash, a UUID or the like.
fn is_opaque(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= 12 && run.bytes().filter(u8::is_ascii_digit).count() >= 3;
    let is_token = !text.contains([' ', '/']) && text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random);
    is_token
        || ["{\"", "[{", "[\"", "[[", "{}", "[]"].iter().any(|start| text.starts_with(start))
        || text.starts_with('[') && text.ends_with(']') && !text.contains(char::is_alphabetic)
}

/// Of a feed's last rows, those that look least like a greeting, which comes first, or a heartbeat, which says little.
fn latest_events(table: &Table) -> Vec<usize> {
    let rows = table.len().saturating_sub(SAMPLED_ROWS).max(1)..table.len();
    let is_wide = |&row: &usize| table.columns.iter().filter(|cells| !cells[row].is_null()).nth(1).is_some();
    let wide: Vec<usize> = rows.clone().filter(is_wide).collect();
    if wide.is_empty() { rows.collect() } else { wide }
}

/// None is NULL.
pub fn sampled_cells(table: &Table, column: usize) -> Vec<Cell> {
    let rows = table.scattered_rows(table.len().div_ceil(SAMPLED_ROWS).max(1), 0);
    rows.filter_map(|row| table.columns[column][row].non_null()).collect()
}

fn suitable_functions(table: &Table, column: usize, is_feed: bool) -> Vec<Suggestion> {
    let (field, mut cells, mut seen) = (&table.fields[column], sampled_cells(table, column), HashSet::new());
    cells.retain(|&cell| seen.insert(cell));
    let spread = cells.iter().step_by(cells.len().div_ceil(SAMPLED_VALUES).max(1));
    let mut found =
        suggestions(field, &spread.map(|&cell| table.pool.value(cell, field.ty)).collect::<Vec<_>>(), is_feed);
    found.retain(|it| table.fields.iter().all(|field| field.name != it.name));
    found
}

/// Higher for columns of names that repeat, with enough of them to make a race.
fn who_score(table: &Table, column: usize, (present, distinct): (usize, usize)) -> f64 {
    let field = &table.fields[column];
    let name = field.name.to_lowercase();
    let is_id = is_named_id(field);
    let named = place_among(WHO_WORDS, &field.name).or_else(|| place_among(WHO_WORDS, name.strip_suffix("id")?));
    let hint = named.map_or(0.0, |place| 4.0 - place as f64 / 20.0) - if is_id { 3.0 } else { 0.0 };
    // In a log, what was said tells more than which thread said it.
    let telling = match name.trim_end_matches(|it: char| it.is_ascii_digit()) {
        "message" | "msg" => 1.0,
        "thread" | "pid" | "extra" => -2.0,
        _ => 0.0,
    };
    let kind = match field.ty {
        Type::Text => 4.0,
        Type::Int if is_id => 3.0,
        Type::Int if named.is_some() => 2.0,
        Type::Int | Type::Bool => 0.0,
        _ => -10.0,
    };
    let variety = if distinct < 2 && table.len() > 1 { -8.0 } else { (distinct.min(20) as f64).ln_1p() };
    let all_different = if distinct == present && present > 2 { -4.5 } else { 0.0 };
    let filled = present as f64 / table.len().clamp(1, SAMPLED_ROWS) as f64;
    kind + hint + telling + variety + all_different + 4.0 * filled
}
