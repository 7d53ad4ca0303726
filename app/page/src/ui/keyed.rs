//! A list whose items keep their elements as it changes.
//!
//! `<For>` can leave items out of order when one change both moves some and adds or removes others: it takes an item
//! that has moved by just the number added before it to be in place, even if it has passed another. So in such a change,
//! the items that pass others are made anew.

use std::hash::Hash;

use leptos::prelude::*;

pub fn keyed_list<K: Clone + Eq + Hash + Send + Sync + 'static>(
    keys: impl Fn() -> Vec<K> + Send + Sync + 'static,
    item: impl Fn(K) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let marked = Memo::new(move |last: Option<&Vec<(K, u32)>>| with_generations(last.map_or(&[], |last| last), keys()));
    view! { <For each=move || marked.get() key=Clone::clone children=move |(key, _)| item(key) /> }.into_any()
}

fn with_generations<K: Eq>(last: &[(K, u32)], keys: Vec<K>) -> Vec<(K, u32)> {
    let places: Vec<Option<usize>> = keys.iter().map(|key| last.iter().position(|(known, _)| known == key)).collect();
    let only_moves = keys.len() == last.len() && places.iter().all(Option::is_some);
    let staying = longest_rising(places.iter().flatten().copied());
    let generation = |place: usize| last[place].1 + u32::from(!only_moves && !staying.contains(&place));
    keys.into_iter().zip(places).map(|(key, place)| (key, place.map_or(0, generation))).collect()
}

fn longest_rising(places: impl Iterator<Item = usize>) -> Vec<usize> {
    // For each length, the run of it that ends lowest.
    let mut runs: Vec<Vec<usize>> = vec![Vec::new()];
    for place in places {
        let length = runs.partition_point(|run| run.last() < Some(&place));
        let run = [&runs[length - 1][..], &[place]].concat();
        runs.splice(length..(length + 1).min(runs.len()), [run]);
    }
    runs.pop().unwrap_or_default()
}
