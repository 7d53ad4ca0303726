//! Boards that fill a fixed room, as in a tile or on a wall. They show whole rows only, and say how many more there are.

use leptos::html::Div;
use leptos::prelude::*;

use super::board::BoardTable;
use super::shown::{Face, Shown};
use crate::state::use_app;
use crate::ui::{Empty, counted, grouped, keyed_list, use_size};

/// The least width and height of one of several boards, in pixels.
const SMALLEST_BOARD: (i32, i32) = (200, 110);
/// Rows keep the height that they would have on a board of this many, so that a short board does not loom.
const FEWEST_SLOTS: u32 = 5;

#[component]
pub fn FittedBoards(shown: Shown, #[prop(into)] label: Signal<String>) -> impl IntoView {
    let is_partitioned = shown.part(|boards| boards.partition.is_some());
    let is_empty = shown.part(|boards| boards.boards.iter().all(|board| board.row_count == 0));
    move || match is_partitioned.get() && !is_empty.get() {
        true => view! { <Several shown label /> }.into_any(),
        false => view! { <One shown label title=None /> }.into_any(),
    }
}

#[component]
fn One(shown: Shown, label: Signal<String>, title: Option<String>) -> impl IntoView {
    let (room, least_row) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let (room_size, least_size) = (use_size(room), use_size(least_row));
    let (whole, headings) = (shown.face(title), shown.headings());
    // How many rows there is room for, and how many lines the room is cut into.
    let fit = Memo::new(move |_| {
        let (board, lines) = (whole.read(), (room_size.get().1 / least_size.get().1.max(1)) as u32);
        let fixed =
            u32::from(!shown.is_in_grid || !headings.read().others.is_empty()) + u32::from(board.rest.is_some());
        let (free, wanted) = (lines.saturating_sub(fixed), board.limit.unwrap_or(0).max(board.row_count));
        let below =
            if shown.has_runners_up() && board.limit.is_some() { free.saturating_sub(wanted + 1).min(3) } else { 0 };
        let sent = if board.row_count as usize > board.rows.len() { board.rows.len() as u32 } else { u32::MAX };
        let rows = if board.row_count > free.min(sent) { free.saturating_sub(1).clamp(1, sent.max(1)) } else { free };
        let used = (wanted.min(rows) + u32::from(rows < board.row_count)).max(FEWEST_SLOTS)
            + fixed
            + below
            + u32::from(below > 0);
        (rows as usize, below as usize, used.min(lines).max(1))
    });
    let face = Memo::new(move |_| {
        let (mut face, (rows, below, _)) = (whole.get(), fit.get());
        face.rows.truncate(rows);
        face.runners_up.truncate(below);
        Face { row_count: face.rows.len() as u32, ..face }
    });
    let hidden = Memo::new(move |_| whole.read().row_count.saturating_sub(face.read().row_count));
    let is_empty = Memo::new(move |_| whole.read().row_count == 0);
    view! {
        <div class="fitted" node_ref=room style=("--row", move || format!("min({}px, var(--tallest-row))", room_size.get().1 / fit.get().2 as i32))>
            <div class="least-row" node_ref=least_row />
            <BoardTable shown label face first_row=0 />
            {move || (hidden.get() > 0).then(|| view! { <p class="more">{format!("and {} more", grouped(hidden.get()))}</p> })}
            <Show when=move || is_empty.get()><NoRows shown /></Show>
        </div>
    }
}

#[component]
fn Several(shown: Shown, label: Signal<String>) -> impl IntoView {
    let room = NodeRef::<Div>::new();
    let size = use_size(room);
    let (titles, count) = (
        shown.part(|it| Vec::from_iter(it.boards.iter().map(|board| board.title.clone()))),
        shown.part(|it| it.board_count),
    );
    let grid = Memo::new(move |_| {
        let (count, (width, height)) = (titles.read().len().max(1), size.get());
        let (across, down) = ((width / SMALLEST_BOARD.0).max(1) as usize, (height / SMALLEST_BOARD.1).max(1) as usize);
        let rows = count.div_ceil(across.min(4)).min(down);
        (count.div_ceil(rows).min(across), rows)
    });
    let listed = move || titles.get().into_iter().take(grid.with(|(across, down)| across * down)).collect::<Vec<_>>();
    let hidden = Memo::new(move |_| count.get().saturating_sub(listed().len() as u32));
    let board = move |title: String| {
        let own = title.clone();
        let label = Signal::derive(move || format!("{} for {own}", label.get()));
        view! { <div class="fitted-multiple"><h3>{title.clone()}</h3><One shown label title=Some(title.clone()) /></div> }
    };
    view! {
        <div class="fitted-multiples" node_ref=room style=move || grid.with(|(across, down)| format!("--across:{across};--down:{down}"))>
            {keyed_list(listed, move |title| board(title).into_any())}
        </div>
        {move || (hidden.get() > 0).then(|| view! { <p class="more-boards">{format!("and {}", counted(hidden.get(), "more board"))}</p> })}
    }
}

#[component]
pub fn NoRows(shown: Shown) -> impl IntoView {
    let (app, nothing) = (use_app(), shown.part(|boards| boards.caption.nothing.clone()));
    move || match app.program.status.read().misfit.is_some() {
        true => view! { <Empty title="The program has no data to rank">"The note above says what is missing."</Empty> },
        false => {
            let advice = if nothing.read().is_some() {
                "Press Play, or move along the timeline."
            } else {
                "Press Play, move along the timeline, or loosen the filters."
            };
            view! { <Empty title=nothing.get().unwrap_or("Nobody is on the board at this moment".into())>{advice}</Empty> }
        }
    }
}
