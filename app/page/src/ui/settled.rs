//! A value that many readers share.

use leptos::prelude::*;

/// Like a memo, but it follows a moment later. Leptos walks every path from a changed signal to each reader, and behind
/// memos that read each other the paths multiply. From here there is one.
pub fn settled<T: PartialEq + Send + Sync + 'static>(compute: impl Fn() -> T + 'static) -> ReadSignal<T> {
    let (value, set) = signal(untrack(&compute));
    Effect::new(move || {
        let new = compute();
        if value.with_untracked(|old| *old != new) {
            set.set(new);
        }
    });
    value
}
