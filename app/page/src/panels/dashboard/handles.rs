//! Moving and resizing a tile, by pointer or by key. A drag is only shown until it is let go, so it is one step.

use leptos::prelude::*;
use podium_protocol::{Tile, TileId};
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::panels::tile_menu::keeping_focus;
use crate::state::{refresh, use_app};
use crate::ui::{Icon, capture, icon, is_dragging};

#[derive(Clone, Copy, Default)]
pub struct Arranging {
    /// The tile whose place a dragged one would take.
    pub target: RwSignal<Option<TileId>>,
    /// The tile that is being resized, with its width and height.
    pub size: RwSignal<Option<(TileId, (u8, u8))>>,
    /// What the last key did, for a screen reader.
    pub said: RwSignal<String>,
}

#[component]
pub fn Grip(tile: Memo<Tile>, arranging: Arranging) -> impl IntoView {
    let app = use_app();
    let id = tile.get_untracked().id;
    let follow = move |event: PointerEvent| {
        if is_dragging(&event) {
            let under = document().element_from_point(event.client_x() as f32, event.client_y() as f32);
            let target = under.and_then(|it| it.closest(".tile").ok()??.get_attribute("data-tile")?.parse().ok());
            refresh(arranging.target, target.filter(|target| *target != id));
        }
    };
    let let_go = move |_| {
        let target = arranging.target.write().take();
        app.tiles.edit(|dashboard| dashboard.place_of(target?).map(|place| dashboard.move_to(id, place)));
    };
    let on_key = move |event: KeyboardEvent| {
        let (across, down) = match event.key().as_str() {
            "ArrowLeft" => (-1, 0),
            "ArrowRight" => (1, 0),
            "ArrowUp" => (0, -1),
            "ArrowDown" => (0, 1),
            _ => return,
        };
        event.prevent_default();
        if event.shift_key() {
            app.tiles.edit_tile(id, |it| it.resize(i32::from(it.width) + across, i32::from(it.height) + down));
        } else {
            let to = |place: usize| place.saturating_add_signed((across + down) as isize);
            keeping_focus(|| {
                _ = app.tiles.edit(|dashboard| dashboard.place_of(id).map(|place| dashboard.move_to(id, to(place))))
            });
        }
        let (dashboard, Tile { width, height, .. }) = (app.tiles.dashboard.get_untracked(), tile.get_untracked());
        let (place, count) = (dashboard.place_of(id).unwrap_or(0) + 1, dashboard.tiles.len());
        arranging.said.set(format!("Tile {place} of {count}, {width} wide and {height} high"));
    };
    view! {
        <button class="button quiet square grip" aria-label="Move or resize" title="Drag to move. Arrow keys move it, and with Shift resize it"
            on:pointerdown=move |event| capture(&event) on:pointermove=follow on:pointerup=let_go
            on:pointercancel=move |_| arranging.target.set(None) on:keydown=on_key>
            {icon(Icon::GRIP)}
        </button>
    }
}

#[component]
pub fn Corner(tile: Memo<Tile>, arranging: Arranging) -> impl IntoView {
    let app = use_app();
    // Where the drag began, and the size of one cell of the grid.
    let start = StoredValue::new([(0.0, 0.0); 2]);
    let take_hold = move |event: PointerEvent| {
        capture(&event);
        let (card, tile) = (event_target::<Element>(&event).parent_element(), tile.get_untracked());
        let Some(area) = card.map(|card| card.get_bounding_client_rect()) else { return };
        let cell = (area.width() / f64::from(tile.width), area.height() / f64::from(tile.height));
        start.set_value([(event.client_x().into(), event.client_y().into()), cell]);
    };
    let follow = move |event: PointerEvent| {
        if is_dragging(&event) {
            let ([from, cell], mut tile) = (start.get_value(), tile.get_untracked());
            let wider = ((f64::from(event.client_x()) - from.0) / cell.0).round() as i32;
            let taller = ((f64::from(event.client_y()) - from.1) / cell.1).round() as i32;
            tile.resize(i32::from(tile.width) + wider, i32::from(tile.height) + taller);
            refresh(arranging.size, Some((tile.id, (tile.width, tile.height))));
        }
    };
    let let_go = move |_| {
        let size = arranging.size.write().take();
        size.into_iter().for_each(|(id, size)| app.tiles.edit_tile(id, |tile| (tile.width, tile.height) = size));
    };
    view! {
        <div class="corner" title="Drag to resize" on:pointerdown=take_hold on:pointermove=follow on:pointerup=let_go
            on:pointercancel=move |_| arranging.size.set(None) />
    }
}
