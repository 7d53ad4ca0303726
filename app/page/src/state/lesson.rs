//! The notes of a workspace, the stop that is in view, and the note that is being written.

use leptos::prelude::*;
use podium_protocol::{
    CursorCommand, CursorPlace, Moment, Note, Position, Request, Snapshot, Stop, Stops, Tab, Transport, place_for_note,
};

use super::{App, refresh};

#[derive(Clone, Copy)]
pub struct Lesson {
    pub notes: RwSignal<Vec<Note>>,
    pub stops: Memo<Stops>,
    /// The index of the stop in view.
    pub current: RwSignal<usize>,
    /// Whether the board shows another moment than that stop's.
    pub is_away: RwSignal<bool>,
    pub draft: RwSignal<Option<Draft>>,
    /// Fires when the board is sent to a stop.
    pub moved: Trigger,
}

/// What the form for a note opens with.
#[derive(Clone, PartialEq)]
pub struct Draft {
    pub note: Note,
    pub is_new: bool,
    /// What the form has made of it, which outlasts a time when the form is off the screen.
    pub typed: Option<Note>,
}

impl Lesson {
    pub(super) fn new() -> Self {
        let notes = RwSignal::<Vec<Note>>::default();
        Lesson {
            notes,
            stops: Memo::new(move |_| Stops::of(&notes.read())),
            current: RwSignal::default(),
            is_away: RwSignal::default(),
            draft: RwSignal::default(),
            moved: Trigger::new(),
        }
    }

    pub fn has_notes(&self) -> bool {
        !self.notes.read().is_empty()
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stops.read().0.get(self.current.get()).cloned()
    }

    pub fn has_captions(&self) -> bool {
        self.stop().is_some_and(|stop| stop.has_captions)
    }

    /// For another workspace, or other data.
    pub fn clear(&self) {
        self.open(Vec::new(), Position::default());
        refresh(self.draft, None);
    }

    pub(super) fn open(&self, notes: Vec<Note>, position: Position) {
        if *self.notes.read_untracked() != notes {
            self.current.set(Stops::of(&notes).last_before(position));
            self.is_away.set(false);
            self.notes.set(notes);
        }
    }

    fn first_stop_of(&self, note: usize) -> usize {
        self.stops.read_untracked().0.iter().position(|stop| stop.note == note).unwrap_or(0)
    }

    /// Exchanges the note in view with another, and keeps it in view.
    pub fn swap_with(&self, other: usize) {
        let Some(Stop { note, is_answer, .. }) = untrack(|| self.stop()) else { return };
        self.notes.write().swap(note, other);
        self.current.set(self.first_stop_of(other) + usize::from(is_answer));
    }
}

impl App {
    pub fn moment(self) -> Moment {
        let tab = self.tab.get();
        let cursor = if tab == Tab::Cursors { self.cursor.get() } else { CursorPlace::default() };
        Moment { position: self.replay.place.read().position, tab, cursor }
    }

    pub fn go_to_stop(self, index: usize) {
        let Some(Stop { moment, .. }) = self.lesson.stops.read_untracked().0.get(index).cloned() else { return };
        refresh(self.lesson.current, index);
        refresh(self.lesson.is_away, false);
        self.go_to_moment(moment);
    }

    pub fn go_to_moment(self, Moment { position, tab, cursor }: Moment) {
        refresh(self.tab, tab);
        if tab == Tab::Cursors {
            self.worker.send(Request::Cursor(CursorCommand::Resume(cursor.fetched.unwrap_or(1))));
            refresh(self.cursor, cursor);
        }
        self.replay.transport(Transport::Pause);
        self.replay.transport(Transport::Restore(position));
        self.lesson.moved.notify();
    }

    /// At either end, it returns to that stop.
    pub fn walk_stops(self, by: isize) {
        let last = self.lesson.stops.read_untracked().0.len().saturating_sub(1);
        self.go_to_stop(self.lesson.current.get_untracked().saturating_add_signed(by).min(last));
    }

