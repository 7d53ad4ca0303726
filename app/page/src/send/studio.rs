//! The boards on a stage of a fixed shape. Pictures and the video are traced from what stands there.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::Subject;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::video::VideoControls;
use crate::host;
use crate::panels::{Marker, Wall, use_mark};
use crate::state::{App, use_app};
use crate::ui::{Icon, focus_board_next, icon, select, use_size};

/// In CSS pixels. A file has one and a half times as many each way.
const SHAPES: [((i32, i32), &str); 3] =
    [((1280, 720), "Wide, 1920 × 1080"), ((720, 720), "Square, 1080 × 1080"), ((720, 1280), "Tall, 1080 × 1920")];

#[component]
pub fn Studio() -> impl IntoView {
    let app = use_app();
    let (room, stage) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let (shape, room_size) = (RwSignal::new(SHAPES[0].0), use_size(room));
    let style = move || {
        let ((width, height), room) = (shape.get(), room_size.get());
        let scale = (f64::from(room.0) / f64::from(width)).min(f64::from(room.1) / f64::from(height));
        format!("width:{width}px;height:{height}px;scale:{:.4}", scale.clamp(0.1, 1.5))
    };
    let subjects = move || {
        let tiles = app.tiles.dashboard.get().tiles.into_iter().zip(1..);
        [(None, "The dashboard".to_owned())]
            .into_iter()
            .chain(tiles.map(|(tile, place)| (Some(tile.id), format!("Tile {place}"))))
            .collect()
    };
    let subject = move || app.tiles.is_open.get().then(|| app.tiles.chosen.read().id);
    let pick = move |tile: Option<_>| {
        tile.into_iter().for_each(|tile| app.tiles.choose(tile));
        app.tiles.is_open.set(tile.is_some());
    };
    let save = move |extension: &'static str| {
        let Some(stage) = stage.get_untracked() else { return };
        app.tasks.spawn(async move {
            if let Err(reason) = save_picture(app, &stage, extension).await {
                app.toasts.fail(format!("The picture was not made. {reason}"));
            }
        });
    };
    let leave = move |_| {
        focus_board_next();
        app.tiles.is_open.set(false);
        app.is_staged.set(false);
    };
    let back = NodeRef::<leptos::html::Button>::new();
    Effect::new(move || _ = back.get().map(|button| button.focus()));
    view! {
        <section class="studio" aria-label="Picture or video">
            <div class="studio-bar">
                <button class="button small" node_ref=back on:click=leave>{icon(Icon::STEP_BACK)}"Back"</button>
                <Show when=move || app.tiles.are_several()>{select("What to show", subjects, subject, pick)}</Show>
                {select("Shape", || SHAPES.map(|(size, name)| (size, name.to_owned())).into(), move || shape.get(), move |size| shape.set(size))}
                <div class="row at-end">
                    <button class="button" on:click=move |_| save("png")>"Save as PNG"</button>
                    <button class="button" on:click=move |_| save("svg")>"Save as SVG"</button>
                </div>
                <VideoControls stage />
            </div>
            <Marker mark=use_mark(|| Subject::Boards) />
            <div class="stage-room" node_ref=room><div class="stage" node_ref=stage style=style inert><Wall /></div></div>
        </section>
    }
}

async fn save_picture(app: App, stage: &HtmlElement, extension: &str) -> Result<(), String> {
    app.drawn().await?;
    let svg = host::trace_picture(stage).await.map_err(host::message)?.as_string().unwrap_or_default();
    let file = match extension {
        "png" => host::to_png(&svg).await.map_err(host::message)?.unchecked_into(),
        _ => host::text_blob(&svg, "image/svg+xml"),
    };
    host::download(&app.file_name(extension), &file);
    Ok(())
}
