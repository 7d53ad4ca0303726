//! Whether the results on screen are of what is chosen now. Every mark and every download asks here.

use leptos::prelude::*;
use podium_protocol::{Export, Request, Staleness, Subject};

use super::App;
use super::worker::Health;
use crate::ui::next_frame;

impl App {
    /// Why the results on screen are not current, if they are not. It changes with every frame, so use a `Memo`.
    pub fn staleness(self, subject: Subject) -> Option<Staleness> {
        match (self.worker.health.get(), &self.frames.snapshot.read().provenance) {
            (Health::Down, _) => Some(Staleness::EngineDown),
            (Health::Starting, _) => Some(Staleness::EngineStarting),
            (Health::Silent, _) => Some(Staleness::EngineSilent),
            (Health::Well, None) => Some(Staleness::Reading),
            (Health::Well, Some(provenance)) => provenance.staleness(subject, self.worker.chosen.get()),
        }
    }

    /// Waits until the boards on screen are current and have their lines over time, or says why they will not be.
    pub async fn drawn(self) -> Result<(), String> {
        let is_drawn = || match self.staleness(Subject::Boards) {
            Some(staleness) if !staleness.is_passing() && staleness != Staleness::EngineSilent => {
                Err(staleness.reason())
            }
            Some(_) => Ok(false),
            None if !self.frames.snapshot.read().has_results() => Err("There is no board.".to_owned()),
            // A feed's lines are never complete.
            None => Ok(self.replay.charts.read().complete || self.sources.feeds.are_any()),
        };
        // A board measures its room in one frame, and fits itself to that in the next.
        let mut frames_drawn = 0;
        while frames_drawn < 2 {
            next_frame().await;
            frames_drawn = if untrack(is_drawn)? { frames_drawn + 1 } else { 0 };
        }
        Ok(())
    }

    /// After the workspace, less the `.csv` of its data: mail programs distrust a name with two extensions.
    pub fn file_name(self, extension: &str) -> String {
        let name = self.library.shelf.read_untracked().name.clone();
        let mut stem = name.as_str();
        while let Some((start, _)) = stem
            .rsplit_once('.')
            .filter(|(start, end)| !start.is_empty() && end.bytes().all(|it| it.is_ascii_lowercase()))
        {
            stem = start;
        }
        format!("{stem}.{extension}")
    }

    /// The worker makes the file once it has caught up, or says why it will not.
    pub fn export(self, what: Export) {
        match self.worker.is_ready() {
            true => self.worker.send(Request::Export(what)),
            false => _ = self.may_download(),
        }
    }

    /// For a file that is made from what is on screen. If it may not be, this says why.
    pub fn may_download(self) -> bool {
        let staleness = untrack(|| self.staleness(Subject::Details));
        staleness.inspect(|staleness| self.toasts.fail(staleness.refusal())).is_none()
    }
}
