//! Podium's dashboard. It holds what a person chose and draws what the worker answers; it has no query logic.

mod embed;
mod host;
mod panels;
mod send;
mod shell;
mod state;
mod storage;
mod ui;

use std::any::Any;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use crate::shell::Shell;
use crate::state::App;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    if host::role() != "element" {
        ui::follow_theme();
        std::mem::forget(mount(document().body().expect("the page has a body")));
    }
}

/// A board on screen.
#[wasm_bindgen]
pub struct Mounted {
    owner: Owner,
    view: Box<dyn Any>,
}

/// Puts a board, with a worker and a clock of its own, at the end of `parent`. A window has one address and one saved
/// workspace, and they go to the board whose parent is `<body>`.
#[wasm_bindgen]
pub fn mount(parent: HtmlElement) -> Mounted {
    let is_whole_page = document().body().as_ref() == Some(&parent);
    let board = move || {
        provide_context(App::start());
        view! { <Shell is_whole_page /> }
    };
    let owner = Owner::new();
    let view = Box::new(owner.with(|| leptos::mount::mount_to(parent, board)));
    Mounted { owner, view }
}

#[wasm_bindgen]
impl Mounted {
    /// Takes the board off the screen, and ends its worker, frames, feeds and timers.
    pub fn unmount(self) {
        ui::unmount(&self.owner, self.view);
    }
}
