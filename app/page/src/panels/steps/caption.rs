//! What the latest step did, in a sentence.

use leptos::prelude::*;
use podium_protocol::StepText;

use super::use_steps;
use crate::state::use_app;

#[component]
pub fn StepCaption() -> impl IntoView {
    let app = use_app();
    let steps = use_steps(app);
    let caption = Memo::new(move |_| steps.read().as_ref().map(|steps| steps.caption.clone()).unwrap_or_default());
    let text = move || match caption.get() {
        _ if app.worker.chosen.read().is_from_server() => "Steps are not fetched from ClickHouse.".into(),
        StepText::Told(sentence) => sentence,
        StepText::NoStep => "Nothing has happened yet. Step to let the first event in.".into(),
        StepText::Playing => "Pause or step, to read what each event does.".into(),
        StepText::TooLarge => "The program holds too much here for a step to be taken again and told.".into(),
        StepText::Pending => String::new(),
    };
    // A screen reader could not keep up with a replay that plays.
    let is_playing = Memo::new(move |_| app.replay.playhead.read().playing);
    view! {
        <p class="step-caption" role="log" aria-label="Latest step" aria-atomic="true"
            aria-live=move || if is_playing.get() { "off" } else { "polite" }
            class:muted=move || !matches!(*caption.read(), StepText::Told(_))>{text}</p>
    }
}
