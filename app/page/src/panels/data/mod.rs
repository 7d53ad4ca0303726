//! The sources: what each one is, and how reading it went.

mod add;
mod feed;
mod inspect;
mod new_feed;
mod options;
mod order;
mod pattern;
mod tables;

use leptos::prelude::*;
use podium_protocol::{Origin, ReadOptions, Source, SourceId, SourceState, SourceStatus};

pub use self::feed::IdleFeeds;
pub use self::new_feed::FeedDialog;
use super::generator::GeneratorControls;
use crate::state::{App, use_app};
use crate::ui::{Icon, Section, counted, grouped, icon, keyed_list};

/// One input on screen, known by its first source. Files that share an input are read as one.
#[derive(Clone, Copy)]
struct SourceCard {
    app: App,
    id: SourceId,
    sources: Memo<Vec<Source>>,
    status: Memo<SourceStatus>,
}

impl SourceCard {
    fn new(app: App, id: SourceId) -> Self {
        let sources = Memo::new(move |_| {
            let all = app.sources.list.read();
            let input = all.iter().find(|source| source.id == id).map(|source| &source.input);
            all.iter().filter(|source| Some(&source.input) == input).cloned().collect()
        });
        let status = Memo::new(move |_| {
            let known = app.sources.statuses.read().iter().find(|status| status.id == id).cloned();
            known.unwrap_or(SourceStatus { state: SourceState::Loading(0.0), ..SourceStatus::default() })
        });
        SourceCard { app, id, sources, status }
    }

    fn first<T: Default>(self, read: impl FnOnce(&Source) -> T) -> T {
        self.sources.read().first().map(read).unwrap_or_default()
    }

