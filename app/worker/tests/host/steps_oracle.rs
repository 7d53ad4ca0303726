//! Every step's caption, lit stages and cards equal those worked out from the events alone, however it is reached.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

#[derive(Clone, Copy, PartialEq)]
struct Click {
    minute: i64,
    user: char,
    points: i64,
    /// The newest minute once it has arrived.
    clock: i64,
    number: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Window {
    Sliding(i64),
    Tumbling(i64),
    Rows(usize),
    Batches(usize),
    All,
}

struct Trial {
    /// As they arrive.
    clicks: Vec<Click>,
    window: Window,
    measure: &'static str,
    least_points: i64,
    limit: usize,
}

/// How many events have arrived, and the minute.
type Place = (usize, i64);

fn time(minute: i64) -> String {
    format!("{:02}:{:02}", 9 + minute / 60, minute % 60)
}

fn listed(mut names: Vec<String>) -> String {
    let last = names.pop().unwrap();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

impl Trial {
    fn is_behind(&self, minute: i64, clock: i64) -> bool {
        match self.window {
            Window::Sliding(length) => minute <= clock - length,
            Window::Tumbling(length) => minute / length < clock / length,
            _ => false,
        }
    }

    fn held(&self, (arrived, clock): Place) -> Vec<Click> {
        let first = match self.window {
            Window::Rows(count) => arrived.saturating_sub(count),
            Window::Batches(count) => (0..arrived).rfind(|row| row % count == 0).unwrap_or(0),
            _ => 0,
        };
        self.clicks[first..arrived].iter().copied().filter(|it| !self.is_behind(it.minute, clock)).collect()
    }

    fn ranking(&self, place: Place) -> Vec<(char, i64)> {
        let mut groups = BTreeMap::<char, Vec<i64>>::new();
        self.held(place)
            .iter()
            .filter(|it| it.points >= self.least_points)
            .for_each(|it| groups.entry(it.user).or_default().push(it.points));
        let measure = |all: Vec<i64>| match self.measure {
            "count(*)" => all.len() as i64,
            "sum(points)" => all.iter().sum(),
            _ => all.into_iter().max().unwrap(),
        };
        let mut ranking = Vec::from_iter(groups.into_iter().map(|(user, all)| (user, measure(all))));
        ranking.sort_by_key(|&(user, value)| (-value, user));
        ranking
    }

    /// The clauses of its caption, in no order, and which stages are lit.
    fn step(&self, before: Place, after: Place) -> (Vec<String>, [bool; 4]) {
        let (old, new, still_held) = (self.ranking(before), self.ranking(after), self.held(after));
        let find =
            |ranking: &[(char, i64)], user| ranking.iter().position(|it| it.0 == user).map(|at| (at, ranking[at].1));
        let arrival = (after.0 > before.0).then(|| self.clicks[before.0]);
        let gone = Vec::from_iter(self.held(before).into_iter().filter(|it| !still_held.contains(it)));
        let left = Vec::from_iter(gone.iter().copied().filter(|it| it.points >= self.least_points));
        let went = |count: usize| match (self.window, count) {
            (Window::Sliding(_) | Window::Tumbling(_), _) => "expired",
            (_, 1) => "was pushed out",
            _ => "were pushed out",
        };
        let subject = |clicks: &[Click]| match clicks {
            [only] => format!("{}’s event of {}", only.user, time(only.minute)),
            _ if clicks.iter().all(|it| it.user == clicks[0].user) => {
                format!("{} of {}’s events", clicks.len(), clicks[0].user)
            }
            _ => format!("{} events", clicks.len()),
        };
        let mut clauses = Vec::new();
        let came = arrival.filter(|click| {
            let fate = match () {
                _ if self.is_behind(click.minute, click.clock) => {
                    format!("late, at {}, and was dropped", time(click.clock))
                }
                _ if click.points < self.least_points => "and was filtered out".into(),
                _ => return true,
            };
            clauses.push(format!("{} arrived {fate}", subject(&[*click])));
            false
        });
        let users = Vec::from_iter(('a'..='e').filter(|&user| came.iter().chain(&left).any(|it| it.user == user)));
        if users.len() > 3 {
            clauses.extend(came.map(|click| format!("{} arrived", subject(&[click]))));
            clauses.push(format!("{} {}", subject(&left), went(left.len())));
        }
        for &user in users.iter().filter(|_| users.len() <= 3) {
            let own = Vec::from_iter(left.iter().copied().filter(|it| it.user == user));
            let arrived = came.filter(|it| it.user == user).map(|click| {
                format!(
                    "{} arrived{}",
                    subject(&[click]),
                    if click.minute < click.clock { " out of order" } else { "" }
                )
            });
            let what = match (arrived, &own[..]) {
                (Some(arrived), []) => arrived,
                (Some(arrived), [only]) => format!("{arrived} and the event of {} {}", time(only.minute), went(1)),
                (Some(arrived), _) => format!("{arrived} and {} {}", own.len(), went(own.len())),
                (None, _) => format!("{} {}", subject(&own), went(own.len())),
            };
            clauses.push(match (find(&old, user), find(&new, user)) {
                (Some((_, from)), Some((_, to))) if from == to => format!("{what}, still {to}"),
                (Some((_, from)), Some((_, to))) => format!("{what}, {from} to {to}"),
                (None, Some((_, to))) => format!("{what}, making {to}"),
                (_, None) => format!("{what}, leaving none"),
            });
        }
        if clauses.is_empty() {
            let now = Vec::from_iter(gone.into_iter().filter(|it| !self.is_behind(it.minute, after.1 - 1)));
            clauses.push(format!("{} expired, but had been filtered out", subject(&now)));
        }
        let [top_before, top_after] = [&old, &new].map(|ranking| &ranking[..self.limit.min(ranking.len())]);
        for (at, &(user, value)) in top_after.iter().enumerate() {
            if let Some((was, _)) = find(top_before, user).filter(|&(was, from)| was != at && from != value) {
                clauses.push(format!(
                    "{user} {} to {}",
                    if at < was { "rises" } else { "falls" },
                    ["1st", "2nd", "3rd"][at]
                ));
            }
        }
        let crossing = |side: &[(char, i64)], other: &[(char, i64)], verb: &str| {
            let names = Vec::from_iter(side.iter().filter(|it| find(other, it.0).is_none()).map(|it| it.0.to_string()));
            let ending = if names.len() == 1 { "s" } else { "" };
            (!names.is_empty()).then(|| format!("{} {verb}{ending}", listed(names)))
        };
        let crossings = [crossing(top_after, top_before, "enter"), crossing(top_before, top_after, "leave")];
        clauses.extend(crossings.into_iter().flatten().reduce(|enter, leave| format!("{enter}, {leave}")));
        clauses.sort();
        let order = |ranking: &[(char, i64)]| String::from_iter(ranking.iter().map(|it| it.0));
        let rows = |top: &[(char, i64)]| BTreeMap::from_iter(top.iter().copied());
        (
            clauses,
            [
                !users.is_empty(),
                rows(&old) != rows(&new),
                order(&old) != order(&new),
                rows(top_before) != rows(top_after),
            ],
        )
    }

    fn cards(&self, place: Place) -> Vec<(String, bool)> {
        let mut held = self.held(place);
        if matches!(self.window, Window::Sliding(_) | Window::Tumbling(_)) {
            held.sort_by_key(|click| (click.minute, click.number));
        }
        if held.len() > 40 {
            held.drain(4..held.len() - 4);
        }
        held.iter().map(|it| (format!("{} {}", it.user, time(it.minute)), it.points < self.least_points)).collect()
    }
}

fn start(seed: u64, random: &mut Rng) -> (Page, Trial) {
    let (window, keep) = match (seed % 5, random.i64(2..7)) {
        (0, length) => (Window::Sliding(length), format!("KEEP {length} MINUTES")),
        (1, length) => (Window::Tumbling(length), format!("KEEP EVERY {length} MINUTES")),
        (2, count) => (Window::Rows(count as usize), format!("KEEP {count} ROWS")),
        (3, count) => (Window::Batches(count as usize), format!("KEEP EVERY {count} ROWS")),
        _ if seed.is_multiple_of(2) => (Window::All, String::new()),
        _ => (Window::Sliding(45), "KEEP 45 MINUTES".into()),
    };
    let order = [Order::ByTime, Order::AsArrived, Order::Delayed { percent: 40, by: 9.0 * MINUTE }][random.usize(..3)];
    let written =
        Vec::from_iter((0..50).map(|row| (row * 2 / 3 + random.i64(0..6), random.char('a'..='e'), random.i64(0..10))));
    let line =
        |(minute, user, points): &(i64, char, i64)| format!("2025-03-01T{}:00Z,{user},{points}\n", time(*minute));
    let text = format!("time,user,points\n{}", String::from_iter(written.iter().map(line)));
    let (measure, limit, filter) =
        (["count(*)", "sum(points)", "max(points)"][random.usize(..3)], random.usize(1..4), random.u8(..3));
    let condition = if filter == 1 { "WHERE points >= 3" } else { "" };
    let program =
        format!("SELECT user, {measure} n FROM events {keep} {condition} GROUP BY user ORDER BY n DESC LIMIT {limit}");
    let mut page = Page::stepping(&text, &program, order);
    if filter == 2 {
        let chips = vec![narrowing::chip("points >= 3", false)];
        page.send(Request::SetDashboard(Dashboard { chips, ..Dashboard::default() }));
    }
    // Which rows are held back is the runtime's choice. What follows from their order is not taken from it.
    let mut rows = Vec::from_iter(0..written.len());
    match order {
        Order::ByTime => rows.sort_by_key(|&row| written[row].0),
        Order::AsArrived => {}
        Order::Delayed { .. } => {
            rows = page.host.session().store().tracks[0].table().lines.iter().map(|&line| line as usize - 2).collect()
        }
    }
    let mut clock = 0;
    let click = |(number, row): (usize, usize)| {
        let (minute, user, points) = written[row];
        clock = clock.max(minute);
        Click { minute, user, points, clock, number }
    };
    let clicks = rows.into_iter().enumerate().map(click).collect();
    (page, Trial { clicks, window, measure, least_points: if filter == 0 { 0 } else { 3 }, limit })
}

#[test]
fn each_step_is_told_as_recomputation_has_it_however_it_is_reached() {
    let (mut dropped, mut filtered) = (0, 0);
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (mut page, trial) = start(seed, &mut random);
        let (mut before, mut told) = ((0, 0), Vec::<(Position, Steps)>::new());
        loop {
            let playhead = page.press(Transport::Step).playhead;
            let position = playhead.position;
            let after = (position.events as usize, ((position.clock.unwrap() - NINE) / MINUTE) as i64);
            if after == before {
                break;
            }
            let (steps, caption) = (page.steps(), page.caption());
            let mut clauses = Vec::from_iter(caption.split("; ").map(String::from));
            clauses.sort();
            let lit = [0, 1, 2, 3].map(|stage| steps.stages[stage].is_changed);
            assert_eq!((clauses, lit), trial.step(before, after), "seed {seed} at {after:?}");
            let cards = &steps.window.as_ref().unwrap().cards;
            let cards = Vec::from_iter(cards.iter().map(|it| (format!("{} {}", it.who, it.when), it.is_filtered_out)));
            assert_eq!(cards, trial.cards(after), "seed {seed} at {after:?}");
            let late = trial.clicks[..after.0].iter().filter(|it| trial.is_behind(it.minute, it.clock));
            assert_eq!(playhead.late, late.count() as u64, "seed {seed} at {after:?}");
            let window = steps.window.as_ref().unwrap();
            let is_recent = |it: &&Click| trial.is_behind(it.minute, it.clock) && !trial.is_behind(it.clock, after.1);
            assert_eq!(window.dropped_count, trial.clicks[..after.0].iter().filter(is_recent).count() as u64);
            dropped += usize::from(caption.contains("dropped"));
            filtered += usize::from(caption.contains("filtered"));
            told.push((position, steps));
            before = after;
        }
        for _ in 0..12 {
            let at = random.usize(1..told.len());
            page.press(Transport::Restore(told[at].0));
            assert_eq!(page.steps(), told[at].1, "seed {seed}, restored to {at}");
            page.press(Transport::StepBack);
            assert_eq!(page.steps(), told[at - 1].1, "seed {seed}, back from {at}");
            let point = told[at].0.clock.unwrap() + MINUTE / 2.0;
            page.press(Transport::Seek(point));
            assert_eq!(
                page.steps(),
                told.iter().rfind(|it| it.0.clock < Some(point)).unwrap().1,
                "seed {seed} at {point}"
            );
        }
    }
    assert!(dropped > 30 && filtered > 30, "{dropped} dropped, {filtered} filtered");
}

#[test]
fn delayed_events_give_one_result_by_playing_by_a_warm_start_and_after_a_reload() {
    let mut example = Page::examples().remove(0);
    example.sources[0].options.order = Order::Delayed { percent: 30, by: 200.0 * MINUTE };
    let seen = |page: &mut Page| (page.shown(), page.frame().playhead.late, page.steps());
    let mut played = Page::open(&example);
    played.view.steps = true;
    let timeline = latest!(played, Reply::Timeline(timeline) => timeline);
    for share in [0.9, 0.6] {
        played.press(Transport::Seek(timeline.start + share * (timeline.last_event - timeline.start)));
        let position = played.press(Transport::Step).playhead.position;
        // The position comes with the data, as on a reload, so that no background pass has been there.
        let mut reloaded = Page::new();
        reloaded.view.steps = true;
        let program =
            Request::SetProgram { revision: 1, text: example.program.clone(), question: example.question.clone() };
        for request in
            [Request::SetSources(example.sources.clone()), program, Request::Transport(Transport::Restore(position))]
        {
            reloaded.host.handle(request, Vec::new());
        }
        reloaded.send(Request::Frame(reloaded.view.clone()));
        let first = latest!(reloaded, Reply::Snapshot(snapshot) => snapshot);
        assert!(first.playhead.late > 100);
        assert_eq!((first.playhead.late, first.steps.unwrap()), (played.frame().playhead.late, played.steps()));
        assert_eq!(seen(&mut reloaded), seen(&mut played));
    }
}
