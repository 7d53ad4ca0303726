//! The form for a note. It is no dialog, because its writer moves the replay to choose the moments.

use leptos::ev::SubmitEvent;
use leptos::html::Textarea;
use leptos::prelude::*;
use podium_protocol::{Moment, Note, Prediction};

use crate::state::{App, Draft, use_app};
use crate::ui::{checkbox, counted, focus_board_next};

#[component]
pub fn NoteForm(draft: Draft) -> impl IntoView {
    let app = use_app();
    let Draft { note, is_new, typed } = draft;
    let Note { moment, text, has_captions, prediction } = typed.unwrap_or(note);
    let has_captions = RwSignal::new(has_captions);
    let (moment, text, asks) = (RwSignal::new(moment), RwSignal::new(text), RwSignal::new(prediction.is_some()));
    let (question, answer, answered_at) = match prediction {
        Some(Prediction { question, answer, moment }) => (question, answer, Some(moment)),
        None => Default::default(),
    };
    let (question, answer, answered_at) = (RwSignal::new(question), RwSignal::new(answer), RwSignal::new(answered_at));
    // Until it is given one, a new answer's moment is wherever the board is.
    let answer_moment = Signal::derive(move || answered_at.get().unwrap_or_else(|| app.moment()));
    let typed = move || {
        let [text, question, answer] = [text, question, answer].map(|field| field.read().trim().to_owned());
        let prediction = asks.get().then(|| Prediction { question, answer, moment: answer_moment.get() });
        Note { moment: moment.get(), text, has_captions: has_captions.get(), prediction }
    };
    // Unannounced, or the form would open anew with each key.
    Effect::new(move || {
        let note = typed();
        app.lesson.draft.update_untracked(|draft| draft.iter_mut().for_each(|it| it.typed = Some(note.clone())));
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        focus_board_next();
        app.save_note(untrack(typed));
    };
    let cancel = move |_| {
        focus_board_next();
        app.lesson.draft.set(None);
    };
    let first = NodeRef::<Textarea>::new();
    // The menu that opened the form takes the focus back as it closes.
    request_animation_frame(move || _ = first.try_get_untracked().flatten().map(|field| field.focus()));
    view! {
        <form class="lesson-form" aria-label=if is_new { "New note" } else { "Edit the note" } on:submit=save>
            <div class="lesson-field">
                <textarea class="field" rows="2" aria-label="Note" placeholder="What is there to see at this moment?"
                    required=move || !asks.get() node_ref=first bind:value=text />
                {moment_line(app, "Moment of the note", moment.into(), move |now| moment.set(now))}
            </div>
            <Show when=move || asks.get()>
                <div class="lesson-field">
                    <input class="field" aria-label="Question" placeholder="What should the viewer predict?" required bind:value=question />
                    <textarea class="field" rows="2" aria-label="Answer" required bind:value=answer
                        placeholder="The answer. Move the replay on to where it shows." />
                    {moment_line(app, "Moment of the answer", answer_moment, move |now| answered_at.set(Some(now)))}
                </div>
            </Show>
            <div class="row">
                {checkbox("Ask for a prediction", asks.into(), move |on| asks.set(on))}
                {checkbox("Draw the window", has_captions.into(), move |on| has_captions.set(on))}
                <span class="grow" />
                <button class="button" type="button" on:click=cancel>"Cancel"</button>
                <button class="button primary">"Save the note"</button>
            </div>
        </form>
    }
}

fn moment_line(app: App, label: &'static str, moment: Signal<Moment>, set: impl Fn(Moment) + 'static) -> AnyView {
    let is_here = Memo::new(move |_| moment.read().shows_the_same_as(&app.moment()));
    let words = move || {
        let moment = moment.read();
        let count = match moment.is_on_the_clock() {
            true => counted(moment.position.events, "event"),
            false => counted(moment.cursor.fetched.unwrap_or(0), "row"),
        };
        format!("Shown {}, after {count}.", if is_here.get() { "here" } else { "elsewhere" })
    };
    view! {
        <div class="lesson-moment" role="group" aria-label=label>
            <p class="muted">{words}</p>
            <button class="button small" type="button" hidden=is_here on:click=move |_| app.go_to_moment(moment.get_untracked())>"Go there"</button>
            <button class="button small" type="button" hidden=is_here on:click=move |_| set(untrack(|| app.moment()))>"Show it here"</button>
        </div>
    }
    .into_any()
}
