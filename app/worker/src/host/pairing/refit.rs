//! Rewrites a generated program after a person has renamed its data, or changed how it is read.

use podium_boards::question;
use podium_protocol::{Reply, Source, Written};
use podium_runtime::LoadState;

use super::Host;

impl Host {
    pub(super) fn note_edits(&mut self, listed: &[Source]) {
        let now = |old: &Source| listed.iter().find(|new| (new.id, &new.label) == (old.id, &old.label));
        if self.sources.iter().all(|old| now(old).is_none()) {
            self.pairing.edits = None;
            return;
        }
        for old in self.sources.iter().filter(|old| !old.input.is_empty()) {
            let new = now(old);
            if new.is_none_or(|new| (&new.input, &new.options) != (&old.input, &old.options)) {
                let renamed =
                    new.filter(|new| new.input != old.input).map(|new| (old.input.clone(), new.input.clone()));
                self.pairing.edits.get_or_insert_default().extend(renamed);
            }
        }
    }

    /// Says whether the page has been sent another program. The edits are kept until the program fits them.
    pub(in crate::host) fn refit(&mut self) -> bool {
        let is_read = |source: &Source| matches!(self.session.load_state(source.id), LoadState::Ready);
        if self.pairing.edits.is_none() || !self.sources.iter().all(is_read) {
            return false;
        }
        self.refit_tiles();
        let written =
            self.refitted().filter(|it| it.program != self.session.text() || it.question != self.chosen.question);
        let Some(written) = written else {
            self.pairing.edits = None;
            return false;
        };
        self.reply(Reply::Refitted(written));
        true
    }

    fn refitted(&self) -> Option<Written> {
        let Some(mut asked) = self.chosen.question.clone() else { return self.refitted_merge() };
        asked.input = self.renamed(&asked.input);
        let is_listed = self.sources.iter().any(|source| source.input == asked.input);
        let input = self.offer.inputs.iter().find(|input| input.name == asked.input || !is_listed)?;
        Some(question::answer(question::refit(asked, input, &self.session), &self.session, &self.chosen.zone))
    }

    pub(in crate::host) fn renamed(&self, input: &str) -> String {
        let is_gone = |name: &str| self.sources.iter().all(|source| source.input != name);
        let follow =
            |name, (old, new): &(String, String)| if name == *old && is_gone(old) { new.clone() } else { name };
        self.pairing.edits.iter().flatten().fold(input.to_owned(), follow)
    }

    /// For when the program has begun to run. The controls can be read back from it only while it fits its data.
    pub(in crate::host) fn note_author(&mut self) {
        let text = self.session.text();
        if self.session.program_inputs().iter().any(|input| input.is_cursor) {
            let read = podium_protocol::CursorQuestion::read(text, &podium_boards::cursor_offer(&self.session));
            self.pairing.merge = read.map(|question| (text.to_owned(), question)).or(self.pairing.merge.take());
        }
    }

    fn refitted_merge(&self) -> Option<Written> {
        let (_, mut merge) = self.pairing.merge.clone().filter(|(written, _)| written == self.session.text())?;
        for input in &mut merge.inputs {
            input.name = self.renamed(&input.name);
            input.partner.iter_mut().for_each(|partner| partner.input = self.renamed(&partner.input));
        }
        let offer = podium_boards::cursor_offer(&self.session);
        let merge = merge.fitted(&offer).or_else(|| podium_protocol::CursorQuestion::suggest(&offer))?;
        Some(Written { program: merge.write(&offer)?, question: None })
    }
}
