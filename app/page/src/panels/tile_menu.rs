//! All that can be done to a tile, as a list that a keyboard can reach.

use leptos::prelude::*;
use podium_protocol::{Export, GRID_COLUMNS, Subject, TALLEST_TILE, Tile, TileKind};

use super::look::LookDialog;
use super::shown::Shown;
use crate::host;
use crate::state::{App, use_app};
use crate::ui::{Icon, Menu, MenuItem, focus_board_next};

#[component]
pub fn TileMenu(shown: Shown) -> impl IntoView {
    let app = use_app();
    let is_styling = RwSignal::new(false);
    let items = move || {
        let dashboard = app.tiles.dashboard.get_untracked();
        let tile = dashboard.tile(shown.tile.get_untracked())?.clone();
        let (place, count) = (dashboard.place_of(tile.id)?, dashboard.tiles.len());
        let (id, lists_events) = (tile.id, tile.kind == TileKind::Rows && untrack(|| app.question_of(&tile)).is_some());
        let is_ranking = tile.kind == TileKind::Ranking;
        let layout = shown.is_in_grid.then(|| layout_items(app, &tile, place, count));
        Some(view! {
            <MenuItem label="Title and look" action=move || is_styling.set(true) />
            <MenuItem label="Duplicate" action=move || app.duplicate_tile(&tile) />
            {(!lists_events).then(|| view! { <MenuItem label="Download as CSV" action=move || app.export(Export::Tile(id)) /> })}
            {is_ranking.then(|| view! { <MenuItem label="Download as Markdown" action=move || save_markdown(app, shown) /> })}
            <MenuItem label="Picture or video" action=move || app.stage(Some(id)) />
            {layout}
            {(count > 1).then(|| view! { <MenuItem label="Remove" action=move || { focus_board_next(); app.remove_tile(id) } /> })}
        })
    };
    view! {
        <Menu label="Tile" symbol=Icon::MORE icon_only=true>{items()}</Menu>
        <LookDialog shown open=is_styling />
    }
}

fn save_markdown(app: App, shown: Shown) {
    match untrack(|| app.staleness(Subject::Boards)) {
        Some(staleness) => app.toasts.fail(staleness.refusal()),
        None => {
            let text = untrack(|| shown.markdown(app));
            host::download(&app.file_name("md"), &host::text_blob(&text, "text/markdown"));
        }
    }
}

fn layout_items(app: App, &Tile { id, width, height, .. }: &Tile, place: usize, count: usize) -> AnyView {
    let resize = move |label: &'static str, is_possible: bool, (wider, taller): (i32, i32)| {
        let action =
            move || app.tiles.edit_tile(id, |tile| tile.resize(i32::from(width) + wider, i32::from(height) + taller));
        is_possible.then(|| view! { <MenuItem label action /> })
    };
    let shift = move |label: &'static str, to: Option<usize>| {
        to.map(
            |to| view! { <MenuItem label action=move || keeping_focus(|| app.tiles.edit(|it| it.move_to(id, to))) /> },
        )
    };
    view! {
        {resize("Wider", width < GRID_COLUMNS, (1, 0))}
        {resize("Narrower", width > 1, (-1, 0))}
        {resize("Taller", height < TALLEST_TILE, (0, 1))}
        {resize("Shorter", height > 1, (0, -1))}
        {shift("Move earlier", place.checked_sub(1))}
        {shift("Move later", Some(place + 1).filter(|&to| to < count))}
    }
    .into_any()
}

/// Moving an element takes the keyboard's focus from it.
pub fn keeping_focus(change: impl FnOnce()) {
    use wasm_bindgen::JsCast;
    let focused = document().active_element();
    change();
    request_animation_frame(move || _ = focused.map(|it| it.unchecked_into::<web_sys::HtmlElement>().focus()));
}
