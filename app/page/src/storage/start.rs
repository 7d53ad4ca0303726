//! The workspace that a board starts with.

use leptos::prelude::*;
use podium_protocol::{Beginning, Origin, SaveState, WorkspaceId, file_name_of};

use super::address;
use crate::host;
use crate::state::{App, Bundle};
use crate::ui::on_window;

/// Opens the link in the address, or else a saved workspace, or else the first example, and saves from then on.
pub fn start_saved(app: App) {
    if host::role() == "file" {
        return start_carried(app);
    }
    // Following a link to this same page changes only the fragment, and would not open it.
    on_window(leptos::ev::hashchange, |_| _ = location().reload());
    app.start_library(true);
    // Otherwise a reload would open the link again, in place of what has come of it.
    let is_past_link =
        Memo::new(move |_| !matches!(app.library.shelf.read().save, SaveState::Starting | SaveState::Link));
    Effect::new(move || _ = is_past_link.get().then(address::remove_workspace));
    when_ready(app, move || app.tasks.spawn(open_first_workspace(app)));
}

/// A page that is one file opens the workspace in it. All files share one store in some browsers, so it saves nothing.
fn start_carried(app: App) {
    app.start_library(false);
    let open = move || async move {
        match Bundle::from_js(host::carried_workspace().await) {
            Ok(bundle) => app.open_beside(bundle, Beginning::Link),
            Err(reason) => app.toasts.fail(format!("The workspace was not opened. {reason}")),
        }
    };
    when_ready(app, move || app.tasks.spawn(open()));
}

/// Opens the first example, and leaves the address and the browser's store alone.
pub fn start_unsaved(app: App) {
    app.start_library(false);
    when_ready(app, move || open_first_example(app));
}

/// Deletes the workspace on screen.
pub fn clear(app: App) {
    let (library, shelf) = (app.library.handle(), app.library.shelf.get_untracked());
    let Some(id) = library.current_id() else { return };
    app.offer_undo(match shelf.save {
        SaveState::Link => "Closed the link. Your own workspaces are untouched.".into(),
        _ => format!("Deleted “{}”.", shelf.name),
    });
    open_first_example(app);
    library.set_deleted(id, true);
}

/// The examples come once, with the first worker's first answer.
fn when_ready(app: App, action: impl Fn() + 'static) {
    Effect::new(move || {
        if !app.examples.read().is_empty() {
            // Data may have been pasted or dropped while the engine was on its way.
            untrack(|| if app.library.handle().current_id().is_some() { app.reopen() } else { action() });
        }
    });
}

async fn open_first_workspace(app: App) {
    if let Some(address) = address::data() {
        let mut source = app.sources.of_file(file_name_of(&address), &host::text_blob("", ""));
        (source.origin, source.options.fetched_from) = (Origin::Missing(None), Some(address));
        return app.open_beside(Bundle::of_sources(app, "", vec![source], String::new()), Beginning::Link);
    }
    if let Some(text) = address::packed_workspace() {
        match Bundle::from_js(host::from_link(&text).await) {
            Ok(bundle) => return app.open_beside(bundle.with_new_ids(), Beginning::Link),
            Err(reason) => app.toasts.fail(format!("The link was not opened. {reason}")),
        }
        // A wall is for others to see, and the viewer's own work is not what the link was for.
        if app.presenting.get_untracked() {
            return app.open_beside(Bundle::current(app), Beginning::Link);
        }
    }
    open_latest(app).await;
}

pub(super) async fn open_latest(app: App) {
    // A store that cannot be read cannot be written either, and the first save says so.
    let latest = app.library.handle().latest().await.ok().and_then(|id| id.as_f64());
    let has_opened = match latest {
        Some(id) => app.switch_to(id as WorkspaceId).await,
        None => false,
    };
    if !has_opened {
        open_first_example(app);
    }
}

fn open_first_example(app: App) {
    if let Some(example) = app.examples.get_untracked().first() {
        app.open_example(example);
    }
}
