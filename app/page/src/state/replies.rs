//! What the page does with each answer of the worker, and when the worker dies.

use std::collections::BTreeSet;

use leptos::prelude::*;
use podium_protocol::{Answer, Dashboard, Reply, Revision, Source, Tab, Transport, Written};

use super::program::Program;
use super::worker::Event;
use super::{App, refresh};
use crate::host;

pub(super) fn handle(app: App, event: Event) {
    match event {
        // A written program or a picked row is the answer to a person's request. Any other change follows from one already made.
        Event::Answered(answer) => match answer.reply {
            Reply::Snapshot(_) | Reply::Written(_) | Reply::Picked(_) | Reply::Drilled(..) => receive(app, *answer),
            _ => app.as_consequence(|| receive(app, *answer)),
        },
        Event::Died => {
            refresh(app.sources.glimpse, None);
            app.frames.forget_request();
            app.program.forget_requests();
            app.extracts.set(Some(Err("The engine stopped.".into())));
            app.sources.feeds.note_new_worker();
        }
        Event::Replaced { pressed } => {
            let catch_up = app.replay.playhead.read_untracked().live.then_some(Transport::End);
            app.reopen();
            catch_up.into_iter().chain(pressed).for_each(|command| app.replay.transport(command));
        }
    }
}

fn receive(app: App, Answer { revision, reply }: Answer) {
    match reply {
        Reply::Ready { examples, zones } => {
            app.examples.set(examples);
            app.replay.zones.set(zones);
        }
        Reply::Program(status) => app.program.receive_status(revision, status),
        Reply::Sources(statuses) => refresh(app.sources.statuses, statuses),
        Reply::Glimpse(glimpse) => refresh(app.sources.glimpse, glimpse),
        Reply::Adopted { sources, written, dashboard } => adopt(app, revision, sources, written, dashboard),
        Reply::Picked(chip) => app.toggle_chip(chip),
        Reply::Drilled(id, question) => {
            let tile = app.tiles.dashboard.read_untracked().tile(id).cloned();
            tile.into_iter().for_each(|tile| app.ask(&tile, question.clone(), |_| {}));
        }
        Reply::Rearranged(dashboard) if app.program.is_at(revision) => app.tiles.set(dashboard),
        Reply::Rearranged(_) => {}
        Reply::PatternPreview(preview) => app.sources.preview.set(Some(preview)),
        Reply::SuggestedSpeed(speed) => app.replay.set_speed(speed),
        Reply::Offer(offer) => refresh(app.program.offer, offer),
        Reply::Timeline(timeline) => refresh(app.replay.timeline, timeline),
        Reply::Charts(charts) => refresh(app.replay.charts, charts),
        Reply::TileCharts(charts) => refresh(app.replay.tile_charts, charts),
        Reply::Snapshot(snapshot) => app.frames.receive(*snapshot, |snapshot| {
            if app.pause_at_passed_stop(snapshot) {
                return false;
            }
            app.replay.receive(&snapshot.playhead, untrack(|| app.sources.is_incomplete()));
            app.colours.share_out(snapshot, &app.tiles.dashboard.read_untracked(), &app.replay.charts.read_untracked());
            true
        }),
        Reply::Written(written) => app.program.receive_written(revision, Some(written)),
        Reply::Interpreted(interpretation) => app.program.receive_interpretation(revision, interpretation),
        Reply::Refitted(written) => app.program.receive_refitted(revision, written),
        Reply::File { name, media_type, text, of } => {
            match of.and_then(|of| of.overtaken_by(app.worker.chosen.get_untracked())) {
                None => host::download(&name, &host::text_blob(&text, &media_type)),
                Some(staleness) => app.toasts.fail(staleness.refusal()),
            }
        }
        Reply::FileNotice(notice) => app.toasts.fail(notice),
        Reply::Extracts(extracts) => app.extracts.set(Some(extracts)),
        Reply::RemoteCall(call) => app.remote.post(call),
        Reply::Refused(reason) => {
            app.program.receive_written(revision, None);
            app.toasts.fail(reason);
        }
    }
}

fn adopt(app: App, revision: Revision, sources: Vec<Source>, written: Option<Written>, dashboard: Dashboard) {
    let ids = |sources: &[Source]| sources.iter().map(|source| source.id).collect::<BTreeSet<_>>();
    if ids(&sources) != ids(&app.sources.list.read_untracked()) {
        // It was undone or replaced while it was loading, so the worker must drop the program that it wrote.
        if written.is_some() {
            let Program { text, question, board, .. } = app.program;
            app.program.set(Written { program: text.get_untracked(), question: question.get_untracked() });
            app.program.set_board(board.get_untracked());
        }
        return;
    }
    app.sources.set(sources);
    if let Some(written) = written {
        app.program.set_board(None);
        // What was typed while the data loaded reaches the worker after this, and stands.
        if !app.program.is_at(revision) && app.program.question.read_untracked().is_none() {
            return;
        }
        app.program.set(written);
        app.tiles.start_over(dashboard);
        app.tab.set(Tab::Leaderboard);
    }
}
