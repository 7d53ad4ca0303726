//! The "where" of the question.

use leptos::prelude::*;
use podium_protocol::words::TESTS;
use podium_protocol::{Filter, Question, Test};

use super::fields::refusal;
use super::form::Form;
use crate::ui::{Icon, IconButton, icon, select};

pub fn controls(form: Form) -> impl IntoView {
    // A new filter keeps nearly every row, so that the board does not empty before it is filled in.
    let add = move |_| {
        let first = form.input.read_untracked().columns[0].clone();
        form.edit(|question| {
            let column = Some(question.who.clone()).filter(|who| !who.is_empty()).unwrap_or(first);
            question.filters.push(Filter { column, test: Test::IsNotEmpty, value: String::new() })
        })
    };
    let row = move |index: usize| {
        view! {
            <div class="filter" role="group" aria-label=format!("Filter {}", index + 1)>
                {condition(form, Place::Filter(index))}
                <IconButton label="Remove filter" symbol=Icon::CLOSE action=move || form.edit(|question| _ = question.filters.remove(index)) />
            </div>
        }
    };
    view! {
        <div class="filters">
            <For each=move || 0..form.question.read().filters.len() key=|index| *index children=row />
            <button class="button quiet small" on:click=add>{icon(Icon::PLUS)}"Add a filter"</button>
        </div>
    }
}

/// Where in a question a condition is.
#[derive(Clone, Copy)]
pub enum Place {
    Filter(usize),
    /// In the measure, or in one of the further columns.
    Share(Option<usize>),
}

impl Place {
    fn of(self, question: &mut Question) -> Option<&mut Filter> {
        match self {
            Place::Filter(index) => question.filters.get_mut(index),
            Place::Share(index) => question.measure_mut(index)?.condition_mut(),
        }
    }
}

pub fn condition(form: Form, place: Place) -> AnyView {
    let filter = Memo::new(move |_| {
        let gone = Filter { column: String::new(), test: Test::IsNotEmpty, value: String::new() };
        place.of(&mut form.question.get()).cloned().unwrap_or(gone)
    });
    let edit =
        move |change: &dyn Fn(&mut Filter)| form.edit(|question| place.of(question).into_iter().for_each(change));
    let tests = || TESTS.map(|(test, caption)| (test, caption.to_owned())).into();
    let set_value = move |value: String| {
        edit(&|filter| {
            filter.test = if filter.test.takes_value() { filter.test } else { Test::Is };
            filter.value.clone_from(&value);
        })
    };
    let value = move || Some(filter.get()).filter(|it| it.test.takes_value()).map(|it| it.value).unwrap_or_default();
    let reason = Memo::new(move |_| form.refusal(&filter.read()).map(|why| format!("Not applied. {why}")));
    view! {
        {select("Column", move || form.columns(), move || filter.get().column, move |name: String| edit(&|filter| filter.column.clone_from(&name)))}
        {select("Test", tests, move || filter.read().test, move |test| edit(&|filter| filter.test = test))}
        <input class="field" aria-label="Value" placeholder="value" prop:value=value
            aria-invalid=move || reason.read().is_some().to_string()
            on:input:target=move |event| set_value(event.target().value()) />
        {refusal(move || reason.get())}
    }
    .into_any()
}
