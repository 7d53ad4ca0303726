//! Any output or cursor as a table.

use leptos::prelude::*;
use podium_protocol::TableView;

use super::no_board::NoBoard;
use crate::state::use_app;
use crate::ui::{VirtualTable, counted, error_note, select};

#[component]
pub fn TablesPanel() -> impl IntoView {
    let app = use_app();
    let picked = RwSignal::new(None::<String>);
    let names = Memo::new(move |_| app.program.status.with(|it| [&it.outputs[..], &it.cursors].concat()));
    let output = Memo::new(move |_| {
        let status = app.program.status.read();
        picked.get().filter(|name| names.read().contains(name)).or(status.board.clone()).or(status
            .outputs
            .last()
            .or(status.cursors.last())
            .cloned())
    });
    let in_view = RwSignal::new((0, 0));
    app.frames.watch(
        |view| &mut view.table,
        move || output.get().map(|output| TableView { output, first_row: in_view.get().0, rows: in_view.get().1 }),
    );
    let page = Memo::new(move |_| app.frames.snapshot.read().table.clone().unwrap_or_default());
    let has_table = Memo::new(move |_| app.frames.snapshot.read().table.is_some());
    let outputs = move || names.get().into_iter().map(|name| (name.clone(), name)).collect();
    let failure = Memo::new(move |_| app.frames.snapshot.read().table_failure.clone());
    let count = move || {
        let is_cursor = output.read().as_ref().is_some_and(|name| app.program.status.read().cursors.contains(name));
        let is_partial = is_cursor && app.frames.snapshot.read().playhead.busy;
        failure
            .read()
            .is_none()
            .then(|| counted(page.read().row_count, "row") + if is_partial { " so far" } else { "" })
    };
    view! {
        <Show when=move || has_table.get() fallback=NoBoard>
            <div class="card tables">
                <div class="card-head">
                    {select("Output", outputs, move || output.get().unwrap_or_default(), move |name| picked.set(Some(name)))}
                    <span class="muted">{count}</span>
                </div>
                {move || failure.get().map(error_note)}
                <VirtualTable label="Rows" page on_scroll=Callback::new(move |rows| in_view.set(rows)) />
            </div>
        </Show>
    }
}
