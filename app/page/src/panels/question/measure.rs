//! The "by" of the question, or a further column: a kind of measure, and what it takes.

use leptos::prelude::*;
use podium_protocol::{Filter, Measure, Test};

use super::fields::{Numbers, number_field};
use super::filters::{Place, condition};
use super::form::{Form, captioned};
use crate::ui::select;

const PERCENTS: Numbers = Numbers { least: 0.0, most: 100.0, are_whole: false };
const COUNTS: Numbers = Numbers { least: 1.0, most: 1_000_000.0, are_whole: true };

/// Every kind of measure with its caption, on the columns of the present one as far as they suit.
fn kinds(form: Form, present: Measure) -> Vec<(Measure, String)> {
    let (input, question) = (form.input.read(), form.question.read());
    let suited = |names: &[String]| {
        let other = names.iter().find(|name| **name != question.who).or(names.first());
        present.columns().into_iter().next().filter(|name| names.contains(name)).or(other.cloned())
    };
    let mut kinds = vec![(Measure::Count, "count")];
    if let Some(number) = suited(&input.numbers) {
        let second = input.numbers.iter().find(|name| **name != number).unwrap_or(&number).clone();
        kinds.extend([
            (Measure::Sum(number.clone()), "sum"),
            (Measure::SumOfProduct(number.clone(), second), "sum of a product"),
            (Measure::Average(number.clone()), "average"),
            (Measure::Maximum(number.clone()), "maximum"),
            (Measure::Minimum(number.clone()), "minimum"),
            (Measure::Latest(number.clone()), "latest value"),
            (Measure::Percentile { column: number, percent: 95.0 }, "percentile"),
        ]);
    }
    if let Some(column) = suited(&input.columns) {
        let guessed = input.ideas.iter().map(|idea| &idea.question.measure).find(|it| matches!(it, Measure::Share(..)));
        let plain = Measure::Share(Filter { column: column.clone(), test: Test::IsNotEmpty, value: String::new() }, 1);
        kinds.extend([
            (Measure::Distinct(column), "distinct count"),
            (guessed.cloned().unwrap_or(plain), "share of rows where"),
        ]);
    }
    let is_present = |kind: &Measure| std::mem::discriminant(kind) == std::mem::discriminant(&present);
    kinds
        .into_iter()
        .map(|(kind, caption)| (if is_present(&kind) { present.clone() } else { kind }, caption.into()))
        .collect()
}

/// `place` is that among the further columns, if it is one of those.
pub fn controls(form: Form, place: Option<usize>) -> AnyView {
    let measure = Memo::new(move |_| form.question.get().measure_mut(place).cloned().unwrap_or(Measure::Count));
    let edit = move |change: &dyn Fn(&mut Measure)| {
        form.edit(|question| question.measure_mut(place).into_iter().for_each(change))
    };
    let is_share = Memo::new(move |_| matches!(*measure.read(), Measure::Share(..)));
    let column_choice = move |label: &'static str, index: usize| {
        let chosen = move || measure.get().column_mut(index).cloned().filter(|_| !is_share.get());
        let names = move || match &*measure.read() {
            Measure::Distinct(_) => form.columns(),
            // Beside a measure, any column's last value says something.
            Measure::Latest(_) if place.is_some() => form.columns(),
            _ => captioned(&form.input.read().numbers),
        };
        let pick =
            move |name| edit(&|measure| measure.column_mut(index).into_iter().for_each(|slot| slot.clone_from(&name)));
        view! { <Show when=move || chosen().is_some()>{select(label, names, move || chosen().unwrap_or_default(), pick)}</Show> }
    };
    let number = Memo::new(move |_| match *measure.read() {
        Measure::Percentile { percent, .. } => percent.clamp(0.0, 100.0),
        Measure::Share(_, least) => least.max(1).into(),
        _ => 0.0,
    });
    let set_number = move |typed: f64| {
        edit(&|measure| match measure {
            Measure::Percentile { percent, .. } => *percent = typed,
            Measure::Share(_, least) => *least = typed as u32,
            _ => {}
        })
    };
    view! {
        <div>
            {select("Measure", move || kinds(form, measure.get()), move || measure.get(), move |chosen| edit(&|it| it.clone_from(&chosen)))}
            <Show when=move || matches!(*measure.read(), Measure::Percentile { .. })>
                {number_field("Percent", PERCENTS, number.into(), set_number)}
            </Show>
            {column_choice("Column to measure", 0)}
            {column_choice("Multiplied by", 1)}
            <Show when=move || is_share.get()>
                <div class="filter share-condition" role="group" aria-label="Condition">{condition(form, Place::Share(place))}</div>
                <Show when=move || place.is_none() && form.is_ranked()>
                    <p class="least-count">"among those with at least"{number_field("Least count", COUNTS, number.into(), set_number)}</p>
                </Show>
            </Show>
        </div>
    }
    .into_any()
}