    fn label(self) -> String {
        self.sources.read().iter().map(|source| source.label.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// Changes each of its sources, and drops those for which `edit` says false.
    fn edit(self, edit: &dyn Fn(&mut Source) -> bool) {
        let (mut all, own) = (self.app.sources.list.get_untracked(), self.sources.get_untracked());
        all.retain_mut(|source| own.iter().all(|own| own.id != source.id) || edit(source));
        self.app.sources.set(all);
    }

    fn set_option(self, set: &dyn Fn(&mut ReadOptions)) {
        self.edit(&|source| {
            set(&mut source.options);
            true
        });
    }
}

#[component]
pub fn DataPanel() -> impl IntoView {
    let app = use_app();
    let ids = move || {
        let sources = app.sources.list.read();
        let is_first = |source: &&Source| sources.iter().find(|first| first.input == source.input) == Some(source);
        sources.iter().filter(is_first).map(|source| source.id).collect::<Vec<_>>()
    };
    let credit = move || {
        let origins = |sources: &[Source]| sources.iter().map(|source| source.origin.clone()).collect::<Vec<_>>();
        let shown = origins(&app.sources.list.read());
        let credit = app.examples.read().iter().find(|example| origins(&example.sources) == shown)?.credit.clone()?;
        Some(view! { <p class="muted small-print">{credit}</p> })
    };
    let adding = RwSignal::new(false);
    view! {
        <Section title="Data">
            <button class="button small quiet section-action" on:click=move |_| adding.set(true)>{icon(Icon::PLUS)}"Add an input"</button>
            {keyed_list(ids, move |id| card_view(SourceCard::new(app, id)).into_any())}
            <Show when=move || app.sources.list.read().is_empty()>
                <p class="muted">"Paste events, drop a file, or open an example."</p>
            </Show>
            {credit}
            <add::AddDialog open=adding />
        </Section>
    }
}

fn card_view(card: SourceCard) -> impl IntoView {
    let inspecting = RwSignal::new(false);
    let is_generated = Memo::new(move |_| card.first(|source| matches!(source.origin, Origin::Generator(_))));
    let is_feed = Memo::new(move |_| card.first(|source| matches!(source.origin, Origin::Feed(_))));
    let is_loading = Memo::new(move |_| matches!(card.status.read().state, SourceState::Loading(_)));
    // Inspect always has it. Here it is offered to whoever is looking at steps, and stays while it makes a difference.
    let shows_order =
        Memo::new(move |_| order::has_choice(card) && (order::is_chosen(card) || card.app.frames.view.read().steps));
    let notices = Memo::new(move |_| card.status.read().notices.clone());
    view! {
        <div class="source" role="group" aria-label=move || card.label()>
            <p class="source-name">
                <strong title=move || card.label()>{move || card.label()}</strong>
                <code>{move || card.first(|source| source.input.clone())}</code>
            </p>
            {progress(card, is_loading)}
            <div class="source-counts" hidden=is_loading>
                <p class="muted grow">{move || summary(card)}</p>
                <button class="button small" on:click=move |_| inspecting.set(true)>"Inspect"</button>
            </div>
            {failure(card)}
            {unsaved(card)}
            {move || notices.get().into_iter().take(2).map(|notice| view! { <p class="note">{sentence(&notice)}</p> }).collect_view()}
            {options::time_question(card)}
            <Show when=move || is_generated.get()><GeneratorControls id=card.id /></Show>
            <Show when=move || shows_order.get()>{order::controls(card)}</Show>
            <Show when=move || is_feed.get()>{feed::controls(card)}</Show>
            {inspect::dialog(card, inspecting)}
        </div>
    }
}

fn summary(card: SourceCard) -> impl IntoView {
    let status = card.status.read();
    let time = match &status.time_column {
        Some(column) => format!(" · time: {column}"),
        None if status.columns.is_empty() => String::new(),
        None if card.first(|source| matches!(source.origin, Origin::Feed(_))) => " · timed on arrival".into(),
        None => " · no time column".into(),
    };
    let counts = [(status.rejected, "rejected"), (status.late, "late"), (status.repeats, "repeated")];
    let chip = |(count, word): (u64, &str)| view! { " " <span class="chip warning">{format!("{} {word}", grouped(count))}</span> };
    (counted(status.rows, "row") + &time, counts.into_iter().filter(|(count, _)| *count > 0).map(chip).collect_view())
}

fn progress(card: SourceCard, is_loading: Memo<bool>) -> impl IntoView {
    let app = card.app;
    let cancel = move |_| app.cancel_load(&card.sources.get_untracked());
    // Only a file can be left unread.
    let can_cancel =
        move || card.first(|source| source.origin == Origin::File) || app.library.shelf.read().has_new_sources;
    let done = move || if let SourceState::Loading(done) = card.status.read().state { done } else { 1.0 };
    view! {
        <div class="source-counts" hidden=move || !is_loading.get()>
            <progress class="grow" aria-label="Loading" value=done />
            <button class="button small" hidden=move || !can_cancel() on:click=cancel>"Cancel"</button>
        </div>
    }
}

fn unsaved(card: SourceCard) -> impl IntoView {
    let stays_on_disk = Memo::new(move |_| card.sources.read().iter().any(|it| card.app.sources.stays_on_disk(it.id)));
    let text = "It is too large to copy, so it is read where it is. After a reload, Podium asks for it again.";
    move || stays_on_disk.get().then(|| view! { <p class="note">{text}</p> })
}

/// Why the input could not be read, with the control that settles it.
fn failure(card: SourceCard) -> impl IntoView {
    let failure = Memo::new(move |_| match &card.status.read().state {
        SourceState::Failed { message, remedy } => Some((sentence(message), *remedy)),
        _ => None,
    });
    let app = card.app;
    let is_halted = Memo::new(move |_| app.sources.halted.read().contains(&card.id));
    let is_missing = Memo::new(move |_| card.sources.read().iter().any(|it| matches!(it.origin, Origin::Missing(_))));
    move || {
        if is_missing.get() {
            return Some(view! { <p class="note warning">"It did not come with the workspace."</p> }.into_any());
        }
        if is_halted.get() {
            let resume = view! { <button class="button small" on:click=move |_| app.reopen()>"Load it"</button> };
            return Some(
                view! { <div class="note row"><p class="grow">"Loading was cancelled."</p>{resume}</div> }.into_any(),
            );
        }
        let (message, remedy) = failure.get()?;
        let control = match remedy {
            Some(remedy) => options::question(card, remedy),
            None => view! { <p>"Inspect has the settings for reading it."</p> }.into_any(),
        };
        Some(view! { <div class="note error" role="alert"><p>{message}</p>{control}</div> }.into_any())
    }
}

/// The reader's messages are clauses.
fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    format!("{}{}.", characters.next().unwrap_or(' ').to_ascii_uppercase(), characters.as_str())
}
