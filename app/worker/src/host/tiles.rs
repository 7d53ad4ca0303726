//! The dashboard's part of the work: its views in the session, its tiles in a frame, and rows that are picked.

use podium_boards::{Arrangement, Asked, Tiles};
use podium_data::zones::TimeZone;
use podium_protocol::{Chip, Dashboard, InputOffer, Question, Reply, Snapshot, Tile, TileId, TileKind, View};

use super::Host;

/// What decides the tiles' results, besides the program and the data.
pub(super) struct Chosen {
    pub dashboard: Dashboard,
    /// The question that wrote the program, and the output that is its board.
    pub question: Option<Question>,
    pub board_name: Option<String>,
    pub zone: TimeZone,
    /// As of the last frame.
    pub tile: Option<TileId>,
}

impl Default for Chosen {
    fn default() -> Self {
        Chosen { dashboard: Dashboard::default(), question: None, board_name: None, zone: TimeZone::UTC, tile: None }
    }
}

impl Chosen {
    pub fn asked(&self) -> Asked<'_> {
        let Chosen { dashboard, question, board_name, zone, .. } = self;
        Asked { dashboard, question: question.as_ref(), board: board_name.as_ref(), zone }
    }

    /// The one that the page is looking at.
    pub fn focused(&self) -> &Tile {
        self.tile.and_then(|id| self.dashboard.tile(id)).unwrap_or(&self.dashboard.tiles[0])
    }

    pub fn tile(&self) -> TileId {
        self.focused().id
    }

    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.question.iter().chain(self.dashboard.tiles.iter().flat_map(|tile| &tile.question))
    }
}

/// The first tile shows the program, which is written for the first idea.
pub(super) fn first_screen(offer: &InputOffer) -> Dashboard {
    let ideas = &offer.ideas[..offer.opening as usize];
    let tile = |(place, idea): (usize, &podium_protocol::Idea)| {
        // Two across or three, and a last one that is alone takes its whole row.
        let width = match (ideas.len(), place) {
            (3, 2) => 6,
            (5, ..3) | (6.., _) => 2,
            _ => 3,
        };
        let question = (place > 0).then(|| idea.question.clone());
        Tile { id: place as TileId, question, width, height: 2, ..Tile::new(idea.kind) }
    };
    Dashboard { tiles: ideas.iter().enumerate().map(tile).collect(), ..Dashboard::default() }
}

impl Host {
    /// Tells the session of any change in what the tiles compute.
    pub(super) fn arrange(&mut self) {
        let wanted = Arrangement::new(self.chosen.asked(), &self.session, &self.dates);
        if wanted != self.arrangement {
            wanted.install(&mut self.session);
            self.arrangement = wanted;
        }
        self.untold.captions = true;
    }

    pub(super) fn set_dashboard(&mut self, dashboard: Dashboard) {
        let series = |it: &Dashboard| Vec::from_iter(it.tiles.iter().map(|it| (it.id, it.kind == TileKind::Series)));
        if series(&dashboard) != series(&self.chosen.dashboard) {
            self.tell_of_the_clock_now();
        }
        self.chosen.dashboard = dashboard.tidied();
        self.arrange();
    }

    pub(super) fn look_at(&mut self, tile: Option<TileId>) {
        let before = self.chosen.tile();
        self.chosen.tile = tile;
        if self.chosen.tile() != before {
            self.tiles.get_mut(before).zip(self.session.run()).into_iter().for_each(|(it, run)| it.select(run, None));
            self.tell_of_the_clock_now();
        }
    }

    pub(super) fn tell_of_the_clock_now(&mut self) {
        (self.untold.timeline, self.untold.charts, self.untold.last_told) = (true, true, 0.0);
    }

    pub(super) fn fill_tiles(&mut self, view: &View, snapshot: &mut Snapshot) {
        let (asked, focused) = (self.chosen.asked(), self.chosen.focused());
        snapshot.tile = Some(focused.id);
        snapshot.asked = focused.question.as_ref().and_then(|_| asked.interpret(focused, &self.session));
        snapshot.problem = self.tiles.problem(focused.id).filter(|_| !focused.is_programs_board());
        let playing_at = self.playback.is_playing().then(|| (self.clock)());
        let (Some(run), store) = self.session.run_and_store() else { return };
        snapshot.idle_chips = Tiles::idle_chips(asked, run);
        snapshot.tiles =
            view.tiles.iter().filter_map(|it| self.tiles.look(it, asked, (run, store), playing_at)).collect();
    }

    pub(super) fn pick(&mut self, tile: TileId, key: &str, excludes: bool) {
        let chip = self.tiles.get(tile).and_then(|state| state.chip(key, &self.chosen.zone));
        self.reply(match chip {
            Some(chip) => Reply::Picked(Chip { tile: Some(tile), excludes, ..chip }),
            None => Reply::Refused("That row cannot be made a filter.".into()),
        });
    }

    /// After the data has been renamed. A tile whose column has gone says so, and keeps its question.
    pub(super) fn refit_tiles(&mut self) {
        let mut dashboard = self.chosen.dashboard.clone();
        dashboard
            .tiles
            .iter_mut()
            .flat_map(|tile| &mut tile.question)
            .for_each(|it| it.input = self.renamed(&it.input));
        dashboard.chips.iter_mut().for_each(|chip| chip.input = self.renamed(&chip.input));
        if dashboard != self.chosen.dashboard {
            self.reply(Reply::Rearranged(dashboard));
        }
    }
}
