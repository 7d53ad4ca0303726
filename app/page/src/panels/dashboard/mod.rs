//! The first tab: one tile in full, or a grid of them.

mod bar;
mod chips;
mod contents;
mod glimpse;
mod handles;
mod tile;

use leptos::prelude::*;
use podium_protocol::{TileKind, TileView};

pub use self::bar::DashboardBar;
pub use self::chips::Chips;
use self::glimpse::FirstRows;
use self::handles::Arranging;
use self::tile::TileCard;
use super::leaderboard::{Leaderboard, Overview};
use super::no_board::NoBoard;
use crate::state::use_app;
use crate::ui::keyed_list;

/// More rows than the tallest screen has room for in so many rows of the grid.
const ROWS_FOR_EACH_HEIGHT: u32 = 16;

#[component]
pub fn Dashboard() -> impl IntoView {
    let app = use_app();
    let is_board = Memo::new(move |_| {
        !app.shows_grid()
            && (app.tiles.chosen.read().kind == TileKind::Ranking || app.worker.chosen.read().is_from_server())
    });
    let is_grid = Memo::new(move |_| app.shows_grid());
    let is_partial = Memo::new(move |_| app.sources.glimpse.read().is_some());
    move || match (is_board.get(), is_grid.get(), app.presenting.get() || app.is_staged.get()) {
        _ if is_partial.get() => view! { <FirstRows /> }.into_any(),
        (true, _, true) => view! { <Leaderboard is_fitted=true /> }.into_any(),
        (true, _, false) => view! { <Overview /> }.into_any(),
        (false, is_grid, _) => view! { <Grid is_grid /> }.into_any(),
    }
}

/// Of all the tiles, or of the chosen one alone.
#[component]
fn Grid(is_grid: bool) -> impl IntoView {
    let app = use_app();
    let wanted = Memo::new(move |_| {
        let (dashboard, chosen) = (app.tiles.dashboard.read(), app.tiles.chosen.read().id);
        let tiles = dashboard.tiles.iter().filter(|tile| is_grid || tile.id == chosen);
        let rows = |height: u8| ROWS_FOR_EACH_HEIGHT * if is_grid { u32::from(height) + 1 } else { 12 };
        Vec::from_iter(tiles.map(|tile| TileView { id: tile.id, rows: rows(tile.height) }))
    });
    app.frames.watch(|view| &mut view.tiles, move || wanted.get());
    let has_results = Memo::new(move |_| !app.frames.snapshot.read().tiles.is_empty());
    let rows = Memo::new(move |_| if is_grid { app.tiles.dashboard.read().grid_rows() } else { 1 });
    let arranging = Arranging::default();
    let ids = move || Vec::from_iter(wanted.read().iter().map(|tile| tile.id));
    view! {
        <Show when=move || has_results.get() fallback=|| view! { <div class="card hero"><NoBoard /></div> }>
            <div class="tiles" class:alone=!is_grid style=("--rows", move || rows.get().to_string())>
                {keyed_list(ids, move |id| view! { <TileCard id is_in_grid=is_grid arranging /> }.into_any())}
            </div>
            <p class="unseen" role="status">{arranging.said}</p>
        </Show>
    }
}
