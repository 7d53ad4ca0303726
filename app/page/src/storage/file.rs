//! Files from a person's disk, and the workspace as one file.

use leptos::prelude::*;
use podium_protocol::Beginning;
use wasm_bindgen::JsCast;
use web_sys::{Blob, File, FileList};

use crate::host;
use crate::state::{App, Bundle};

/// Copying more than this takes long enough to be worth a word.
const QUICKLY_COPIED_BYTES: f64 = 50e6;

/// Leaves out the feeds' secrets. Only the Share dialog can put them in.
pub fn save_to_file(app: App) {
    if has_secrets(app) {
        app.toasts.say(
            "The file leaves out the keys, query strings, headers and subscriptions of feeds. Share can include them.",
        );
    }
    download(app, &Bundle::current(app).without_secrets());
}

pub(super) fn has_secrets(app: App) -> bool {
    app.sources.list.read_untracked().iter().any(|source| source.without_secrets().origin != source.origin)
}

pub(super) fn download(app: App, bundle: &Bundle) {
    if let Some(large) = app.sources.list.read_untracked().iter().find(|source| app.sources.stays_on_disk(source.id)) {
        app.toasts.say(format!("{} is too large to go along. The file will ask for it.", large.label));
    }
    let (name, bundle) = (format!("{}.podium", bundle.name), bundle.to_js());
    app.tasks.spawn(async move {
        match host::to_file(bundle).await {
            Ok(blob) => host::download(&name, blob.unchecked_ref()),
            Err(error) => app.toasts.fail(format!("The file was not written. {}", host::message(error))),
        }
    });
}

/// The only way in for files from disk. Each saved workspace among them opens. `use_data` gets copies of the others,
/// with their names, unless there are none or one cannot be read.
pub fn take_files(app: App, list: Option<FileList>, use_data: impl FnOnce(Vec<(String, Blob)>) + 'static) {
    let files: Vec<File> =
        list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
    if let Some(large) = files.iter().find(|file| file.size() > QUICKLY_COPIED_BYTES) {
        app.toasts.say(format!("Opening {}…", large.name()));
    }
    app.tasks.spawn(async move {
        let mut data = Vec::new();
        for file in files {
            let outcome = match host::is_workspace(&file).await.is_truthy() {
                true => Bundle::from_js(host::from_file(&file).await).map(|bundle| open(app, &file.name(), bundle)),
                false => {
                    host::copy_of(&file).await.map(|it| data.push((file.name(), it.into()))).map_err(host::message)
                }
            };
            if let Err(reason) = outcome {
                return app.toasts.fail(format!("{} was not opened. {reason}", file.name()));
            }
        }
        if !data.is_empty() {
            use_data(data);
        }
    });
}

fn open(app: App, file_name: &str, mut bundle: Bundle) {
    if bundle.name.is_empty() {
        bundle.name = file_name.trim_end_matches(".podium").into();
    }
    app.offer_undo(format!("Opened {file_name}."));
    app.open_beside(bundle.with_new_ids(), Beginning::Own);
}
