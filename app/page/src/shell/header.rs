//! The bar at the top: where data comes from on the left, where results go on the right.

use leptos::prelude::*;
use podium_protocol::Export;

use super::examples::ExamplesMenu;
use super::intake::{PasteDialog, use_file_picker};
use super::open_url::UrlDialog;
use super::presenter::present;
use super::scope::Scope;
use crate::panels::FeedDialog;
use crate::send::HtmlFileDialog;
use crate::state::use_app;
use crate::storage::{self, SaveStatus, ShareDialog, WorkspacesDialog};
use crate::ui::{Icon, Menu, MenuItem, icon, is_dark, toggle_theme};

#[component]
pub fn Header(scope: Scope, listing_keys: RwSignal<bool>, listing_workspaces: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let (pasting, sharing) = (RwSignal::new(false), RwSignal::new(false));
    let (fetching, connecting) = (RwSignal::new(false), RwSignal::new(false));
    let packing = RwSignal::new(false);
    let (picker, pick_files) = use_file_picker();
    let shelf = app.library.shelf;
    let name = Memo::new(move |_| shelf.read().name.clone());
    view! {
        <header class="header">
            <h1><i class="logo" /><span>"Podium"</span></h1>
            <button class="button quiet workspace-name" title="Your workspaces" aria-haspopup="dialog"
                aria-label=move || format!("Workspaces: {}", name.get()) on:click=move |_| listing_workspaces.set(true)>
                <span class="caption">{name}</span>{icon(Icon::EXPAND)}
            </button>
            <div class="header-group">
                <ExamplesMenu />
                <HeaderButton label="Paste" symbol=Icon::PASTE action=move || pasting.set(true) />
                <HeaderButton label="Open file" symbol=Icon::OPEN action=pick_files />
                <span class="by-url"><HeaderButton label="URL" symbol=Icon::GLOBE action=move || fetching.set(true) /></span>
                <HeaderButton label="Live feed" symbol=Icon::FEED action=move || connecting.set(true) />
            </div>
            <SaveStatus />
            <div class="header-group undo-buttons">
                <button class="button quiet square" aria-label="Undo the last change" title="Undo"
                    aria-disabled=move || (!shelf.read().can_undo).to_string() on:click=move |_| app.undo()>{icon(Icon::UNDO)}</button>
                <button class="button quiet square" aria-label="Redo the change" title="Redo"
                    aria-disabled=move || (!shelf.read().can_redo).to_string() on:click=move |_| app.redo()>{icon(Icon::REDO)}</button>
            </div>
            <div class="header-group at-end">
                <HeaderButton label="Share" symbol=Icon::SHARE action=move || sharing.set(true) />
                <Menu label="Export" symbol=Icon::DOWNLOAD>
                    <MenuItem label="One HTML file" detail="This page with its data. It opens offline" action=move || packing.set(true) />
                    <MenuItem label="Picture or video" detail="PNG, SVG or the race as MP4" action=move || app.stage(None) />
                    {export_items()}
                </Menu>
                <HeaderButton label="Present" symbol=Icon::PRESENT action=move || present(app, scope, true) />
                <button class="button quiet square" aria-label="Dark theme" title="Dark theme"
                    aria-pressed=|| is_dark().to_string() on:click=|_| toggle_theme()>
                    {|| icon(if is_dark() { Icon::SUN } else { Icon::MOON })}
                </button>
                <Menu label="Workspace" symbol=Icon::MORE icon_only=true>
                    <MenuItem label="All workspaces" detail="Open, rename or delete one" action=move || listing_workspaces.set(true) />
                    {shelf.read_untracked().can_undo.then(|| view! { <MenuItem label="Undo" action=move || app.undo() /> })}
                    {shelf.read_untracked().can_redo.then(|| view! { <MenuItem label="Redo" action=move || app.redo() /> })}
                    <MenuItem label="Add a note" detail="Notes at moments make a lesson" action=move || app.draft_note() />
                    <MenuItem label="Save to a file" detail="The program, the data and the position" action=move || storage::save_to_file(app) />
                    <MenuItem label="Open a saved file" action=pick_files />
                    <MenuItem label="Open a file by URL" action=move || fetching.set(true) />
                    <MenuItem label="Clear" detail="Deletes this workspace from this browser" action=move || storage::clear(app) />
                    <MenuItem label="Keyboard shortcuts" action=move || listing_keys.set(true) />
                </Menu>
            </div>
            {picker}
        </header>
        <PasteDialog open=pasting />
        <UrlDialog open=fetching />
        <FeedDialog open=connecting />
        <ShareDialog open=sharing />
        <HtmlFileDialog open=packing />
        <WorkspacesDialog open=listing_workspaces />
    }
}

/// Shows only its icon on a narrow screen.
#[component]
fn HeaderButton(label: &'static str, symbol: Icon, #[prop(into)] action: Callback<()>) -> impl IntoView {
    view! {
        <button class="button quiet" title=label on:click=move |_| action.run(())>
            {icon(symbol)}
            <span class="caption">{label}</span>
        </button>
    }
}

fn export_items() -> impl IntoView {
    let app = use_app();
    let status = app.program.status.get_untracked();
    let (board, others): (Vec<_>, Vec<_>) =
        status.outputs.into_iter().partition(|output| Some(output) == status.board.as_ref());
    let item = move |label: String, detail: &'static str, export: Export| {
        view! { <MenuItem label detail action=move || app.export(export.clone()) /> }
    };
    let items = board.into_iter().chain(others).chain(status.cursors).flat_map(|output| {
        let raw = Export::RawCsv { output: output.clone() };
        [
            item(format!("{output} as CSV"), "", Export::Csv { output: output.clone() }),
            item(format!("{output} as raw CSV"), "A spreadsheet may run its text as formulas", raw),
            item(format!("{output} as JSON Lines"), "", Export::JsonLines { output }),
        ]
    });
    let items: Vec<_> = items.collect();
    match items.is_empty() {
        true => view! { <MenuItem label="Nothing to export yet" detail="A program has to run first" action=|| () /> }
            .into_any(),
        false => items.into_any(),
    }
}
