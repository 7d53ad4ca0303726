//! The program, and what the worker says about it.

use leptos::prelude::*;
use podium_protocol::{Filter, Interpretation, Offer, ProgramStatus, Question, Request, Revision, Written};

use super::refresh;
use super::worker::Worker;

#[derive(Clone, Copy)]
pub struct Program {
    pub text: RwSignal<String>,
    /// The path and text of each file that it may import.
    pub imports: RwSignal<Vec<(String, String)>>,
    /// The question that wrote the program. `None` once the program has been edited by hand.
    pub question: RwSignal<Option<Question>>,
    /// The filters of that question that the program leaves out, each with the reason.
    refused: RwSignal<Vec<(Filter, String)>>,
    /// The output that a person chose for the board.
    pub board: RwSignal<Option<String>>,
    pub status: RwSignal<ProgramStatus>,
    pub offer: RwSignal<Offer>,
    revision: StoredValue<Revision>,
    /// Requests for a written program that are still unanswered.
    awaited: StoredValue<u32>,
    worker: Worker,
}

impl Program {
    pub(super) fn new(worker: Worker) -> Self {
        Program {
            text: RwSignal::default(),
            imports: RwSignal::default(),
            question: RwSignal::default(),
            refused: RwSignal::default(),
            board: RwSignal::default(),
            status: RwSignal::default(),
            offer: RwSignal::default(),
            revision: StoredValue::default(),
            awaited: StoredValue::default(),
            worker,
        }
    }

    /// `question` is `None` for a program that the Question panel must not overwrite unasked.
    pub fn set(&self, Written { program, question }: Written) {
        let revision = self.revision.get_value() + 1;
        self.revision.set_value(revision);
        self.worker.send(Request::SetProgram { revision, text: program.clone(), question: question.clone() });
        refresh(self.text, program);
        refresh(self.question, question);
    }

    pub fn set_imports(&self, files: Vec<(String, String)>) {
        self.worker.send(Request::SetImports(files.clone()));
        refresh(self.imports, files);
    }

    pub fn set_board(&self, output: Option<String>) {
        self.worker.send(Request::SetBoard(output.clone()));
        refresh(self.board, output);
    }

    /// Sends a request that the worker answers with a program, and runs that program.
    pub fn rewrite(&self, request: Request) {
        self.awaited.set_value(self.awaited.get_value() + 1);
        self.worker.send(request);
    }

    pub(super) fn forget_requests(&self) {
        self.awaited.set_value(0);
    }

    /// Only the answer to the last request counts, and only if nothing has been typed since.
    pub(super) fn receive_written(&self, asked_at: Revision, written: Option<Written>) {
        let awaited = self.awaited.get_value().saturating_sub(1);
        self.awaited.set_value(awaited);
        if let Some(written) = written.filter(|_| awaited == 0 && asked_at == self.revision.get_value()) {
            self.set(written);
        }
    }

    pub(super) fn is_at(&self, revision: Revision) -> bool {
        revision == self.revision.get_value()
    }

    pub(super) fn receive_refitted(&self, revision: Revision, written: Written) {
        if revision == self.revision.get_value() && self.awaited.get_value() == 0 {
            self.set(written);
        }
    }

    /// Why the board does not apply a filter, if it does not.
    pub fn refusal(&self, filter: &Filter) -> Option<String> {
        self.refused.read().iter().find(|(refused, _)| refused == filter).map(|(_, reason)| reason.clone())
    }

    /// Keeps the program the one that its question means, unless a newer question is on its way.
    pub(super) fn receive_interpretation(
        &self,
        revision: Revision,
        Interpretation { program, refusals }: Interpretation,
    ) {
        let Some(question) = self.question.get_untracked().filter(|_| revision == self.revision.get_value()) else {
            return;
        };
        let refused = question.conditions().zip(refusals).filter_map(|(filter, why)| Some((filter.clone(), why?)));
        refresh(self.refused, refused.collect());
        if self.awaited.get_value() == 0 && *self.text.read_untracked() != program {
            self.set(Written { program, question: Some(question) });
        }
    }

    pub(super) fn receive_status(&self, revision: Revision, status: ProgramStatus) {
        if revision == self.revision.get_value() {
            self.status.set(status);
        }
    }
}
