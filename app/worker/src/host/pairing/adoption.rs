//! Gives data that a person has just brought its names and, unless the program is to be kept, a new question.

use std::collections::{BTreeSet, HashSet};

use podium_boards::question;
use podium_language::plan::{InputUse, Shape};
use podium_protocol::{Dashboard, InputOffer, Origin, Question, Reply, Source, Written, input_name};

use super::fit::lacking;
use super::grouping::family;
use super::{Author, Host};
use crate::host::tiles::first_screen;

/// The input that a person's first data feeds.
const FIRST_INPUT: &str = "events";
const CONVINCING_ROWS: usize = 10;

impl Host {
    /// A feed waits for its first event, which tells its columns.
    pub(super) fn adopt_new_data(&mut self) {
        let has_columns = |&track: &usize| !self.session.store().tracks[track].fields().is_empty();
        let unnamed = self.sources.iter().filter(|source| source.input.is_empty());
        let mut new: Vec<usize> = unnamed.filter_map(|it| self.session.track_of(it.id)).filter(has_columns).collect();
        new.dedup();
        if new.is_empty() {
            return self.look_past_greetings();
        }
        let replaces_all = self.sources.iter().all(|source| source.input.is_empty());
        let pairs = match self.author() {
            Author::Generated if replaces_all => None,
            Author::Example if replaces_all => {
                let pairs = self.pairs(&new, false);
                (!pairs.is_empty() && pairs.len() == self.unfed_inputs().len()).then_some(pairs)
            }
            _ => Some(self.pairs(&new, true)),
        };
        pairs.iter().flatten().for_each(|(track, input)| self.name_input(*track, input));
        for &track in new.iter().filter(|track| pairs.iter().flatten().all(|(paired, _)| paired != *track)) {
            let label = if replaces_all && new.len() == 1 { FIRST_INPUT } else { &self.label_of(track) };
            let name = self.free_name(label, pairs.is_some());
            self.name_input(track, &name);
        }
        self.name_unread_files();
        self.announce(pairs.is_none().then(|| self.first_offer()).flatten());
    }

    /// New tracks, each with the input of the program that it is to feed: by its file's name, or else by its columns.
    /// With `is_forced`, a lone track feeds a lone input whatever it holds, so that the errors name what is missing.
    fn pairs(&self, new: &[usize], is_forced: bool) -> Vec<(usize, String)> {
        let shapes = self.session.shapes();
        let shape = |track: usize| shapes.iter().find(|shape| shape.name == self.session.store().tracks[track].input);
        let is_named =
            |track, input: &InputUse| input_name(&self.label_of(track), |_| false).eq_ignore_ascii_case(&input.name);
        let (unfed, mut pairs) = (self.unfed_inputs(), Vec::<(usize, String)>::new());
        type Rule<'a> = &'a dyn Fn(usize, &Shape, &InputUse) -> bool;
        let rules: [Rule; 3] = [
            &|track, data, input| {
                is_named(track, input) && (is_forced || unfed.len() > 1 && lacking(data, input).is_empty())
            },
            // Among several inputs that declare nothing, a guess could swap two tables.
            &|_, data, input| (unfed.len() == 1 || input.fields.is_some()) && self.would_fit(data, input),
            &|_, _, _| is_forced && new.len() == 1 && unfed.len() == 1,
        ];
        for (rule, input) in rules.into_iter().flat_map(|rule| unfed.iter().map(move |input| (rule, input))) {
            let is_free = |track: usize| pairs.iter().all(|(taken, name)| *taken != track && *name != input.name);
            let suits = |&&track: &&usize| is_free(track) && shape(track).is_some_and(|data| rule(track, data, input));
            pairs.extend(new.iter().find(suits).map(|&track| (track, input.name.clone())));
        }
        pairs
    }

    /// About the input with the most rows, since any others are likely to be tables to look things up in.
    fn first_offer(&self) -> Option<InputOffer> {
        let longest = self.session.loaded().map(|(track, _)| track).min_by_key(|it| std::cmp::Reverse(it.len()))?;
        question::offers(&self.session).inputs.into_iter().find(|it| it.name == longest.input)
    }

    /// Whether a person has arranged or titled tiles for data with just these columns, as last month's file had.
    fn has_own_dashboard_for(&self, new: &InputOffer) -> bool {
        let plain = |offer: &InputOffer| {
            offer.columns.iter().filter(|name| !name.ends_with(')')).cloned().collect::<BTreeSet<_>>()
        };
        let tiles = &self.chosen.dashboard.tiles;
        let old = self.offer.inputs.iter().find(|old| old.name == new.name && plain(old) == plain(new));
        let is_asked = self.chosen.question.as_ref().is_some_and(|question| question.input == new.name);
        is_asked && old.is_some_and(|old| *tiles != first_screen(old).tiles && *tiles != Dashboard::default().tiles)
    }

    fn announce(&mut self, offer: Option<InputOffer>) {
        let (dashboard, question) = match offer {
            Some(offer) if !self.has_own_dashboard_for(&offer) => (first_screen(&offer), Some(offer.suggested)),
            offer => {
                let tiles = self.chosen.dashboard.tiles.clone();
                (Dashboard { tiles, ..Dashboard::default() }, offer.and(self.chosen.question.clone()))
            }
        };
        let written = self.start_over(question);
        self.reply(Reply::Adopted { sources: self.sources.clone(), written, dashboard });
    }

