//! What is left of a question when its data is read another way.

use podium_model::{InputOffer, Measure, Period, Question, Versus};
use podium_runtime::Session;

/// Each choice that `input` still allows is kept, and the others become the suggested ones. With the column to rank
/// gone, the old choices were about a misreading, and only the size and the ties stay.
pub fn refit(mut question: Question, input: &InputOffer, session: &Session) -> Question {
    let (suggested, has) = (input.suggested.clone(), |column: &String| input.columns.contains(column));
    if question.input != input.name || !question.who.is_empty() && !has(&question.who) {
        return Question { top: question.top, ties: question.ties, ..suggested };
    }
    // A feed's other columns may be yet to come.
    if session.loaded().any(|(track, _)| track.input == input.name && track.is_feed()) {
        return question;
    }
    let is_number = |column: &String| input.numbers.contains(column);
    let can_measure = |measure: &Measure| match measure {
        Measure::Sum(_) | Measure::SumOfProduct(..) | Measure::Average(_) | Measure::Percentile { .. } => {
            measure.columns().iter().all(is_number)
        }
        _ => measure.columns().iter().all(has),
    };
    if !can_measure(&question.measure) {
        question.measure = suggested.measure;
        // A sum of `value` over all of its periods means nothing.
        if session.loaded().any(|(track, loaded)| track.input == input.name && loaded.description.is_unpivoted) {
            question.period = suggested.period;
        }
    }
    if !input.timed && matches!(question.period, Period::Sliding(_) | Period::Calendar(_)) {
        question.period = suggested.period;
    }
    question.beside.retain(can_measure);
    question.second.take_if(|second| !has(second.column()));
    question.for_each.take_if(|column| !has(column));
    question.colour_by.take_if(|column| !has(column));
    if let Versus::Difference(columns) = &mut question.versus {
        columns.retain(has);
    }
    question.filters.retain(|filter| has(&filter.column));
    question
}
