//! Asks the worker for one snapshot a frame, and for few while nothing changes.

use std::mem::take;

use leptos::prelude::*;
use podium_protocol::{Boards, Request, Snapshot, Staleness, View};

use super::refresh;
use super::worker::Worker;

/// After this many equal snapshots in a row, only one frame in this many asks for another.
const IDLE_FRAMES: u32 = 20;

#[derive(Clone, Copy)]
pub struct Frames {
    /// What the next frame asks for. Panels write to it with [`Frames::watch`].
    pub view: RwSignal<View>,
    /// Changes every frame while playing, so read it through a `Memo`. A panel must keep no part of an earlier one,
    /// because [`App::staleness`](super::App::staleness) would know nothing of that.
    pub snapshot: RwSignal<Snapshot>,
    /// The snapshot's, if the program has any.
    pub boards: RwSignal<Option<Boards>>,
    /// The `first_row` that `boards` answers.
    pub boards_first_row: RwSignal<u32>,
    pacing: StoredValue<Pacing>,
    /// Whether a program has run since the data was replaced.
    has_run: StoredValue<bool>,
}

#[derive(Default)]
struct Pacing {
    /// The request that is still unanswered.
    asked: Option<View>,
    /// The snapshot on its way shows a workspace that has been replaced.
    is_outdated: bool,
    quiet_frames: u32,
}

impl Frames {
    pub(super) fn start(worker: Worker) -> Self {
        let frames = Frames {
            view: RwSignal::default(),
            snapshot: RwSignal::default(),
            boards: RwSignal::default(),
            boards_first_row: RwSignal::default(),
            pacing: StoredValue::default(),
            has_run: StoredValue::default(),
        };
        frames.ask_until_unmounted(worker);
        frames
    }

    fn ask_until_unmounted(self, worker: Worker) {
        request_animation_frame(move || {
            if !self.pacing.is_disposed() {
                self.ask(worker);
                self.ask_until_unmounted(worker);
            }
        });
    }

    fn ask(&self, worker: Worker) {
        let mut pacing = self.pacing.write_value();
        let quiet = if worker.take_traffic() { 0 } else { pacing.quiet_frames };
        pacing.quiet_frames = quiet.saturating_add(1);
        if pacing.asked.is_some() {
            drop(pacing); // giving up on the worker forgets the request
            worker.note_silence();
        } else if worker.is_ready() && (quiet < IDLE_FRAMES || quiet.is_multiple_of(IDLE_FRAMES)) {
            let view = self.view.get_untracked();
            pacing.asked = Some(view.clone());
            worker.send(Request::Frame(view));
        }
    }

    fn wake(&self) {
        self.pacing.write_value().quiet_frames = 0;
    }

    pub(super) fn forget_request(&self) {
        self.pacing.write_value().asked = None;
    }

    /// Results of other data must not stay on screen as if they were this data's.
    pub(super) fn forget_results(&self) {
        self.pacing.update_value(|pacing| pacing.is_outdated = pacing.asked.is_some());
        self.has_run.set_value(false);
        self.boards.set(None);
        self.snapshot.set(Snapshot::default());
        self.select_row(None);
    }

    /// `before_showing` is called only for a snapshot that is of this workspace and brings something new. It says
    /// whether to show it.
    pub(super) fn receive(&self, snapshot: Snapshot, before_showing: impl FnOnce(&Snapshot) -> bool) {
        let Pacing { asked, is_outdated, quiet_frames } = take(&mut *self.pacing.write_value());
        let (asked, has_new_results) = (asked.unwrap_or_default(), snapshot.provenance.is_some());
        if snapshot.has_lost_selection && asked.selected == self.view.read_untracked().selected {
            self.select_row(None);
        }
        let snapshot = (!is_outdated).then(|| self.own_part(snapshot).after(&self.snapshot.read_untracked()));
        let Some(snapshot) = snapshot.filter(|snapshot| *self.snapshot.read_untracked() != *snapshot) else {
            self.pacing.write_value().quiet_frames = quiet_frames;
            return;
        };
        if !before_showing(&snapshot) {
            return;
        }
        if has_new_results {
            refresh(self.boards, snapshot.boards.clone().filter(|boards| !boards.output.is_empty()));
            refresh(self.boards_first_row, asked.board.map_or(0, |board| board.first_row));
        }
        self.snapshot.set(snapshot);
    }

    /// The worker's last good program may be that of another workspace, and its results then mean nothing here.
    fn own_part(&self, snapshot: Snapshot) -> Snapshot {
        match snapshot.provenance.as_ref().map(|provenance| provenance.flaw == Some(Staleness::LastGood)) {
            Some(true) if !self.has_run.get_value() => {
                let Snapshot { provenance, playhead, remote, cursor, .. } = snapshot;
                return Snapshot { provenance, playhead, remote, cursor, ..Snapshot::default() };
            }
            Some(false) => self.has_run.set_value(true),
            _ => {}
        }
        snapshot
    }

    pub fn select_row(&self, key: Option<String>) {
        self.view.update(|view| view.selected = key);
        self.wake();
    }

    /// Keeps one field of the frame's request equal to `wanted`, for as long as the calling component is on screen.
    pub fn watch<T: Default + 'static>(self, field: fn(&mut View) -> &mut T, wanted: impl Fn() -> T + 'static) {
        let set = move |value: T| {
            self.view.update(|view| *field(view) = value);
            self.wake();
        };
        Effect::new(move || set(wanted()));
        on_cleanup(move || set(T::default()));
    }

    /// One part of the current boards, which wakes its readers only when it changes.
    pub fn of_boards<T: Default + PartialEq + Send + Sync + 'static>(self, part: fn(&Boards) -> T) -> Memo<T> {
        Memo::new(move |_| self.boards.read().as_ref().map(part).unwrap_or_default())
    }
}
