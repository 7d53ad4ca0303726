//! What the cursor has found so far: rows without partners, a row out of order, or a reason to stop.

use leptos::prelude::*;
use podium_protocol::{CursorCommand, Demonstration, Disorder, JoinSide, LeftOut, RowOrigin, Written};

use super::form::Form;
use super::{Panel, colour_class};
use crate::ui::{counted, data_cells, error_note, grouped};

/// The rejected rows, which neither the result nor a download has.
pub fn left_out(panel: Panel) -> AnyView {
    let left_out = Memo::new(move |_| panel.preview.read().left_out.clone());
    let shown = move || {
        let LeftOut { count, rows } = left_out.get();
        let more = (count > rows.len() as u64).then(|| format!("and {} more", grouped(count - rows.len() as u64)));
        let items = rows.into_iter().chain(more).map(|row| view! { <li>{row}</li> }).collect_view();
        (count > 0).then(|| {
            view! {
                <div class="note warning cursor-left-out">
                    <b>{format!("The result and its download leave out {}.", counted(count, "rejected row"))}</b>
                    <ul tabindex="0" aria-label="Rejected rows">{items}</ul>
                </div>
            }
        })
    };
    shown.into_any()
}

pub fn trouble(panel: Panel, form: Form) -> AnyView {
    let failure = Memo::new(move |_| panel.preview.read().failure.clone());
    let disorder =
        Memo::new(move |_| panel.preview.read().disorder.clone().map(|it| Disorder { demonstration: None, ..it }));
    let warnings = Memo::new(move |_| panel.preview.read().warnings.join(" · "));
    view! {
        {move || failure.get().map(error_note)}
        {move || disorder.get().map(|disorder| untrack(|| ways_on(panel, form, disorder)))}
        <p class="note warning" hidden=move || warnings.read().is_empty()>{warnings}</p>
    }
    .into_any()
}

fn ways_on(panel: Panel, form: Form, Disorder { pane, text, repaired, .. }: Disorder) -> AnyView {
    let app = panel.app;
    let name = panel.preview.read().inputs.get(pane as usize).map(|input| input.name.clone()).unwrap_or_default();
    let sort_first = repaired.map(|program| {
        let repair = move |_| {
            if form.is_in_charge.get_untracked() {
                form.edit(|question| {
                    question.inputs.iter_mut().for_each(|input| input.sorts_first |= input.name == name)
                });
            } else {
                app.offer_undo(format!("The program now sorts {name} first."));
                app.program.set(Written { program: program.clone(), question: None });
            }
        };
        view! { <button class="button primary small" on:click=repair>"Sort it first"</button> }
    });
    let demonstration = Memo::new(move |_| panel.preview.read().disorder.as_ref()?.demonstration.clone());
    view! {
        <div class="note error cursor-disorder">
            <div class="row">
                <p class="grow" role="alert"><b>{text}</b>" The cursor stops here, because it cannot go back."</p>
                {sort_first}
                <button class="button small" on:click=move |_| panel.command(CursorCommand::Demonstrate)>
                    "What would trusting the order lose?"
                </button>
            </div>
            {move || demonstration.get().map(loss)}
        </div>
    }
    .into_any()
}

fn loss(Demonstration { right_rows, lost_rows, wrong_rows, columns, lost }: Demonstration) -> AnyView {
    let right = counted(right_rows, "row");
    let mut summary = match lost_rows {
        0 => format!("Trusting the order would give all {right} here, but not in the order that the program promises."),
        _ => format!("Trusting the order would lose {} of the {right}, with no error.", grouped(lost_rows)),
    };
    if wrong_rows > 0 {
        summary += &format!(" It would also give {} that should not be there.", counted(wrong_rows, "row"));
    }
    let headings = columns
        .iter()
        .map(|it| view! { <th scope="col" class:number=it.is_number>{it.name.clone()}</th> })
        .collect_view();
    let rows = lost.iter().map(|row| view! { <tr>{data_cells(row, &columns)}</tr> }).collect_view();
    view! {
        <div class="cursor-loss">
            <p role="status">{summary}</p>
            <div hidden=lost.is_empty() tabindex="0" role="group" aria-label="Lost rows, scrollable">
                <table class="data-table" aria-label="Lost rows"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>
            </div>
        </div>
    }
    .into_any()
}

pub fn joins(panel: Panel) -> AnyView {
    let count = Memo::new(move |_| panel.preview.read().joins.len());
    let side = move |join: usize, side: usize| {
        let tally = Memo::new(move |_| Some(panel.preview.read().joins.get(join)?[side].clone()));
        move || tally.get().map(|tally| join_side(panel, tally))
    };
    let rows =
        move || (0..count.get()).map(|join| view! { <tbody>{side(join, 0)}{side(join, 1)}</tbody> }).collect_view();
    view! {
        <div class="card cursor-joins" hidden=move || count.get() == 0>
            <table aria-label="Matches">
                <thead>
                    <tr>
                        <th scope="col">"Side of the join"</th>
                        <th scope="col" class="number">"Matched"</th>
                        <th scope="col" class="number">"Unmatched"</th>
                        <th scope="col">"Keys without a partner"</th>
                    </tr>
                </thead>
                {rows}
            </table>
        </div>
    }
    .into_any()
}

fn join_side(panel: Panel, JoinSide { name, matched, unmatched, samples }: JoinSide) -> AnyView {
    let more =
        (unmatched > samples.len() as u64).then(|| format!("and {} more", grouped(unmatched - samples.len() as u64)));
    let key = |(key, origins): (String, Vec<RowOrigin>)| {
        let class = format!("origin {}", origins.first().map(|origin| colour_class(origin.pane)).unwrap_or_default());
        let place = origins.iter().map(|origin| origin.label.as_str()).collect::<Vec<_>>().join("; ");
        view! { <button class=class title=place on:click=move |_| panel.picked.set(Some(origins.clone()))>{key}</button> }
    };
    view! {
        <tr>
            <th scope="row" title=name.clone()>{name.clone()}</th>
            <td class="number">{grouped(matched)}</td>
            <td class="number">{grouped(unmatched)}</td>
            <td><div>{samples.into_iter().map(key).collect_view()}<span class="muted">{more}</span></div></td>
        </tr>
    }
    .into_any()
}
