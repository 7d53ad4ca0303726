//! The board's clock: where it stands, how fast it runs, and the stretch of time that it runs over.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use podium_protocol::{Charts, Place, Playhead, Position, Request, Speed, TileId, Timeline, Transport};

use super::refresh;
use super::worker::Worker;

/// How long a loop rests on its last board.
const REST_MS: u32 = 2000;
const RESTING_GLIDE_MS: u32 = 250;

#[derive(Clone, Copy)]
pub struct Replay {
    pub speed: RwSignal<Speed>,
    pub zone: RwSignal<String>,
    pub zones: RwSignal<Vec<String>>,
    /// The last settled place, which is the one that is saved.
    pub place: RwSignal<Place>,
    pub playhead: RwSignal<Playhead>,
    pub timeline: RwSignal<Timeline>,
    pub charts: RwSignal<Charts>,
    /// Of the tiles that show a measure over time.
    pub tile_charts: RwSignal<Vec<(TileId, Charts)>>,
    /// Whether a replay that has played to its end starts again.
    pub loops: RwSignal<bool>,
    /// Play was pressed, and nothing that stops it since. The replay may still have come to its end.
    is_meant_to_play: RwSignal<bool>,
    /// Where it was last seen, or has been sent since.
    last_position: StoredValue<Position>,
    worker: Worker,
}

impl Replay {
    pub(super) fn new(worker: Worker) -> Self {
        let replay = Replay {
            speed: RwSignal::default(),
            zone: RwSignal::new("UTC".into()),
            zones: RwSignal::default(),
            place: RwSignal::default(),
            playhead: RwSignal::default(),
            timeline: RwSignal::default(),
            charts: RwSignal::default(),
            tile_charts: RwSignal::default(),
            loops: RwSignal::default(),
            is_meant_to_play: RwSignal::default(),
            last_position: StoredValue::default(),
            worker,
        };
        replay.follow_loops();
        replay
    }

    fn follow_loops(self) {
        let is_due = Memo::new(move |_| {
            let (now, timeline) = (self.playhead.read(), self.timeline.read());
            let has_ended = !now.playing && !now.busy && timeline.events > 0 && now.at >= timeline.last_event;
            has_ended && self.loops.get() && self.is_meant_to_play.get()
        });
        let again = move || [Transport::Restart, Transport::Play].into_iter().for_each(|it| self.transport(it));
        // Dropping the last run's timer cancels it.
        Effect::new(move |_: Option<_>| is_due.get().then(|| Timeout::new(REST_MS, again)));
    }

    pub fn transport(&self, command: Transport) {
        use Transport::*;
        if !matches!(command, Restart | Seek(_) | Restore(_) | SetSpeed(_)) {
            refresh(self.is_meant_to_play, command == Play);
        }
        match command {
            Restart => self.last_position.set_value(Position::default()),
            Restore(position) => self.last_position.set_value(position),
            Seek(point) => self.last_position.set_value(match self.timeline.read_untracked().timed {
                true => Position { events: u64::MAX, clock: Some(point) },
                false => Position { events: point as u64, clock: None },
            }),
            _ => {}
        }
        self.worker.send(Request::Transport(command));
    }

    /// Takes the position after all commands so far. If the replay got there by playing, this gives where from.
    pub(super) fn played_to(&self, position: Position) -> Option<Position> {
        let from = std::mem::replace(&mut *self.last_position.write_value(), position);
        // A seek names no count of events, so the count is known only now.
        let is_where_sought = from.events == u64::MAX && position.clock <= from.clock;
        (self.is_meant_to_play.get_untracked() && !is_where_sought).then_some(from)
    }

    /// Plays on, or from the end waits for the loop to start it again.
    pub fn keep_playing(&self) {
        match self.playhead.read_untracked().at >= self.timeline.read_untracked().last_event {
            true => refresh(self.is_meant_to_play, true),
            false => self.transport(Transport::Play),
        }
    }

    pub fn toggle_play(&self) {
        self.transport(if self.playhead.read_untracked().playing { Transport::Pause } else { Transport::Play });
    }

    pub fn set_speed(&self, speed: Speed) {
        refresh(self.speed, speed);
        self.transport(Transport::SetSpeed(speed));
    }

    /// Those that suit the data and the present one, slowest first.
    pub fn speeds(&self) -> Vec<Speed> {
        let (mut speeds, present) = (self.timeline.read().speeds.clone(), self.speed.get());
        let pace = |speed: &Speed| if let Speed::Times(times) = speed { *times } else { f64::INFINITY };
        if !speeds.contains(&present) {
            speeds.insert(speeds.partition_point(|speed| pace(speed) < pace(&present)), present);
        }
        speeds
    }

    /// How long a bar takes to reach its new length. While playing, that is until the next date, if rows have dates.
    /// Otherwise it gets a new length every frame anyway.
    pub fn glide_ms(&self) -> u32 {
        match (self.playhead.read().playing, self.speed.get(), &self.timeline.read().dates[..]) {
            (false, ..) => RESTING_GLIDE_MS,
            (true, Speed::Times(times), dates @ [first, .., last]) => {
                Some(((last - first) / (dates.len() - 1) as f64 / times).min(1000.0) as u32)
                    .filter(|&ms| ms >= 50)
                    .unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub fn set_zone(&self, zone: String) {
        self.worker.send(Request::SetZone(zone.clone()));
        refresh(self.zone, zone);
    }

    pub(super) fn receive(&self, playhead: &Playhead, is_incomplete: bool) {
        let has_events = playhead.position.events > 0 || self.timeline.read_untracked().events > 0;
        if !playhead.busy && !is_incomplete && has_events {
            refresh(self.place, Place { position: playhead.position, playing: playhead.playing });
        }
        refresh(self.playhead, playhead.clone());
    }
}
