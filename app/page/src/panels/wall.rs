//! The boards, fitted to a frame that is not the window: an element of another page, or a picture.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::TileKind;

use super::dashboard::{Chips, Dashboard};
use crate::state::use_app;
use crate::ui::use_size;

/// Below this width, in a frame that is not wider than high, tiles stand two across.
const NARROW_PX: i32 = 760;

#[component]
pub fn Wall() -> impl IntoView {
    let node = NodeRef::<Div>::new();
    let size = use_size(node);
    let style = move || {
        size.with(|&(width, height)| {
            format!("--vmin:{}px;--vw:{}px", f64::from(width.min(height)) / 100.0, f64::from(width) / 100.0)
        })
    };
    let is_narrow = move || size.with(|&(width, height)| width < NARROW_PX && width <= height);
    view! { <div class="wall framed" class:narrow=is_narrow node_ref=node style=style><WallBar /><Dashboard /></div> }
}

/// What narrows the tiles, and the clock, unless a board has that in its heading.
#[component]
pub fn WallBar() -> impl IntoView {
    let app = use_app();
    let moment = Memo::new(move |_| app.replay.playhead.read().label.clone());
    view! {
        <div class="wall-bar">
            <Chips />
            <Show when=move || app.shows_grid() || app.tiles.chosen.read().kind != TileKind::Ranking><p class="moment">{moment}</p></Show>
        </div>
    }
}
