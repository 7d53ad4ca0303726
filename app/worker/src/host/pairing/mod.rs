//! Data and program find each other.
//!
//! A program that was generated follows the data: new data gets a new one, and a change in how the data is read rewrites
//! it. A program that a person wrote never changes unasked. New data takes the names that it reads, and what is still
//! missing is reported with what would mend it.

mod adoption;
mod fit;
mod grouping;
mod refit;

use std::sync::Arc;

use podium_formats::Bytes;
use podium_protocol::CursorQuestion;
use podium_protocol::Source;

use super::Host;
use crate::{examples, sources};

#[derive(Default)]
pub(super) struct Pairing {
    /// The program that was written for the data that was adopted last.
    suggested: Option<String>,
    /// The last program that was kept when new data came, or that an undo of a new question brings back.
    kept: Option<String>,
    /// The program that Merge & join wrote, and its controls, as of when it last ran.
    merge: Option<(String, CursorQuestion)>,
    /// While a generated program has yet to follow changes to its sources: each old name, with the new one.
    edits: Option<Vec<(String, String)>>,
    /// The program that a new question is to replace, once the data has been read without it.
    set_aside: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Author {
    /// Controls wrote it for one set of data, or it is blank.
    Generated,
    Example,
    Person,
}

impl Host {
    pub(super) fn set_sources(&mut self, listed: Vec<Source>, bytes: Vec<Option<Arc<dyn Bytes>>>) {
        self.note_edits(&listed);
        let ids: Vec<_> = listed.iter().map(|source| source.id).collect();
        let bytes_of = |source: &Source| bytes.get(ids.iter().position(|&id| id == source.id)?)?.clone();
        let first_listing = *self.first_listing.get_or_insert_with(&**self.clock);
        let spec = |it| sources::spec(it, bytes_of(it), sources::opened_at(it, &listed, first_listing));
        let specs = listed.iter().map(spec).collect();
        let specs = grouping::sort_out(specs, &self.session);
        let place = |source: &Source| specs.iter().position(|spec| spec.id == source.id);
        self.sources = listed;
        self.sources.sort_by_cached_key(place);
        self.note_bytes(self.sources.iter().map(bytes_of).collect());
        self.session.set_sources(specs);
    }

    /// For when the data has been read, and before the program is planned.
    pub(super) fn pair(&mut self) {
        self.adopt_new_data();
        self.answer_afresh();
    }

    fn author(&self) -> Author {
        let text = self.session.text();
        if self.pairing.merge.as_ref().is_some_and(|(written, _)| written == text) {
            return Author::Generated;
        }
        match () {
            _ if self.chosen.question.is_some() || text.trim().is_empty() => Author::Generated,
            _ if examples::catalogue().iter().any(|example| example.program == text) => Author::Example,
            _ => Author::Person,
        }
    }
}
