//! Small controls and containers.

use leptos::ev::EventDescriptor;
use leptos::html::{Div, Select};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{Element, PointerEvent, ResizeObserver};

use super::{Icon, icon};
use crate::host;

/// A titled region of the sidebar.
#[component]
pub fn Section(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="section" aria-label=title>
            <h2>{title}</h2>
            {children()}
        </section>
    }
}

/// What a panel shows in place of its content. The children say what to do next.
#[component]
pub fn Empty(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <p class="empty-title">{title}</p>
            <p>{children()}</p>
        </div>
    }
}

#[component]
pub fn IconButton(label: &'static str, symbol: Icon, #[prop(into)] action: Callback<()>) -> impl IntoView {
    view! { <button class="button quiet square" aria-label=label title=label on:click=move |_| action.run(())>{icon(symbol)}</button> }
}

#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let outcome = RwSignal::new(None);
    let copy = move |_| {
        let text = text.get_untracked();
        spawn_local(async move {
            let copied = host::copy_text(&text).await.is_ok();
            outcome.try_set(Some((text, if copied { "Copied" } else { "Copy it by hand" })));
        });
    };
    let caption = move || outcome.get().filter(|(copied, _)| *copied == text.get()).map_or(label, |(_, word)| word);
    view! { <button class="button primary copy" aria-live="polite" on:click=copy>{caption}</button> }
}

pub fn checkbox(label: &'static str, is_on: Signal<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    view! { <label class="check"><input type="checkbox" prop:checked=is_on on:change:target=move |event| set(event.target().checked()) />{label}</label> }
        .into_any()
}

/// Begins a drag, whose events then all come to the element that was pressed.
pub fn capture(event: &PointerEvent) {
    _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
}

pub fn is_dragging(event: &PointerEvent) -> bool {
    event_target::<Element>(event).has_pointer_capture(event.pointer_id())
}

/// A drop-down list of values, each with its caption. `label` is its accessible name.
pub fn select<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: impl Fn() -> Vec<(T, String)> + Send + Sync + 'static,
    value: impl Fn() -> T + Send + Sync + 'static,
    pick: impl Fn(T) + Send + Sync + 'static,
) -> AnyView {
    select_boxed(label, Box::new(options), Box::new(value), Box::new(pick))
}

/// Compiled once for each type of value, not once for each call.
fn select_boxed<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Box<dyn Fn() -> Vec<(T, String)> + Send + Sync>,
    value: Box<dyn Fn() -> T + Send + Sync>,
    pick: Box<dyn Fn(T) + Send + Sync>,
) -> AnyView {
    let options: std::sync::Arc<dyn Fn() -> Vec<(T, String)> + Send + Sync> = options.into();
    let offered = options.clone();
    let state = Box::new(move || {
        let (options, value) = (offered(), value());
        let chosen = options.iter().position(|(option, _)| *option == value);
        (options.into_iter().map(|(_, caption)| caption).collect(), chosen)
    });
    select_by_index(
        label,
        state,
        Box::new(move |index| options().into_iter().nth(index).into_iter().for_each(|(value, _)| pick(value))),
    )
}

type Choices = (Vec<String>, Option<usize>);

fn select_by_index(
    label: &'static str,
    state: Box<dyn Fn() -> Choices + Send + Sync>,
    pick: Box<dyn Fn(usize)>,
) -> AnyView {
    let node = NodeRef::<Select>::new();
    let state = Memo::new(move |_| state());
    // One effect writes both the options and the choice, because the choice is lost if the options come after it.
    Effect::new(move |shown: Option<Vec<String>>| {
        let (Some(select), (captions, chosen)) = (node.get(), state.get()) else { return Vec::new() };
        if shown.as_ref() != Some(&captions) {
            select.set_length(0);
            for caption in &captions {
                let option = document().create_element("option").expect("a valid tag");
                option.set_text_content(Some(caption));
                _ = select.append_child(&option);
            }
        }
        select.set_selected_index(chosen.map_or(-1, |index| index as i32));
        captions
    });
    view! { <select class="field" aria-label=label node_ref=node on:change:target=move |e| pick(e.target().selected_index() as usize) /> }
        .into_any()
}

/// Listens to the window for as long as the calling component is on screen.
pub fn on_window<E: EventDescriptor<EventType: JsCast> + 'static>(event: E, handle: impl Fn(E::EventType) + 'static) {
    let listener = window_event_listener(event, handle);
    on_cleanup(move || listener.remove());
}

/// The inner width and height of an element, in CSS pixels.
pub fn use_size(node: NodeRef<Div>) -> Signal<(i32, i32)> {
    let size = RwSignal::new((0, 0));
    Effect::new(move || {
        let Some(element) = node.get() else { return };
        let measured = element.clone();
        let measure =
            Closure::<dyn Fn()>::new(move || _ = size.try_set((measured.client_width(), measured.client_height())));
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).expect("a function was given");
        observer.observe(&element);
        let held = StoredValue::new_local((observer, measure));
        on_cleanup(move || held.with_value(|(observer, _)| observer.disconnect()));
    });
    size.into()
}

pub fn error_note(text: String) -> AnyView {
    view! { <p class="note error" role="alert">{text}</p> }.into_any()
}
