//! Keeps the store in step with the sources that the host lists.
//!
//! New rows are loaded beside the old ones and take their place all at once, so cancelling a load loses nothing.

use super::Sources;
use super::load::{Load, Whereabouts};
use super::spec::{Data, FeedSettings, Recipe, SourceId, SourceSpec};
use crate::error::Error;
use crate::replay::Track;
use crate::settings::{Mode, Settings};
use podium_formats::ReadError;
use podium_language::plan::InputUse;

pub enum Slot {
    /// The track with this index will do.
    Kept(usize),
    Loading(Load),
    Failed(ReadError),
}

pub enum LoadState<'a> {
    /// From 0 to 1, if it can be told.
    Loading(Option<f64>),
    Ready,
    Failed(&'a ReadError),
}

impl Sources {
    pub fn list(&mut self, sources: Vec<SourceSpec>) {
        self.histories.retain(|id, _| sources.iter().any(|source| source.id == *id));
        self.listed = sources;
    }

    /// Starts loading whatever the list, or the program's inputs, now ask for. Nothing changes until
    /// [`Sources::step`] says so.
    pub fn start_loading(&mut self, inputs: &[InputUse], settings: &Settings) {
        let mut under_way = self.pending.take().unwrap_or_default();
        under_way.extend(self.failed.drain(..).map(|(recipe, failure)| (recipe, Slot::Failed(failure))));
        let slot = |recipe: Recipe| {
            let kept = self.loaded.iter().position(|it| recipe.is_met_by(&it.recipe, &it.description));
            let slot = match (kept, under_way.iter().position(|(old, _)| recipe.is_same(old))) {
                (Some(index), _) => Slot::Kept(index),
                (None, Some(index)) => under_way.swap_remove(index).1,
                (None, None) => Load::new(&recipe, settings).map_or_else(Slot::Failed, Slot::Loading),
            };
            (recipe, slot)
        };
        self.pending = Some(Recipe::group(&self.listed, inputs, settings).into_iter().map(slot).collect());
    }

    pub fn is_loading(&self) -> bool {
        self.pending.is_some()
    }

    /// Loads a little more, in at most `room` bytes. At the end it says whether the store has changed.
    pub fn step(&mut self, settings: &Settings, mut room: usize) -> Option<bool> {
        for (recipe, slot) in self.pending.iter_mut().flatten() {
            match slot {
                Slot::Loading(Load::Done(done)) => room = room.saturating_sub(done.0.bytes()),
                Slot::Loading(load) => {
                    if let Err(failure) = load.step(recipe, settings, room) {
                        *slot = Slot::Failed(failure);
                    }
                    return None;
                }
                // A streamed run needs all its inputs, so the others are not worth reading.
                Slot::Failed(_) if settings.mode == Mode::Streamed => break,
                Slot::Kept(_) | Slot::Failed(_) => {}
            }
        }
        Some(self.commit())
    }

    fn commit(&mut self) -> bool {
        let mut slots = self.pending.take().unwrap_or_default();
        for (recipe, slot) in slots.extract_if(.., |(_, slot)| matches!(slot, Slot::Failed(_))) {
            if let Slot::Failed(failure) = slot {
                self.failed.push((recipe, failure));
            }
        }
        let is_same = |(at, (recipe, slot)): (usize, &(Recipe, Slot))| {
            let is_alike = |track: &Track| (&track.input, track.is_looked_up) == (&recipe.input, recipe.is_looked_up);
            matches!(slot, Slot::Kept(index) if *index == at) && is_alike(&self.store.tracks[at])
        };
        let has_only_failed = slots.is_empty() && !self.failed.is_empty();
        if has_only_failed || slots.len() == self.loaded.len() && slots.iter().enumerate().all(is_same) {
            return false;
        }
        let mut old: Vec<_> = self.store.tracks.drain(..).zip(self.loaded.drain(..)).map(Some).collect();
        for (recipe, slot) in slots {
            let entry = match slot {
                Slot::Kept(index) => old[index].take(),
                Slot::Loading(Load::Done(done)) => Some(*done),
                Slot::Loading(_) | Slot::Failed(_) => None,
            };
            let Some((mut track, loaded)) = entry else { continue };
            track.is_looked_up = recipe.is_looked_up;
            if let Data::Feed(FeedSettings { messages: Some(messages), .. }) = &recipe.first().data {
                self.histories.remove(&recipe.first().id);
                self.receive(recipe.first().id, messages.clone());
            }
            self.store.tracks.push(track);
            self.loaded.push(loaded);
            self.name_input(self.loaded.len() - 1, &recipe.input);
        }
        true
    }

    pub fn name_input(&mut self, track: usize, input: &str) {
        let recipe = &mut self.loaded[track].recipe;
        (self.store.tracks[track].input, recipe.input) = (input.into(), input.into());
        self.listed
            .iter_mut()
            .filter(|source| recipe.has_source(source.id))
            .for_each(|source| source.input = input.into());
    }

    /// Whether none of the listed sources could be read, so that the store holds what was there before them.
    pub fn is_stale(&self) -> bool {
        let has_failed = |source: &SourceSpec| self.failed.iter().any(|(recipe, _)| recipe.has_source(source.id));
        !self.failed.is_empty() && self.listed.iter().all(has_failed)
    }

    pub fn state(&self, id: SourceId, mode: Mode) -> LoadState<'_> {
        if let Some((_, failure)) = self.failed.iter().find(|(recipe, _)| recipe.has_source(id)) {
            return LoadState::Failed(failure);
        }
        if let Some(failure) = self.track_of(id).and_then(|track| self.store.tracks[track].failure()) {
            return LoadState::Failed(failure);
        }
        let rows = self.track_of(id).map(|track| &self.loaded[track].rows);
        match (self.pending.iter().flatten().find(|(recipe, _)| recipe.has_source(id)), rows) {
            (Some((_, Slot::Loading(load))), _) => LoadState::Loading(load.progress(mode)),
            (Some((_, Slot::Failed(_))), _) => LoadState::Loading(Some(1.0)),
            (_, Some(Whereabouts::Arriving(feed))) if let Err(failure) = &**feed => LoadState::Failed(failure),
            _ => LoadState::Ready,
        }
    }

    /// The input that is being loaded now, and how far it is.
    pub fn progress(&self, mode: Mode) -> Option<(&str, Option<f64>)> {
        self.pending.iter().flatten().find_map(|(recipe, slot)| match slot {
            Slot::Loading(load) if !matches!(load, Load::Done(_)) => Some((recipe.label(), load.progress(mode))),
            _ => None,
        })
    }

    /// The first input that could not be read.
    pub fn check(&self) -> Result<(), Error> {
        self.failed.first().map_or(Ok(()), |(recipe, error)| Err(Error::Reading(recipe.label().into(), error.clone())))
    }
}
