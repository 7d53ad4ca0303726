//! The frame around one tile's contents.

use leptos::prelude::*;
use podium_protocol::{Tile, TileId, TileKind};
use web_sys::{Element, MouseEvent};

use super::contents::Contents;
use super::handles::{Arranging, Corner, Grip};
use crate::panels::heading::{Notes, SourceLine};
use crate::panels::shown::Shown;
use crate::panels::tile_menu::TileMenu;
use crate::state::use_app;
use crate::ui::{Icon, IconButton, focus_board_next};

/// About the height of the bar at the bottom.
const FOOT_PX: f64 = 80.0;

#[component]
pub fn TileCard(id: TileId, is_in_grid: bool, arranging: Arranging) -> impl IntoView {
    let app = use_app();
    let shown = Shown::of_tile(app, id, is_in_grid);
    // One that has been removed is drawn as it was until the list lets go of it.
    let tile = Memo::new(move |last: Option<&Tile>| {
        app.tiles.dashboard.read().tile(id).or(last).cloned().unwrap_or(Tile::new(TileKind::Ranking))
    });
    let (asked, subtitle) = (shown.title(), shown.subtitle());
    let title = Memo::new(move |_| Some(asked.get()).filter(|title| !title.is_empty()).unwrap_or("No result".into()));
    let is_chosen = Memo::new(move |_| is_in_grid && app.tiles.chosen.read().id == id);
    let slots = shown.part(|boards| {
        let rows = boards.boards.first().map_or(0, |board| board.row_count).clamp(3, 10);
        (rows + 1) * boards.board_count.clamp(1, 3)
    });
    let style = move || {
        let dragged = arranging.size.get().filter(|(own, _)| *own == id).map(|(_, size)| size);
        let (width, height) = dragged.unwrap_or(tile.with(|tile| (tile.width, tile.height)));
        format!("--width:{width};--height:{height};--slots:{}", slots.get())
    };
    let node = NodeRef::<leptos::html::Section>::new();
    // One that has just been added may be below the fold.
    Effect::new(move || {
        if let Some(card) = node.get().filter(|_| is_chosen.get_untracked()) {
            let is_below = window().inner_height().ok().and_then(|it| it.as_f64())
                < Some(card.get_bounding_client_rect().bottom() + FOOT_PX);
            is_below.then(|| card.scroll_into_view_with_bool(false));
        }
    });
    let open = move || {
        focus_board_next();
        app.tiles.choose(id);
        app.tiles.is_open.set(true);
    };
    // A click on a row is about the other tiles, and must not change what the Question panel shows.
    let choose = move |event: MouseEvent| {
        if event_target::<Element>(&event).closest("tbody, .menu-list, dialog").ok().flatten().is_none() {
            app.tiles.choose(id);
        }
    };
    view! {
        <section class="card tile" node_ref=node aria-label=title data-tile=id data-kind=move || format!("{:?}", tile.read().kind) style=style
            class:chosen=is_chosen class:target=move || arranging.target.get() == Some(id) on:click=choose>
            <div class="tile-head">
                <div class="grow">
                    <h2 title=title>
                        {match is_in_grid {
                            true => view! { <button aria-pressed=move || is_chosen.get().to_string()>{title}</button> }.into_any(),
                            false => title.into_any(),
                        }}
                    </h2>
                    <Show when=move || !subtitle.read().is_empty()><p class="muted" title=subtitle>{subtitle}</p></Show>
                </div>
                <div class="tile-tools">
                    {is_in_grid.then(|| view! { <Grip tile arranging /><IconButton label="Open this tile" symbol=Icon::ENLARGE action=open /> })}
                    <TileMenu shown />
                </div>
            </div>
            <Notes shown />
            <div class="tile-body"><Contents shown tile title /></div>
            <SourceLine shown />
            {is_in_grid.then(|| view! { <Corner tile arranging /> })}
        </section>
    }
}
