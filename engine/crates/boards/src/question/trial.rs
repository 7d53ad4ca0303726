//! What a question would show at the last event, worked out roughly from the newest rows.

use std::collections::HashMap;
use std::ops::Range;

use podium_data::{Cell, Type};
use podium_language::expr::{Arg, Env, Kernel};
use podium_model::{Filter, Measure, Period, Question, Test};

use super::derived::Derived;
use super::profile::Profile;
use crate::show;

const TRIED_ROWS: usize = 20_000;
/// Counts within this share of each other are a tie but for chance.
const LEAST_SPREAD: f64 = 0.02;
/// These group their column's values, and are quick. Any other function is judged by its column.
const TRIED_FUNCTIONS: [&str; 3] = ["route", "message_kind", "status_class"];

impl Profile<'_> {
    /// Those in the window at the last event. A calendar period is taken to hold just the last time.
    pub fn window(&self, period: Period) -> Range<usize> {
        let first = match (period, self.times.as_deref().filter(|_| !self.is_feed)) {
            (Period::Sliding(length), Some(times @ [.., last])) => {
                times.partition_point(|time| *time <= last - show::to_micros(length))
            }
            (Period::Calendar(_), Some(times @ [.., last])) => times.partition_point(|time| time < last),
            _ => 0,
        };
        first..self.table.len()
    }

    pub fn newest(&self, period: Period) -> impl Iterator<Item = usize> + use<> {
        self.window(period).rev().take(TRIED_ROWS)
    }

    /// The question if its board would tell the leaders apart, and without "(empty)" where that would be among them.
    pub fn tried(&self, question: Question) -> Option<Question> {
        let (mut values, mut empty) = self.values(&question, self.newest(question.period))?;
        // In a bank statement, the largest sums are the lowest.
        let are_debts = 2 * values.iter().filter(|value| **value < 0.0).count() > values.len();
        let is_lowest_first = are_debts && matches!(question.measure, Measure::Sum(_));
        values.iter_mut().chain(&mut empty).filter(|_| is_lowest_first).for_each(|value| *value = -*value);
        values.sort_by(|a, b| b.total_cmp(a));
        values.truncate(question.top as usize);
        let [first, .., last] = values[..] else { return None };
        let is_crowded_out = empty.is_some_and(|empty| empty >= last);
        let filter = is_crowded_out.then(|| Filter {
            column: question.who.clone(),
            test: Test::IsNotEmpty,
            value: String::new(),
        });
        let filters = question.filters.iter().cloned().chain(filter).collect();
        let least = if question.measure == Measure::Count { LEAST_SPREAD * first } else { 0.0 };
        (first - last > least).then_some(Question { filters, is_lowest_first, ..question })
    }

    /// The measure of each who is named, and of the rows that name nobody.
    fn values(&self, question: &Question, rows: impl Iterator<Item = usize>) -> Option<(Vec<f64>, Option<f64>)> {
        let (table, column) = (self.table, self.column(&question.who)?);
        let function = Derived::named(&question.who, &table.fields).map(|it| it.function);
        let kernel = function
            .filter(|it| TRIED_FUNCTIONS.contains(it))
            .and_then(|it| Kernel::resolve(it, &[Arg::from(Type::Text)]).ok());
        let (mut env, mut keys, mut groups) = (Env::default(), HashMap::new(), HashMap::<Cell, (f64, f64)>::new());
        let measured = question.measure.columns().first().and_then(|name| self.column(name));
        for row in rows {
            let key = *keys.entry(table.columns[column][row]).or_insert_with_key(|&cell| {
                let text = if cell.is_null() { String::new() } else { table.value(row, column).to_string() };
                match &kernel {
                    _ if text.trim().is_empty() => Cell::NULL,
                    Some(kernel) => kernel.apply(&[env.pool.intern(&text)], &mut env),
                    None => cell,
                }
            });
            let Some(value) = measured.map_or(Some(1.0), |at| show::to_float(&table.value(row, at))) else { continue };
            let (so_far, count) = groups.entry(key).or_insert((0.0, 0.0));
            *count += 1.0;
            *so_far = match question.measure {
                _ if *count == 1.0 => value,
                Measure::Maximum(_) => so_far.max(value),
                Measure::Average(_) => *so_far + (value - *so_far) / *count,
                // The newest row comes first.
                Measure::Latest(_) => *so_far,
                _ => *so_far + value,
            };
        }
        let empty = groups.remove(&Cell::NULL).map(|(value, _)| value);
        Some((groups.into_values().map(|(value, _)| value).collect(), empty))
    }
}
