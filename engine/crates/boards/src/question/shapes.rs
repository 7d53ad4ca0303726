//! The questions that suit a table's shape: figures by period, a list of things, events, or one series.

use std::collections::HashSet;

use podium_data::{Micros, Type};
use podium_model::{CalendarUnit, Measure, Period, Question, Second};

use super::names::twin;
use super::profile::{Candidate, FEW_ROWS, FIGURE_WORDS, Profile, SAMPLED_ROWS, place_among};
use crate::show::{self, DAY, HOUR};

/// Rows that are at least this far apart go by months, or by longer periods.
pub const LEAST_MONTH: Micros = 27 * DAY;
const KEYS_TRIED: usize = 12;
const FIGURES_TRIED: usize = 3;
/// What events are worth adding up by.
const AMOUNT_WORDS: &str = "amount revenue sales total spend";
/// What is never worth adding up.
const RATE_WORDS: &str =
    "rate ratio percent perc pct share avg average mean rating price temp temperature index age income";

impl Profile<'_> {
    /// Best first. Each has been [tried](Profile::tried).
    pub fn boards(&self, usual: Period) -> Vec<Question> {
        let keys = || self.keys.iter().filter(|key| key.is_readable && key.is_preferred).take(KEYS_TRIED);
        let tried = |questions: Vec<Question>| questions.into_iter().filter_map(|question| self.tried(question));
        let panel = keys().map(|key| self.by_period(key)).find(|questions| !questions.is_empty());
        let list = keys()
            .filter(|key| self.lists_things(key))
            .max_by_key(|key| place_among("title name", &key.name).is_some());
        let mut found: Vec<Question> = match (panel, list) {
            (Some(panel), _) => tried(panel).collect(),
            (_, Some(things)) => tried(self.by_figure(things)).collect(),
            _ => Vec::new(),
        };
        // The other columns of such a table are asked about over the same period.
        let (measure, period) = match found.first() {
            Some(Question { measure: Measure::Latest(figure), .. }) => {
                (self.added_up(figure), self.added_up_by_period("", figure).period)
            }
            Some(Question { measure: Measure::Sum(figure), period, .. }) => (self.added_up(figure), *period),
            Some(first) => (Measure::Count, first.period),
            None => (self.amount().map_or(Measure::Count, Measure::Sum), usual),
        };
        let (ranked, further_figures) =
            (found.first().map(|first| first.who.clone()), found.split_off(found.len().min(2)));
        // A dull column makes a board only where nothing else does.
        for are_dull in [false, true] {
            let is_wanted = !are_dull || found.is_empty();
            let others =
                keys().filter(|key| is_wanted && key.is_dull == are_dull && Some(&key.name) != ranked.as_ref());
            found.extend(others.filter_map(|key| self.by_group(key, &measure, period)));
        }
        if found.is_empty() {
            found.extend(tried(keys().filter(|key| self.is_text(key)).flat_map(|key| self.by_figure(key)).collect()));
        }
        // What events measure, such as a duration or a rating, is the next thing to ask of whoever leads.
        if let (Some(first), None) = (found.first().cloned(), ranked) {
            let figures = self.figures.iter().filter(|it| **it != first.who && !first.measure.columns().contains(it));
            let averaged = figures.map(|it| Question {
                measure: Measure::Average(it.clone()),
                is_lowest_first: false,
                ..first.clone()
            });
            found.splice(1..1, tried(averaged.take(1).filter(|it| it.second.is_none()).collect()));
        }
        found.into_iter().chain(further_figures).collect()
    }

    fn by_group(&self, key: &Candidate, measure: &Measure, period: Period) -> Option<Question> {
        let is_whole_sample =
            key.present >= FEW_ROWS && self.table.len() <= SAMPLED_ROWS && key.name == self.plain_name(key);
        if is_whole_sample && 10 * key.distinct >= 7 * key.present && *measure == Measure::Count {
            return None;
        }
        let measure = match measure {
            Measure::Sum(figure) if self.describes(figure, key) => Measure::Maximum(figure.clone()),
            _ => measure.clone(),
        };
        let choices = [(&measure, period), (&Measure::Count, period), (&measure, Period::AllTime)].into_iter();
        let asked =
            choices.map(|(measure, period)| Question { measure: measure.clone(), ..self.question(&key.name, period) });
        asked.filter(|it| !it.measure.columns().contains(&key.name)).find_map(|it| self.tried(self.of_both_sides(it)))
    }

    /// Whether a table with no times repeats one figure on each of a name's rows, so that a sum would multiply it.
    fn describes(&self, figure: &str, key: &Candidate) -> bool {
        let Some(figures) = self.column(figure).filter(|_| self.table.times.is_none()) else { return false };
        let cells = |row: usize| (self.table.columns[key.column][row], self.table.columns[figures][row]);
        let pairs: HashSet<_> = self.newest(Period::AllTime).map(cells).collect();
        let names: HashSet<_> = pairs.iter().map(|pair| pair.0).collect();
        pairs.len() == names.len() && self.newest(Period::AllTime).count() >= 2 * names.len()
    }

    pub fn question(&self, who: &str, period: Period) -> Question {
        Question::new(self.input, who, period)
    }

    fn is_text(&self, key: &Candidate) -> bool {
        self.table.fields[key.column].ty == Type::Text
    }

    fn amount(&self) -> Option<String> {
        let is_money = |name: &str| self.unit(name).is_some_and(|unit| unit != '%');
        let is_amount = |name: &&String| place_among(AMOUNT_WORDS, name).is_some() || is_money(name) && !is_rate(name);
        // Rows that have been counted already.
        let tally = || self.figures.iter().find(|name| name.eq_ignore_ascii_case("count"));
        self.figures.iter().find(is_amount).or_else(tally).cloned()
    }

    fn added_up(&self, figure: &str) -> Measure {
        let is_rate = is_rate(figure) || self.unit(figure) == Some('%');
        if is_rate { Measure::Average(figure.into()) } else { Measure::Sum(figure.into()) }
    }

    /// A match is about both of its teams.
    fn of_both_sides(&self, question: Question) -> Question {
        let fields = &self.table.fields;
        let away =
            |column: &str| [("home", "away"), ("Home", "Away")].into_iter().find_map(|pair| twin(column, pair, fields));
        let Some(other) = away(&question.who) else { return question };
        let measure =
            self.figures.iter().find(|figure| away(figure).is_some()).cloned().map_or(question.measure, Measure::Sum);
        Question { second: Some(Second::Or(other.clone())), measure, ..question }
    }

    /// Nearly every row names another thing, and the rows are no events.
    fn lists_things(&self, key: &Candidate) -> bool {
        let tells_when = self.description.picked.as_ref().is_none_or(|picked| picked.tells_when);
        let are_events =
            self.table.times.is_some() && tells_when && self.description.period.is_none() && !self.is_state();
        let least = if are_events { 0.9 } else { 0.7 };
        let is_of_events = self.description.picked.as_ref().is_some_and(|picked| picked.is_named_for_events);
        let is_named = place_among("title name", &key.name).is_some() && !is_of_events;
        let rows = self.newest(Period::AllTime).map(|row| self.table.columns[key.column][row]);
        let (count, names) = (self.newest(Period::AllTime).count(), rows.collect::<HashSet<_>>().len());
        let is_plain = self.is_text(key) && key.name == self.plain_name(key);
        is_plain && count > 1 && names as f64 >= least * count as f64 && (!are_events || is_named && !self.is_feed)
    }

    /// Two films may have one title, so only things that are listed once are added up.
    fn by_figure(&self, key: &Candidate) -> Vec<Question> {
        let measure = |figure: &String| match self.added_up(figure) {
            sum @ Measure::Sum(_) if key.distinct == key.present && place_among(FIGURE_WORDS, figure).is_some() => sum,
            _ => Measure::Maximum(figure.clone()),
        };
        let asked = |figure| Question { measure: measure(figure), ..self.question(&key.name, Period::AllTime) };
        self.figures.iter().take(FIGURES_TRIED).map(asked).collect()
    }

    /// For a table with a figure for each name in each period. A count of its rows would be a tie of everyone.
    fn by_period(&self, key: &Candidate) -> Vec<Question> {
        let Some(times) = self.table.times.as_deref().filter(|_| !self.is_feed) else { return Vec::new() };
        let cells = &self.table.columns[key.column];
        let pairs: HashSet<_> = self.newest(Period::AllTime).map(|row| (cells[row], times[row])).collect();
        let names = pairs.iter().map(|pair| pair.0).collect::<HashSet<_>>().len();
        let (rows, moments) = (self.newest(Period::AllTime).count(), self.moments().len());
        let Some((shortest, longest)) = self.steps() else { return Vec::new() };
        let is_full = names >= 2 && 5 * pairs.len() >= 2 * names * moments && 2 * pairs.len() >= 3 * moments.max(names);
        // With a day among its parts, a period is the time of an event like any other.
        let is_by_period = self.description.period.as_ref().is_some_and(|period| period.columns.len() < 3);
        let has_one_row_each = 50 * rows <= 51 * pairs.len();
        let is_regular = match has_one_row_each {
            true => shortest >= LEAST_MONTH || moments >= 4,
            false => shortest >= LEAST_MONTH && rows.is_multiple_of(pairs.len()),
        };
        let is_panel = self.description.is_unpivoted && names >= 2 || is_full && (is_by_period || is_regular);
        // Where there are gaps, such as weekends, the latest value bridges them. A sum must never span two periods.
        let bridging = if longest > shortest + 3 * DAY.min(shortest / 27) + HOUR {
            Period::Sliding(show::to_millis(self.shortest_span_over(longest - shortest / 2)))
        } else {
            period_of(shortest)
        };
        let asked = |figure: &String| match has_one_row_each {
            true => Question { measure: Measure::Latest(figure.clone()), ..self.question(&key.name, bridging) },
            false => self.added_up_by_period(&key.name, figure),
        };
        self.figures.iter().filter(|figure| is_panel && **figure != key.name).take(FIGURES_TRIED).map(asked).collect()
    }

    pub fn added_up_by_period(&self, who: &str, figure: &str) -> Question {
        let period = self.steps().map_or(Period::AllTime, |(shortest, _)| period_of(shortest));
        Question { measure: self.added_up(figure), ..self.question(who, period) }
    }

    /// The different times of the newest rows, latest first.
    fn moments(&self) -> Vec<Micros> {
        let mut moments =
            Vec::from_iter(self.newest(Period::AllTime).filter_map(|row| Some(self.times.as_ref()?[row])));
        moments.dedup();
        moments
    }

    /// Two years are 730 days or 731, and a window of 731 would often hold three.
    fn shortest_span_over(&self, least: Micros) -> Micros {
        let moments = self.moments();
        let span = |&late: &Micros| Some(late - moments.get(moments.partition_point(|&it| late - it <= least))?);
        moments.iter().filter_map(span).min().unwrap_or(least)
    }

    /// The shortest and the longest between them.
    pub fn steps(&self) -> Option<(Micros, Micros)> {
        let steps = Vec::from_iter(self.moments().windows(2).map(|pair| pair[0] - pair[1]));
        Some((*steps.iter().min()?, *steps.iter().max()?))
    }
}

fn is_rate(name: &str) -> bool {
    place_among(RATE_WORDS, name).is_some()
}

fn period_of(step: Micros) -> Period {
    // A day is an hour short when summer time starts.
    match (step + HOUR) / DAY {
        1 => Period::Calendar(CalendarUnit::Day),
        28..=31 => Period::Calendar(CalendarUnit::Month),
        365..=366 => Period::Calendar(CalendarUnit::Year),
        _ => Period::Sliding(show::to_millis(step)),
    }
}
