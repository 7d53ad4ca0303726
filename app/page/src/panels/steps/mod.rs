//! The latest step of the chosen tile: in a sentence, and as a drawing. Each part is sized in em, and asks for its own data.

mod caption;
mod drawing;
mod path;

use leptos::prelude::*;
use podium_protocol::Steps;

pub use self::caption::StepCaption;
pub use self::drawing::WindowDrawing;
use crate::state::App;

fn use_steps(app: App) -> Memo<Option<Steps>> {
    // Several parts share the field, and the first to go would otherwise withdraw it for all.
    let is_asked = Memo::new(move |_| app.frames.view.read().steps);
    let keep_asking = move || {
        is_asked.track();
        true
    };
    app.frames.watch(|view| &mut view.steps, keep_asking);
    Memo::new(move |_| app.frames.snapshot.read().steps.clone())
}
