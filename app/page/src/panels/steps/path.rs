//! The stages that a change passes, lit where the latest step changed something.

use leptos::prelude::*;
use podium_protocol::{StageKind, Steps};

use crate::ui::keyed_list;

pub fn path(steps: Memo<Option<Steps>>) -> impl IntoView {
    let kinds = move || Vec::from_iter(steps.read().iter().flat_map(|steps| &steps.stages).map(|stage| stage.kind));
    view! { <ol class="step-path" aria-label="Path of the change">{keyed_list(kinds, move |kind| stage(steps, kind))}</ol> }
}

fn stage(steps: Memo<Option<Steps>>, kind: StageKind) -> AnyView {
    let stage = Memo::new(move |_| steps.read().as_ref()?.stages.iter().find(|stage| stage.kind == kind).cloned());
    let name = match kind {
        StageKind::Window => "Window",
        StageKind::Groups => "Groups",
        StageKind::Ranking => "Ranking",
        StageKind::Filter => "Filter",
    };
    let setting = move || stage.read().as_ref().map(|stage| stage.setting.clone());
    let note = move || stage.read().as_ref().map(|stage| stage.note.clone());
    view! {
        <li class:lit=move || stage.read().as_ref().is_some_and(|stage| stage.is_changed)>
            <p class="stage-name" title=setting><strong>{name}</strong>" "<span>{setting}</span></p>
            <p class="stage-note" title=note>{note}</p>
        </li>
    }
    .into_any()
}
