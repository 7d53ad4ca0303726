//! Gives the board's window another length, and leaves the rest of the program's text alone.

use podium_data::diagnostic::Span;
use podium_language::plan::{Op, Retention};
use podium_model::{Period, Question, Written};
use podium_runtime::Run;

use super::windows::interval;
use crate::board::Board;
use crate::show;

/// The text of the `KEEP` clause that the timeline shows, if there is just one and it slides.
pub fn window_span(run: &Run, board: &Board, is_timed: bool) -> Option<Span> {
    let (retention, nodes) = board.window.as_ref()?;
    let [node] = nodes[..] else { return None };
    let is_shown = match retention {
        Retention::Time(period) => !period.jumps,
        Retention::Rows(_) => !is_timed && matches!(&run.plan.nodes[node].op, Op::Keep(keep) if keep.per.is_empty()),
        Retention::All | Retention::EveryRows(_) => false,
    };
    let span = run.plan.nodes[node].span;
    let is_clause = run.text()[span.range()].get(..4).is_some_and(|word| word.eq_ignore_ascii_case("keep"));
    (is_shown && is_clause && !board.compares_with_now).then_some(span)
}

/// `length` is in milliseconds or, for untimed data, in rows.
pub fn resize(run: &Run, board: &Board, question: Option<Question>, length: f64, is_timed: bool) -> Option<Written> {
    let (period, limit) = match is_timed {
        true => (Period::Sliding(length.max(1.0)), interval(show::to_micros(length.max(1.0)))),
        false => (Period::LastRows(length.max(1.0) as u32), format!("{} ROWS", length.max(1.0) as u32)),
    };
    let mut program = run.text().to_owned();
    program.replace_range(window_span(run, board, is_timed)?.range(), &format!("KEEP {limit}"));
    Some(Written { program, question: question.map(|question| Question { period, ..question }) })
}
