//! Dialogs and menus.

use leptos::html::{self, Div};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, HtmlElement, KeyboardEvent};

use super::focus::return_focus_afterwards;
use super::{Icon, IconButton, icon};

/// A modal dialog. Its children exist only while it is open.
#[component]
pub fn Dialog(
    title: &'static str,
    open: RwSignal<bool>,
    #[prop(optional)] wide: bool,
    /// A click beside it does not close it.
    #[prop(optional)]
    is_firm: bool,
    children: ChildrenFn,
) -> impl IntoView {
    move || {
        open.get().then(|| {
            return_focus_afterwards();
            let node = NodeRef::<html::Dialog>::new();
            Effect::new(move || _ = node.get().map(|dialog| dialog.show_modal()));
            // A click beside it must not throw away what has been typed.
            let has_input = RwSignal::new(is_firm);
            let closed_by = move || if has_input.get() { "closerequest" } else { "any" };
            let close = move || node.get_untracked().into_iter().for_each(|dialog| dialog.close());
            view! {
                <dialog class="dialog" class:wide=wide aria-label=title closedby=closed_by node_ref=node on:input=move |_| has_input.set(true)
                    on:close=move |_| open.set(false)>
                    <div class="dialog-head">
                        <h2>{title}</h2>
                        <IconButton label="Close" symbol=Icon::CLOSE action=close />
                    </div>
                    {children()}
                </dialog>
            }
        })
    }
}

/// A button that opens a list of [`MenuItem`]s.
#[component]
pub fn Menu(
    label: &'static str,
    symbol: Icon,
    #[prop(optional)] icon_only: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let open = RwSignal::new(false);
    let (root, button) = (NodeRef::<Div>::new(), NodeRef::<html::Button>::new());
    let close = move || {
        button.get_untracked().map(|button| button.focus());
        open.set(false);
    };
    let on_key = move |event: KeyboardEvent| {
        let Some(root) = root.get_untracked().filter(|_| open.get_untracked()) else { return };
        let found = root.get_elements_by_class_name("menu-item");
        let items: Vec<Element> = (0..found.length()).filter_map(|index| found.item(index)).collect();
        let focused = items.iter().position(|item| item.matches(":focus") == Ok(true));
        let next = match event.key().as_str() {
            "ArrowDown" => focused.and_then(|index| items.get(index + 1)).or(items.first()),
            "ArrowUp" => focused.and_then(|index| items.get(index.checked_sub(1)?)).or(items.last()),
            "Escape" => {
                close();
                None
            }
            _ => return,
        };
        event.prevent_default();
        next.map(|item| item.unchecked_ref::<HtmlElement>().focus());
    };
    let on_leave = move |event: FocusEvent| {
        let target = event.related_target().map(JsCast::unchecked_into::<Element>);
        if !root.try_get_untracked().flatten().is_some_and(|root| root.contains(target.as_deref())) {
            open.try_set(false);
        }
    };
    let toggle = move |_| {
        // Safari does not focus a button that is clicked, and the menu closes when the focus leaves.
        button.get_untracked().map(|button| button.focus());
        open.set(!open.get_untracked());
    };
    view! {
        <div class="menu" node_ref=root on:keydown=on_key on:focusout=on_leave>
            <button
                class="button quiet"
                class:square=icon_only
                node_ref=button
                title=label
                aria-haspopup="menu"
                aria-expanded=move || open.get().to_string()
                on:click=toggle
            >
                {icon(symbol)}
                <span class=if icon_only { "unseen" } else { "caption" }>{label}</span>
            </button>
            {move || open.get().then(|| view! {
                <div class="menu-list" role="menu" aria-label=label tabindex="-1" on:click=move |_| close()>{children()}</div>
            })}
        </div>
    }
}

#[component]
pub fn MenuItem(
    #[prop(into)] label: String,
    #[prop(optional, into)] detail: String,
    #[prop(into)] action: Callback<()>,
) -> impl IntoView {
    // The menu's button takes the focus first, so that a dialog that this opens has somewhere to give it back to.
    let choose = move |event: web_sys::MouseEvent| {
        let menu = event_target::<Element>(&event).closest(".menu").ok().flatten();
        menu.and_then(|menu| menu.first_element_child()).map(|button| button.unchecked_into::<HtmlElement>().focus());
        action.run(());
    };
    view! {
        <button class="menu-item" role="menuitem" aria-label=label.clone() on:click=choose>
            <span>{label.clone()}</span>
            <small>{detail}</small>
        </button>
    }
}
