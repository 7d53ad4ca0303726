//! What the presenter view shows.

use leptos::prelude::*;
use podium_protocol::Tab;

use super::App;

/// By default, the tiles alone.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Presentation {
    /// The workspace's open tab, in place of its tiles.
    pub tab: bool,
    pub timeline: bool,
    /// `None` leaves them to the lesson, if there is one.
    pub captions: Option<bool>,
    /// `None` if nobody has said.
    pub loops: Option<bool>,
}

impl Presentation {
    /// In an iframe there may be nobody to start the replay again, so there it loops unasked.
    pub fn is_looping(self) -> bool {
        self.loops.unwrap_or_else(|| window().top().ok().flatten().is_some_and(|top| top != window()))
    }
}

impl App {
    /// For presenting what is on screen now.
    pub fn usual_presentation(self) -> Presentation {
        Presentation { tab: self.tab.get() != Tab::Leaderboard, ..self.presentation.get() }
    }

    /// A lesson chooses its own tabs.
    pub fn presented_tab(self) -> Tab {
        if self.presentation.read().tab || self.lesson.has_notes() { self.tab.get() } else { Tab::Leaderboard }
    }

    pub fn has_captions(self, presentation: Presentation) -> bool {
        presentation.captions.unwrap_or_else(|| self.lesson.has_captions())
    }
}
