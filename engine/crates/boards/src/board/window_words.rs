//! A board's window, as its title and its stages name it.

use podium_data::Micros;
use podium_data::words::{counted_grouped, duration};
use podium_language::plan::{Dependence, Op, Retention};
use podium_model::words;

use super::leaderboard::Board;
use crate::show;

impl Board {
    /// `None` where no one window describes it.
    pub(crate) fn window_words(&self) -> Option<String> {
        let (plan, nodes) = (&self.plan, self.plan.nodes_under(self.plan.outputs[self.layout.output].node));
        let ops = || nodes.iter().map(|&node| &plan.nodes[node].op);
        let is_by_key = ops().any(|op| matches!(op, Op::Keep(keep) if !keep.per.is_empty()));
        Some(match self.window.as_ref().map(|(retention, _)| *retention) {
            _ if self.has_other_windows => return None,
            Some(Retention::Time(period)) if period.jumps => match period.calendar_unit() {
                Some(unit) => format!("this {unit}"),
                None => duration(period.length)
                    .strip_prefix("1 ")
                    .map_or(format!("this period of {}", duration(period.length)), |unit| format!("this {unit}")),
            },
            Some(Retention::Time(period)) => format!("last {}", length_words(period.length)),
            Some(Retention::Rows(count)) => {
                format!("last {}{}", counted_grouped(count, "row"), if is_by_key { " of each" } else { "" })
            }
            Some(Retention::EveryRows(count)) => format!("this batch of {}", counted_grouped(count, "row")),
            Some(Retention::All) | None => {
                let keeps_all = ops()
                    .all(|op| !op.properties().follows_clock && (op.properties().depends_on != Dependence::History));
                let is_timed = ops().any(|op| matches!(op, Op::Input(input) if plan.inputs[*input].timed));
                (keeps_all && is_timed).then_some("all time")?.into()
            }
        })
    }
}

fn length_words(length: Micros) -> String {
    let words = if length % 1000 == 0 { words::length(show::to_millis(length)) } else { duration(length) };
    words.strip_prefix("1 ").unwrap_or(&words).to_owned()
}
