//! The board's clock: where it stands, how fast it runs, and the stretch of time that it runs over.

use leptos::prelude::*;
use podium_protocol::{Charts, Place, Playhead, Request, Speed, TileId, Timeline, Transport};

use super::refresh;
use super::worker::Worker;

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
    worker: Worker,
}

impl Replay {
    pub(super) fn new(worker: Worker) -> Self {
        Replay {
            speed: RwSignal::default(),
            zone: RwSignal::new("UTC".into()),
            zones: RwSignal::default(),
            place: RwSignal::default(),
            playhead: RwSignal::default(),
            timeline: RwSignal::default(),
            charts: RwSignal::default(),
            tile_charts: RwSignal::default(),
            worker,
        }
    }

    pub fn transport(&self, command: Transport) {
        self.worker.send(Request::Transport(command));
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
