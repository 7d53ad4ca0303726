//! The boards that a log opens with.

use std::collections::BTreeSet;

use podium_data::{Type, Value};
use podium_model::{Filter, Idea, Measure, Period, Question, Test, TileKind, Versus};

use super::profile::{Profile, place_among};

const SOURCE_WORDS: &str = "logger program service component source module app unit container host";
const FAILING_LEVELS: [&[&str]; 2] =
    [&["error", "err", "fatal", "critical", "crit", "severe", "panic", "alert", "emerg"], &["warn", "warning"]];
/// The same, as pino and Bunyan number them.
const NUMBERED_LEVELS: [i64; 2] = [50, 40];
/// Beside that question, every click plays the whole log again. A longer log only suggests it.
const MOST_LINES_FOR_FIRST_SEEN: usize = 250_000;
/// A route that failed its only request is no news.
const LEAST_REQUESTS: u32 = 5;

fn idea(label: &str, question: Question) -> Idea {
    Idea { label: label.into(), kind: TileKind::Ranking, question }
}

impl Profile<'_> {
    /// Empty if the table is no log.
    pub fn log_ideas(&self, period: Period) -> Vec<Idea> {
        self.of_requests(period).or_else(|| self.of_messages(period)).unwrap_or_default()
    }

    /// Over the period or, if that would show nothing, over all time.
    fn fitted(&self, label: &str, question: Question) -> Option<Idea> {
        let whole = Question { period: Period::AllTime, ..question.clone() };
        Some(idea(label, self.tried(question).or_else(|| self.tried(whole))?))
    }

    fn named(&self, words: &str, suits: impl Fn(Type) -> bool) -> Option<&String> {
        let fields = self.table.fields.iter().filter(|field| suits(field.ty));
        Some(&fields.filter_map(|field| Some((place_among(words, &field.name)?, field))).min_by_key(|it| it.0)?.1.name)
    }

    /// The shortest of the period and all time in which some row's cell passes a test.
    fn period_with(&self, period: Period, column: usize, passes: impl Fn(&Value) -> bool) -> Option<Period> {
        let has_one = |period: &Period| self.window(*period).rev().any(|row| passes(&self.table.value(row, column)));
        [period, Period::AllTime].into_iter().find(has_one)
    }

    fn of_requests(&self, period: Period) -> Option<Vec<Idea>> {
        let status = self.derived("status_class")?;
        let path = self.named("path uri url request route", |ty| ty == Type::Text)?;
        let of_path = self.keys.iter().find(|key| key.name.starts_with("route(") && self.plain_name(key) == path);
        let route = of_path.map_or(path, |key| &key.name);
        let asked = |who: &str| self.question(who, period);
        let failing = [500, 400].into_iter().find_map(|least| {
            let period =
                self.period_with(period, status.column, |it| matches!(it, &Value::Int(code) if code >= least))?;
            let condition =
                Filter { column: self.plain_name(status).into(), test: Test::AtLeast, value: least.to_string() };
            let is_busy = self.window(period).len() >= 40 * LEAST_REQUESTS as usize;
            let measure = Measure::Share(condition, if is_busy { LEAST_REQUESTS } else { 1 });
            Some(idea("failing routes", Question { measure, period, beside: vec![Measure::Count], ..asked(route) }))
        });
        let bytes = self.named("bytes size", Type::is_number).cloned().map(Measure::Sum);
        let agent = self.derived("agent_name").map(|key| &key.name).or(self.named("agent", |ty| ty == Type::Text));
        let ideas = [
            self.fitted("routes", asked(route)),
            self.derived("network").and_then(|key| self.fitted("clients", asked(self.plain_name(key)))),
            failing,
            self.fitted("statuses", asked(self.plain_name(status))),
            agent.and_then(|agent| self.fitted("agents", asked(agent))),
            bytes.and_then(|measure| self.fitted("bytes", Question { measure, ..asked(route) })),
        ];
        Some(ideas.into_iter().flatten().collect())
    }

    fn of_messages(&self, period: Period) -> Option<Vec<Idea>> {
        let kind = &self
            .derived("message_kind")
            .filter(|key| place_among("message msg", self.plain_name(key)).is_some())?
            .name;
        let kinds = self.fitted("kinds of message", self.question(kind, period))?;
        let period = kinds.question.period;
        let errors = self
            .errors(period)
            .map(|(filter, period)| idea("errors", Question { filters: vec![filter], ..self.question(kind, period) }));
        let mut sources: Vec<_> =
            self.table.fields.iter().filter_map(|it| Some((place_among(SOURCE_WORDS, &it.name)?, &it.name))).collect();
        sources.sort();
        let sources = sources.into_iter().find_map(|(_, name)| self.fitted("sources", self.question(name, period)));
        let (label, versus) = match self.all_rows {
            ..=MOST_LINES_FOR_FIRST_SEEN => ("what is new", Versus::FirstSeen),
            _ => ("what is rising", Versus::Rise),
        };
        let new = matches!(period, Period::Sliding(_))
            .then(|| idea(label, Question { versus, ..self.question(kind, period) }));
        Some([Some(kinds), errors, sources, new].into_iter().flatten().collect())
    }

    /// The filter for its errors or, if it has none, its warnings, and a period that has some.
    fn errors(&self, period: Period) -> Option<(Filter, Period)> {
        if let Some(name) = self.named("level", |ty| ty == Type::Int) {
            return NUMBERED_LEVELS.into_iter().find_map(|least| {
                let period = self.period_with(
                    period,
                    self.column(name)?,
                    |it| matches!(it, &Value::Int(level) if level >= least),
                )?;
                Some((Filter { column: name.clone(), test: Test::AtLeast, value: least.to_string() }, period))
            });
        }
        let name = self.named("level severity loglevel lvl", |ty| ty == Type::Text)?;
        let column = self.column(name)?;
        let cells = BTreeSet::from_iter(self.table.columns[column].chunk_by(|a, b| a == b).map(|run| run[0].0));
        let levels =
            cells.into_iter().map(|cell| self.table.pool.value(podium_data::Cell(cell), Type::Text).to_string());
        let levels: Vec<String> = levels.collect();
        FAILING_LEVELS.into_iter().find_map(|words| {
            let failing =
                Vec::from_iter(levels.iter().filter(|level| words.contains(&level.to_lowercase().as_str())).cloned());
            let test = match failing.len() {
                0 => return None,
                1 => Test::Is,
                _ => Test::IsOneOf,
            };
            let period = self.period_with(
                period,
                column,
                |level| matches!(level, Value::Text(text) if failing.iter().any(|it| **it == **text)),
            )?;
            Some((Filter { column: name.clone(), test, value: failing.join(", ") }, period))
        })
    }
}