    /// Takes the keys that a presentation clicker sends, and says whether this is one.
    pub fn walk_stops_by_key(self, key: &str) -> bool {
        match key {
            _ if self.lesson.notes.read_untracked().is_empty() => return false,
            "PageDown" => self.walk_stops(1),
            "PageUp" => self.walk_stops(-1),
            _ => return false,
        }
        true
    }

    /// Whether the worker had done all that it has been asked when it made the snapshot.
    fn is_settled(self, snapshot: &Snapshot) -> bool {
        !snapshot.playhead.busy && snapshot.provenance.as_ref().is_some_and(|it| it.choices == self.worker.chosen.get())
    }

    /// Says whether playing has gone past a stop. The snapshot must then not be shown, since it may give an answer away.
    pub(super) fn pause_at_passed_stop(self, snapshot: &Snapshot) -> bool {
        let (Lesson { stops, current, .. }, to) = (self.lesson, snapshot.playhead.position);
        let met = untrack(|| {
            let from = self.is_settled(snapshot).then(|| self.replay.played_to(to))??;
            stops.read().met_between(from, to, current.get())
        });
        met.inspect(|&stop| self.go_to_stop(stop)).is_some()
    }

    /// Goes to a stop that is no more than so many rows ahead of the cursor, and says whether there is one.
    pub fn fetch_to_stop_within(self, rows: u32) -> bool {
        let Lesson { stops, current, .. } = self.lesson;
        let met = untrack(|| stops.read().met_in_fetching(&self.cursor.read(), rows.into(), current.get()));
        met.inspect(|&stop| self.go_to_stop(stop)).is_some()
    }

    /// However the board comes to a stop, that stop comes into view.
    pub(super) fn follow_stops(self) {
        let shown = Memo::new(move |_| {
            let snapshot = self.lesson.has_notes().then(|| self.frames.snapshot.read())?;
            let mut moment = self.is_settled(&snapshot).then(|| self.moment())?;
            if !moment.is_on_the_clock() {
                let preview = snapshot.cursor.as_ref()?.preview.as_ref().filter(|preview| !preview.is_busy)?;
                moment.cursor.fetched = Some(preview.fetched);
            }
            Some(moment)
        });
        let Lesson { stops, current, is_away, .. } = self.lesson;
        Effect::new(move || {
            let Some(moment) = shown.get() else { return };
            let found = stops.read().showing(&moment, current.get_untracked());
            found.into_iter().for_each(|stop| refresh(current, stop));
            refresh(is_away, found.is_none());
        });
    }

    /// Pauses, and opens the form for a note at the present moment. A form that is open stays as it is.
    pub fn draft_note(self) {
        if self.lesson.draft.read_untracked().is_none() {
            let (moment, has_captions) = untrack(|| (self.moment(), self.lesson.has_captions()));
            let note = Note { moment, text: String::new(), has_captions, prediction: None };
            self.go_to_moment(note.moment.clone());
            self.lesson.draft.set(Some(Draft { note, is_new: true, typed: None }));
        }
    }

    /// Ends the draft with this note. If an undo has taken away the one that was being edited, it is added.
    pub fn save_note(self, note: Note) {
        let Lesson { notes, draft, .. } = self.lesson;
        let in_view = untrack(|| self.lesson.stop()).map_or(0, |stop| stop.note);
        let edited = draft.write().take().filter(|draft| !draft.is_new).map(|draft| draft.note);
        let mut all = notes.get_untracked();
        let replaced = edited.and_then(|old| (in_view..all.len()).chain(0..in_view).find(|&index| all[index] == old));
        let index = replaced.unwrap_or_else(|| place_for_note(&all, &note.moment, in_view));
        all.splice(index..index + usize::from(replaced.is_some()), [note]);
        refresh(notes, all);
        self.go_to_stop(self.lesson.first_stop_of(index));
    }

    /// The one before it comes into view, and the board stays where it is.
    pub fn remove_note(self, index: usize) {
        self.offer_undo("Removed the note.");
        self.lesson.notes.write().remove(index);
        self.lesson.current.set(self.lesson.first_stop_of(index.saturating_sub(1)));
    }
}
