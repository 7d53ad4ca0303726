//! However a position is reached, the result is that of playing to it one event at a time.

use std::sync::Arc;

use fastrand::Rng;
use podium_data::{Field, Micros, Table, Type, Value};
use podium_language::plan::{Shape, Wanted, plan};
use podium_operators::flow::{Flow, Watch};
use podium_runtime::{Crossing, Player, Position, Replay, Search, Searched, Store, Track};

const SECOND: Micros = 1_000_000;
/// Between them they see expiry, the order of arrivals within and across inputs, and each single step.
const PROGRAMS: [&str; 4] = [
    "SELECT who, sum(v) s FROM a KEEP 20 SECONDS GROUP BY who ORDER BY s DESC LIMIT 3",
    "SELECT * FROM (SELECT * FROM a UNION ALL SELECT * FROM b) u KEEP 5 ROWS",
    "SELECT c.who, count(*) n FROM b KEEP EVERY 30 SECONDS JOIN c ON b.v = c.v GROUP BY c.who",
    "CREATE LOCAL WINDOW top AS SELECT who, count(*) n FROM b KEEP 9 SECONDS GROUP BY who ORDER BY n DESC LIMIT 1;
     CREATE LOCAL STREAM reigns AS SELECT * FROM top; SELECT who, count(*) FROM reigns GROUP BY who",
];

fn table(random: &mut Rng, times: Option<Vec<Micros>>, rows: usize) -> Table {
    let fields = vec![Field::new("who", Type::Text), Field::new("v", Type::Int)];
    let mut table = Table { fields, times, lines: (1..=rows as u64).collect(), ..Table::default() };
    let who = (0..rows).map(|_| table.pool.intern(&format!("k{}", random.u8(0..7)))).collect();
    table.columns = vec![who, (0..rows).map(|_| table.pool.cell(&Value::Int(random.i64(0..5)))).collect()];
    table
}

/// An unsorted file, a feed with late events and silences, and an untimed table.
fn store(random: &mut Rng, rows: usize) -> Store {
    let times = (0..rows).map(|_| random.i64(0..rows as i64) * SECOND).collect();
    let file = Track::of_file("a".into(), table(random, Some(times), rows));
    let mut clock = 0;
    let clocks: Vec<Micros> = (0..rows)
        .map(|_| {
            clock += random.i64(0..3) * SECOND;
            clock
        })
        .collect();
    let times = clocks.iter().map(|clock| clock - if random.bool() { 0 } else { random.i64(0..15) * SECOND }).collect();
    let mut feed = Track::of_feed("b".into());
    feed.append(&table(random, Some(times), rows), &clocks);
    Store { tracks: vec![file, feed, Track::of_file("c".into(), table(random, None, 6))] }
}

fn start(program: &str, store: &Store) -> Player {
    let shape = |track: &Track| {
        let Table { fields, times, .. } = &**track.table();
        Shape { name: track.input.clone(), fields: fields.clone(), timed: times.is_some(), ..Shape::default() }
    };
    let plan = Arc::new(plan(program, &store.tracks.iter().map(shape).collect::<Vec<_>>()).unwrap());
    Player::new(Flow::new(plan.clone(), &[Watch::rows(plan.default_output().unwrap())]), store)
}

fn replay(program: &str, store: &Store, checkpoint_bytes: usize) -> Replay {
    let blank = start(program, store);
    let plan = blank.flow.plan();
    let reach = plan.reach([(plan.default_output().unwrap(), Wanted::Contents)]);
    Replay::new(blank, reach, checkpoint_bytes)
}

type Seen = (Vec<Vec<Value>>, Vec<u64>);

fn seen(flow: &Flow) -> Seen {
    (flow.rows(flow.plan().default_output().unwrap()), flow.report().late)
}

/// What is seen after each arrival and at each moment of expiry, with none of the replay's own code.
fn played(program: &str, store: &Store) -> Vec<(Position, Seen)> {
    let mut events = Vec::new();
    for (index, track) in store.tracks.iter().enumerate() {
        events.extend((0..track.len()).map(|row| (track.clock(row), index, row)));
    }
    events.sort_unstable();
    let (mut flow, mut steps) = (start(program, store).flow, Vec::new());
    for (count, event) in events.into_iter().map(Some).chain([None]).enumerate() {
        let until = event.map_or(Some(Micros::MAX), |(clock, ..)| clock);
        while let Some(due) = flow.next_due().filter(|&due| Some(due) <= until) {
            flow.advance(due).unwrap();
            steps.push((Position { events: count, clock: Some(due) }, seen(&flow)));
        }
        let Some((clock, track, row)) = event else { break };
        clock.inspect(|&clock| flow.advance(clock).unwrap());
        if let Some(input) = flow.plan().input(&store.tracks[track].input) {
            flow.push(input, store.tracks[track].table(), row..row + 1).unwrap();
        }
        steps.push((Position { events: count + 1, clock }, seen(&flow)));
    }
    steps
}

