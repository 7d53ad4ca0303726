//! The question in the controls, and where a change of it goes.

use leptos::prelude::*;
use podium_protocol::{Filter, InputOffer, Question, TileKind, Versus};

use crate::state::App;

#[derive(Clone, Copy)]
pub struct Form {
    pub app: App,
    pub question: Memo<Question>,
    pub input: Memo<InputOffer>,
    pub draft: RwSignal<Option<Question>>,
}

impl Form {
    /// Whether the chosen tile shows a question's answer, and not a program that was written by hand.
    pub fn is_asked(self) -> bool {
        self.app.question_of(&self.app.tiles.chosen.read()).is_some()
    }

    pub fn edit(self, change: impl FnOnce(&mut Question)) {
        let mut question = self.question.get_untracked();
        change(&mut question);
        self.draft.set(Some(question.clone()));
        if untrack(|| self.is_asked()) {
            self.app.ask(&self.app.tiles.chosen.get_untracked(), question, |_| {});
        }
    }

    pub fn kind(self) -> TileKind {
        self.app.tiles.chosen.read().kind
    }

    pub fn is_of_all_columns(self) -> bool {
        matches!(self.question.read().comparison(), Versus::Difference(_))
    }

    /// Whether it ranks the values of the columns that it names.
    pub fn is_ranked(self) -> bool {
        !self.question.read().who.is_empty() && !self.is_of_all_columns()
    }

    pub fn columns(self) -> Vec<(String, String)> {
        captioned(&self.input.read().columns)
    }

    /// Why the board does not apply a condition, if it does not.
    pub fn refusal(self, filter: &Filter) -> Option<String> {
        let tile = self.app.tiles.chosen.read();
        let Some(question) = &tile.question else { return self.app.program.refusal(filter) };
        let snapshot = self.app.frames.snapshot.read();
        let refusals = &snapshot.asked.as_ref().filter(|_| snapshot.tile == Some(tile.id))?.refusals;
        question.conditions().zip(refusals).find(|(own, _)| *own == filter)?.1.clone()
    }
}

pub fn captioned(names: &[String]) -> Vec<(String, String)> {
    names.iter().map(|name| (name.clone(), name.clone())).collect()
}
