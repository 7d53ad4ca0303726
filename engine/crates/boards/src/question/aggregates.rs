//! A measure as program text.

use podium_language::syntax::quote_name;
use podium_model::Measure;

use super::derived::expression;
use super::filter::Columns;

pub struct Aggregates<'a> {
    pub columns: &'a Columns<'a>,
    /// Whether rows may reach the groups out of time order.
    pub is_shuffled: bool,
    /// Whether there can be a group with no rows.
    pub may_be_empty: bool,
}

impl Aggregates<'_> {
    /// Of the rows for which `only` holds, if it is given.
    pub fn text(&self, measure: &Measure, only: Option<&str>) -> String {
        let filter = only.map(|condition| format!(" FILTER (WHERE {condition})")).unwrap_or_default();
        let call = |function: &str, argument: &str| format!("{function}({argument}){filter}");
        // A total of no rows is nothing, and must not hide a rise from nothing.
        let total = |argument: &str| match only {
            Some(_) => format!("coalesce({}, 0)", call("sum", argument)),
            None => call("sum", argument),
        };
        let of = |name: &str| expression(name, self.columns.fields);
        match measure {
            Measure::Count => call("count", "*"),
            Measure::Sum(column) => total(&of(column)),
            Measure::SumOfProduct(a, b) => total(&format!("{} * {}", of(a), of(b))),
            Measure::Average(column) => call("avg", &of(column)),
            Measure::Maximum(column) => call("max", &of(column)),
            Measure::Minimum(column) => call("min", &of(column)),
            Measure::Latest(column) if self.is_shuffled => call("recent", &format!("{} ORDER BY ROWTIME", of(column))),
            Measure::Latest(column) => call("recent", &of(column)),
            Measure::Percentile { column, percent } => {
                // Dividing would turn 99.9 into 0.9990000000000001.
                let fraction: f64 = format!("{}e-2", percent.clamp(0.0, 100.0)).parse().unwrap_or_default();
                call("percentile", &format!("{}, {fraction:?}", of(column)))
            }
            Measure::Distinct(column) => call("count", &format!("DISTINCT {}", of(column))),
            Measure::Share(condition, _) => match (self.columns.condition(condition), call("count", "*")) {
                (Ok(holds), all) if self.may_be_empty => format!("{} / nullif({all}, 0)", call("count_if", &holds)),
                (Ok(holds), all) => format!("{} / {all}", call("count_if", &holds)),
                // No number is right until the condition can be read.
                (Err(_), _) => call("avg", "CAST(NULL AS float)"),
            },
        }
    }
}

/// For its column.
pub fn name_of(measure: &Measure) -> String {
    let of = |label: &str, column: &str| {
        if quote_name(column) == column { format!("{label}_{column}") } else { label.into() }
    };
    match measure {
        Measure::Count => "n".into(),
        Measure::Sum(column) => of("total", column),
        Measure::SumOfProduct(..) => "total".into(),
        Measure::Average(column) => of("avg", column),
        Measure::Maximum(column) => of("max", column),
        Measure::Minimum(column) => of("min", column),
        Measure::Latest(column) => of("latest", column),
        Measure::Percentile { column, percent } => {
            of(&format!("p{}", percent.clamp(0.0, 100.0)).replace('.', "_"), column)
        }
        Measure::Distinct(column) => of("distinct", column),
        Measure::Share(..) => "share".into(),
    }
}