    /// Opens the data at its end, with the program for this question if there is one.
    fn start_over(&mut self, suggested: Option<Question>) -> Option<Written> {
        let written = suggested.map(|question| question::answer(question, &self.session, &self.chosen.zone));
        if let Some(written) = written.clone() {
            self.set_program(&written.program, written.question);
            self.set_board(None);
        }
        if written.is_none() {
            self.pairing.kept = Some(self.session.text().to_owned());
        }
        self.pairing.suggested = written.as_ref().map(|written| written.program.clone());
        self.session.set_tentative(written.is_some() && self.session.has_feed());
        self.followed.has_adopted = true;
        written
    }

    /// The program goes first, because its schema may be what keeps the data from being read.
    pub(in crate::host) fn ask_afresh(&mut self) {
        if self.pairing.set_aside.is_some() {
            return self.reply(Reply::Refused("A new question is on its way.".into()));
        }
        self.pairing.set_aside = Some(self.session.text().to_owned());
        self.pairing.kept.clone_from(&self.pairing.set_aside);
        self.session.set_program("");
    }

    pub(super) fn answer_afresh(&mut self) {
        let Some(program) = self.pairing.set_aside.take() else { return };
        let suggested = self.first_offer().map(|offer| offer.suggested).filter(|_| !self.session.is_stale());
        let reply = match suggested {
            // The page has sent another program meanwhile.
            _ if !self.session.text().is_empty() => {
                Reply::Written(Written { program: self.session.text().into(), question: self.chosen.question.clone() })
            }
            Some(_) if let Some(written) = self.start_over(suggested.clone()) => Reply::Written(written),
            _ => {
                self.session.set_program(&program);
                Reply::Refused("There is no data to ask about.".into())
            }
        };
        self.reply(reply);
    }

    /// A question that was suggested by a feed's greeting gives way to one about its events. It stands once it has been
    /// touched, or most of a fair number of rows bear it out.
    fn look_past_greetings(&mut self) {
        let is_untouched = self.pairing.suggested.as_deref() == Some(self.session.text())
            && self.chosen.dashboard == Dashboard::default();
        let feed = self.session.loaded().next().filter(|(_, loaded)| loaded.is_young_feed() && is_untouched);
        let Some(((track, _), who)) = feed.zip(self.chosen.question.as_ref().map(|question| question.who.clone()))
        else {
            return self.session.set_tentative(false);
        };
        let table = track.table();
        let cells = question::column_behind(&who, &table.fields).map_or(&[][..], |at| &table.columns[at]);
        let filled = cells.iter().filter(|cell| !cell.is_null());
        if cells.len() >= CONVINCING_ROWS
            && 2 * filled.clone().count() > cells.len()
            && filled.collect::<HashSet<_>>().len() > 2
        {
            self.pairing.suggested = None;
        } else if cells.last().is_none_or(|cell| cell.is_null()) {
            let offer = question::offers(&self.session).inputs.into_iter().next();
            if let Some(better) = offer.filter(|it| it.suggested.who != who) {
                self.announce(Some(better));
            }
        }
    }

    /// What a track's files are called, or what their names share.
    fn label_of(&self, track: usize) -> String {
        let own = self.sources.iter().filter(|source| self.session.track_of(source.id) == Some(track));
        let labels: Vec<&str> = own.map(|source| source.label.as_str()).collect();
        match (&labels[..], labels.first().map(|label| family(label)).unwrap_or_default()) {
            ([only], _) => (*only).to_owned(),
            (_, shared) if !shared.is_empty() && labels.iter().all(|label| family(label) == shared) => shared,
            _ => FIRST_INPUT.to_owned(),
        }
    }

    /// `avoids_program` keeps data that was found not to fit an input from feeding it by its name.
    fn free_name(&self, label: &str, avoids_program: bool) -> String {
        let read = self.session.program_inputs().iter().filter(|_| avoids_program).map(|input| &input.name);
        let taken = self.sources.iter().map(|source| &source.input).chain(read);
        input_name(label, |name| taken.clone().any(|taken| taken.to_lowercase() == name.to_lowercase()))
    }

    fn name_input(&mut self, track: usize, input: &str) {
        self.session.name_input(track, input);
        let sources = self.sources.iter_mut().filter(|source| self.session.track_of(source.id) == Some(track));
        sources.for_each(|source| source.input = input.to_owned());
    }

    /// Files that failed beside others that did not become inputs of their own, to be mended or removed.
    fn name_unread_files(&mut self) {
        let is_unread = |source: &Source| source.input.is_empty() && !matches!(source.origin, Origin::Feed(_));
        while let Some(label) = self.sources.iter().find(|source| is_unread(source)).map(|source| source.label.clone())
        {
            let name = self.free_name(&label, false);
            let kin = self.sources.iter_mut().filter(|it| is_unread(it) && family(&it.label) == family(&label));
            kin.for_each(|source| source.input.clone_from(&name));
        }
    }
}
