//! ClickHouse's part of a frame: the board's query, and the board itself while there is a connection.

use podium_boards::{Remote, board_sql};
use podium_protocol::{Boards, Millis, RemoteState, Reply, Snapshot, Staleness, View};

use super::Host;

#[derive(Default)]
pub struct Server {
    pub remote: Option<Remote>,
    /// It outlives a connection, so that a late answer is never taken for the next one's.
    next_call: u32,
    last_command: Millis,
}

impl Server {
    /// Rows that were asked for before a command to the clock may be of any other moment.
    pub fn note_command(&mut self, now: Millis) {
        self.last_command = now;
    }
}

impl Host {
    pub(super) fn follow_server(&mut self, view: &View, snapshot: &mut Snapshot) {
        let Some(state) = self.tiles.get(self.chosen.tile()) else { return };
        let board = &*state.board;
        // Before time starts, it is the moment before the first event.
        let clock = self.playback.position(self.session.run()).clock.or(self.extent.first_time.map(|first| first - 1));
        if let Some(plan) = &mut snapshot.plan {
            plan.sql = Some(board_sql(board, &self.session, self.server.remote.as_ref(), clock));
        }
        let Some(remote) = &mut self.server.remote else { return };
        let now = (self.clock)();
        let call = remote.poll(board, &self.session, clock, self.server.next_call, now);
        if let Some(boards) = view.board.as_ref().and_then(|view| remote.boards(board, view, &self.chosen.zone)) {
            snapshot.boards = Some(Boards { caption: state.caption.clone(), ..boards });
        }
        let playing_since = self.playback.is_playing().then_some(self.server.last_command);
        let flaw = match remote.status(&self.chosen.zone).state {
            RemoteState::Asking => Some(Staleness::ServerAsked),
            RemoteState::Failed(_) => Some(Staleness::ServerFailed),
            RemoteState::Answered { .. } if remote.keeps_up(clock, playing_since, now) => None,
            RemoteState::Answered { as_of, .. } => Some(Staleness::ServerBehind(as_of)),
        };
        if let Some(provenance) = &mut snapshot.provenance {
            provenance.flaw_of_boards = provenance.flaw_of_boards.take().or(flaw);
        }
        if let Some(call) = call {
            self.server.next_call = self.server.next_call.wrapping_add(1);
            self.reply(Reply::RemoteCall(call));
        }
    }
}
