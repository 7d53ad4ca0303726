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
    app.frames.watch(|view| &mut view.steps, || true);
    // Several parts share the field, and the first to go withdraws it for all.
    Effect::new(move || {
        if !app.frames.view.read().steps {
            app.frames.view.write().steps = true;
        }
    });
    Memo::new(move |_| app.frames.snapshot.read().steps.clone())
}
