//! An input close up: its first rows, its types, how it is read, and the rows that were left out.

use leptos::prelude::*;
use podium_protocol::{COLUMN_TYPES, Column, Export, Origin, SourceState};

use super::{SourceCard, failure, options, order, pattern, sentence};
use crate::ui::{Dialog, counted, grouped, select};

/// A preview of thousands of columns would stall the page.
const SHOWN_COLUMNS: usize = 200;

pub fn dialog(card: SourceCard, open: RwSignal<bool>) -> impl IntoView {
    let app = card.app;
    let is_read = Memo::new(move |_| card.first(|source| !matches!(source.origin, Origin::Generator(_))));
    let notices = Memo::new(move |_| card.status.read().notices.clone());
    let headline = move || {
        let status = card.status.read();
        match status.state {
            SourceState::Loading(done) => format!("Reading again: {:.0}%", done * 100.0),
            _ if status.columns.is_empty() => "No rows have been read.".into(),
            _ => {
                let (rows, columns) = (counted(status.rows, "row"), counted(status.columns.len() as u64, "column"));
                let (late, rejected) = (grouped(status.late), grouped(status.rejected));
                format!("{} · {columns} · {rows} read · {late} late · {rejected} rejected", status.format)
            }
        }
    };
    let remove = move |_| {
        app.offer_undo(format!("Removed {}.", untrack(|| card.label())));
        card.edit(&|_| false);
    };
    view! {
        <Dialog title="Inspect the input" open wide=true>
            <div class="row">
                <p class="grow inspect-title"><strong>{move || card.label()}</strong><br /><span class="muted">{headline}</span></p>
                <button class="button small" on:click=remove>"Remove"</button>
            </div>
            {failure(card)}
            {preview(card, is_read)}
            {move || notices.get().into_iter().map(|notice| view! { <p class="note">{sentence(&notice)}</p> }).collect_view()}
            {options::time_question(card)}
            <Show when=move || is_read.get()>{options::form(card)}{pattern::editor(card)}</Show>
            <Show when=move || order::has_choice(card)>{order::controls(card)}</Show>
            {rejected(card)}
        </Dialog>
    }
}

fn preview(card: SourceCard, can_retype: Memo<bool>) -> impl IntoView {
    let columns =
        Memo::new(move |_| card.status.read().columns.iter().take(SHOWN_COLUMNS).cloned().collect::<Vec<_>>());
    let cells = Memo::new(move |_| card.status.read().preview.clone());
    let heading = move |column: Column| {
        let ty = if can_retype.get() { type_choice(card, column.clone()) } else { column.ty.clone().into_any() };
        view! { <th scope="col"><label><span title=column.name.clone()>{column.name.clone()}</span>{ty}</label></th> }
    };
    let row = move |cells: Vec<Option<String>>| {
        let cell = |(cell, column): (Option<String>, Column)| {
            view! { <td class:number=column.is_number class:null=cell.is_none()>{cell.clone().unwrap_or("NULL".into())}</td> }
        };
        view! { <tr>{cells.into_iter().zip(columns.get()).map(cell).collect_view()}</tr> }
    };
    view! {
        <div class="inspect-preview" tabindex="0" role="group" aria-label="Preview, scrollable" hidden=move || columns.read().is_empty()>
            <table class="data-table" aria-label="Preview" style=("--columns", move || columns.read().len().to_string())>
                <thead><tr>{move || columns.get().into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{move || cells.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}

fn type_choice(card: SourceCard, Column { name, ty, .. }: Column) -> AnyView {
    let key = StoredValue::new(name);
    let chosen = move || {
        card.first(|source| {
            source.options.types.iter().find(|(name, _)| *name == key.get_value()).map(|(_, ty)| ty.clone())
        })
    };
    let choices = move || {
        let guess = if chosen().is_some() { "guess".into() } else { format!("{ty} (guess)") };
        std::iter::once((None, guess)).chain(COLUMN_TYPES.map(|ty| (Some(ty.to_owned()), ty.to_owned()))).collect()
    };
    let choose = move |ty: Option<String>| {
        card.set_option(&|options| {
            options.types.retain(|(name, _)| *name != key.get_value());
            options.types.extend(ty.clone().map(|ty| (key.get_value(), ty)));
        });
    };
    select("Type", choices, chosen, choose)
}

fn rejected(card: SourceCard) -> impl IntoView {
    let app = card.app;
    let samples = Memo::new(move |_| card.status.read().rejected_samples.clone());
    let sample = |(line, reason)| view! { <li><span class="muted">{format!("line {line}: ")}</span>{reason}</li> };
    let download = move |_| app.export(Export::Rejected(card.id));
    view! {
        <Show when=move || !samples.read().is_empty()>
            <div class="row">
                <h3 class="grow">{move || counted(card.status.read().rejected, "rejected row")}</h3>
                <button class="button small" on:click=download>"Download the list"</button>
            </div>
            <ul class="inspect-rejected" tabindex="0" aria-label="Rejected rows">
                {move || samples.get().into_iter().map(sample).collect_view()}
            </ul>
        </Show>
    }
}