#[test]
fn seeking_gives_what_playing_gives() {
    let mut random = Rng::with_seed(7);
    for (program, budget) in PROGRAMS.into_iter().zip([usize::MAX, 0, usize::MAX, 20_000]) {
        let store = store(&mut random, 3500);
        let (steps, mut replay) = (played(program, &store), replay(program, &store, budget));
        for _ in 0..40 {
            let (target, expected) = &steps[random.usize(..steps.len())];
            let batch = [1, 7, 1000][random.usize(..3)];
            // A seek that is called off part of the way must do no harm.
            replay.seek(&store, steps[random.usize(..steps.len())].0, 50);
            while !replay.seek(&store, *target, batch) {}
            assert_eq!((replay.player.position(), &seen(&replay.player.flow)), (*target, expected), "{program}");
            assert!(replay.checkpoint_bytes() <= budget);
        }
    }
}

#[test]
fn positions_by_count_and_by_time_are_those_that_playing_passes() {
    let mut random = Rng::with_seed(8);
    let store = store(&mut random, 150);
    let steps: Vec<Position> = played(PROGRAMS[0], &store).into_iter().map(|(position, _)| position).collect();
    for (before, &position) in steps.iter().zip(&steps[1..]).filter(|(_, position)| position.clock.is_some()) {
        assert_eq!(store.nearest(position), position);
        assert_eq!(store.arrived(position).iter().sum::<usize>(), position.events);
        if position.events > before.events {
            assert_eq!(store.after(position.events), position);
        }
        if let Some(clock) = before.clock.filter(|&clock| Some(clock) < position.clock) {
            assert_eq!(store.at(clock), *before);
        }
    }
    let (first, last) = store.span().unwrap();
    assert_eq!(store.density(first, last, 7).iter().sum::<usize>(), 300);
}

#[test]
fn after_the_background_pass_a_seek_plays_under_a_twentieth_of_the_events() {
    let mut random = Rng::with_seed(9);
    let rows = 200_000;
    let times = (0..rows as i64).map(|row| row * SECOND).collect();
    let store = Store { tracks: vec![Track::of_file("a".into(), table(&mut random, Some(times), rows))] };
    let mut replay = replay(PROGRAMS[0], &store, usize::MAX);
    while !replay.survey(&store, store.end(), 10_000) {}
    for _ in 0..100 {
        let target = store.after(random.usize(..=rows));
        assert!(target.events - replay.player_before(target).position().events < rows / 20);
    }
}

#[test]
fn a_search_finds_the_nearest_change_either_way() {
    let mut random = Rng::with_seed(10);
    let store = store(&mut random, 300);
    let leader = |(rows, _): &Seen| rows.first().map(|row| row[0].clone());
    let steps = played(PROGRAMS[0], &store);
    let moments = steps.chunk_by(|a, b| a.0.clock.is_some() && a.0.clock == b.0.clock);
    let moments: Vec<_> = moments.filter_map(<[_]>::last).collect();
    let pairs = moments.windows(2).filter(|pair| leader(&pair[0].1) != leader(&pair[1].1));
    let changes: Vec<Position> = pairs.map(|pair| pair[1].0).collect();
    let mut replay = replay(PROGRAMS[0], &store, usize::MAX);
    for &&(here, _) in moments.iter().step_by(7) {
        while !replay.seek(&store, here, 100) {}
        let ahead = (Search::forward(&replay, steps[steps.len() - 1].0), changes.iter().find(|&&it| it > here));
        let behind = (Search::backward(&replay, &store), changes.iter().rfind(|&&it| it < here));
        for (mut search, expected) in [ahead, behind] {
            let mut outcomes =
                std::iter::repeat_with(|| search.resume(&replay, &store, 9, &mut |flow| leader(&seen(flow))));
            let outcome = outcomes.find(|outcome| *outcome != Searched::Unfinished);
            let found = if let Some(Searched::Found(Crossing { after, .. })) = outcome { Some(after) } else { None };
            assert_eq!(found, expected.copied());
        }
    }
}

#[test]
fn forgetting_a_feeds_past_changes_nothing_after_it() {
    let mut random = Rng::with_seed(11);
    for program in PROGRAMS {
        let mut store = store(&mut random, 200);
        let (steps, mut replay) = (played(program, &store), replay(program, &store, usize::MAX));
        let first_kept = steps.len() / 2;
        replay.forget_before(&mut store, steps[first_kept].0);
        assert!(store.tracks[1].table().len() < 200);
        for index in (0..30).map(|_| random.usize(..steps.len())) {
            while !replay.seek(&store, steps[index].0, 64) {}
            assert_eq!(seen(&replay.player.flow), steps[index.max(first_kept)].1, "{program}");
        }
    }
}
