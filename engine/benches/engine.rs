//! What the JavaScript package cannot show: the cost of functions, of user aggregates, of merging inputs, of planning,
//! of seeking and of an edit. All native.

use std::sync::Arc;
use std::time::Instant;

use podium_data::{Cell, Field, Table, Type};
use podium_engine::Value;
use podium_formats::{Options, Parts, TypedTable, retain_rows};
use podium_language::plan::{Wanted, plan};
use podium_operators::flow::{Flow, Watch};
use podium_runtime::{Data, Mode, Player, Replay, Session, Settings, SourceSpec, Store, Track, View};

const ROUNDS: usize = 3;
const MILLISECOND: i64 = 1000;
const HOUR: i64 = 3_600_000 * MILLISECOND;
const EVENTS: usize = 10_000_000;
const USERS: usize = 100_000;

fn flow(program: &str) -> (Flow, usize) {
    let plan = plan(program, &[]).expect("the program is right");
    let output = plan.default_output().expect("it has an output");
    (Flow::new(Arc::new(plan), &[Watch::rows(output)]), output)
}

/// One column `x`, with events `gap` microseconds apart on average.
fn table(ty: Type, rows: usize, gap: i64, mut value: impl FnMut(&mut fastrand::Rng) -> Value) -> Table {
    let (mut random, mut clock) = (fastrand::Rng::with_seed(1), 0);
    let mut table = Table { fields: vec![Field::new("x", ty)], lines: vec![0; rows], ..Table::default() };
    table.columns = vec![(0..rows).map(|_| table.pool.cell(&value(&mut random))).collect()];
    let mut next_time = |_| {
        clock += random.i64(0..=2 * gap);
        clock
    };
    table.times = Some((0..rows).map(&mut next_time).collect());
    table
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median over rounds of how many times longer the second run takes than the first.
fn ratio(mut run: impl FnMut(bool) -> f64) -> f64 {
    let mut ratios: Vec<f64> = (0..ROUNDS).map(|_| run(false).recip() * run(true)).collect();
    ratios.sort_by(f64::total_cmp);
    ratios[ROUNDS / 2]
}

fn functions() {
    let new_year = jiff::civil::date(2025, 1, 1);
    let day = |index| Value::Text((new_year + jiff::Span::new().days(index)).strftime("%Y%m%d").to_string().into());
    let days: Vec<Value> = (0..365).map(day).collect();
    let table = table(Type::Text, 3_000_000, MILLISECOND, |random| days[random.usize(..365)].clone());
    let (mut evaluations, mut answers) = (0, Vec::new());
    let gain = ratio(|each_row| {
        let (mut flow, output) = flow(
            "CREATE INPUT STREAM e SCHEMA (x string);
             CREATE FUNCTION month_of(day string) RETURNS string AS to_varchar(to_date(day), 'YYYYMM');
             SELECT month_of(x) AS month, count(*) AS n FROM e GROUP BY 1",
        );
        flow.env_mut().evaluate_each_row = each_row;
        let took = seconds(|| flow.push(0, &table, 0..table.len()).expect("it runs"));
        if !each_row {
            evaluations = flow.node_stats().iter().flat_map(|node| &node.evaluations).map(|it| it.evaluations).sum();
        }
        answers.push(flow.rows(output));
        took
    });
    assert!(answers.iter().all(|answer| answer.len() == 12 && *answer == answers[0]));
    println!("| a function on 3 million rows with 365 dates: evaluations | {evaluations} | 365 |");
    println!("| its speed, against evaluating each row | {gain:.1}× | 10× |");
}

fn buffer_aggregate(batch: usize) {
    const TIMED: usize = 300_000;
    let table = table(Type::Float, 2 * TIMED, MILLISECOND, |random| Value::Float(random.f64()));
    let slowdown = ratio(|is_large| {
        let window = if is_large { 200 } else { 2 };
        let (mut flow, output) = flow(&format!(
            "CREATE INPUT STREAM e SCHEMA (x float);
             CREATE AGGREGATE spread(x float) RETURNS float STATE (lo float, hi float)
               ADD (lo = least(lo, x), hi = greatest(hi, x))
               MERGE (lo = least(lo, other.lo), hi = greatest(hi, other.hi)) RESULT hi - lo;
             SELECT spread(x) AS spread FROM e KEEP {window} SECONDS"
        ));
        flow.push(0, &table, 0..TIMED).expect("it runs");
        let mut starts = (TIMED..table.len()).step_by(batch);
        let took =
            seconds(|| starts.try_for_each(|start| flow.push(0, &table, start..start + batch)).expect("it runs"));
        let present = &table.columns[0][first_after(&table, table.len(), window * 1000 * MILLISECOND)..];
        let [lo, hi] = [present.iter().min(), present.iter().max()].map(|cell| cell.expect("there are rows").float());
        assert_eq!(flow.rows(output), [[Value::Float(hi - lo)]]);
        took
    });
    println!("| a buffer aggregate's slowdown from 2,000 to 200,000 rows, batch {batch} | {slowdown:.2}× | under 2× |");
}

/// The first of the rows in a window of this length, once `end` rows have arrived.
fn first_after(table: &Table, end: usize, length: i64) -> usize {
    let times = table.times.as_ref().expect("it is timed");
    times.partition_point(|&time| time <= times[end - 1] - length)
}

fn brute_force_top(table: &Table, end: usize, users: usize) -> Vec<Vec<Value>> {
    let mut counts = vec![0; users];
    table.columns[0][first_after(table, end, 2 * HOUR)..end].iter().for_each(|&Cell(user)| counts[user as usize] += 1);
    let mut leaders: Vec<(i64, i64)> = counts.iter().zip(0..).map(|(&count, user)| (-count, user)).collect();
    leaders.sort_unstable();
    leaders[..10].iter().map(|&(count, user)| vec![Value::Int(user), Value::Int(-count)]).collect()
}

/// The headline job's events, `gap` microseconds apart on average.
fn users(gap: i64) -> Table {
    let weights = (1..=USERS).scan(0.0, |sum, rank| {
        *sum += (rank as f64).powf(-1.1);
        Some(*sum)
    });
    let cumulative: Vec<f64> = weights.collect();
    table(Type::Int, EVENTS, gap, |random| {
        let drawn = random.f64() * cumulative[USERS - 1];
        // Multiplying by a number prime to USERS scatters the popular ones.
        Value::Int((cumulative.partition_point(|&sum| sum < drawn) * 7919 % USERS) as i64)
    })
}

fn seeking() {
    let store = Store { tracks: vec![Track::of_file("e".into(), users(36 * MILLISECOND))] };
    let (flow, output) = flow(
        "CREATE INPUT STREAM e SCHEMA (x long);
         SELECT x, count(*) AS n FROM e KEEP 2 HOURS GROUP BY x ORDER BY n DESC LIMIT 10",
    );
    let reach = flow.plan().reach([(output, Wanted::Contents)]);
    let start = Player::new(flow, &store);
    let playing = seconds(|| start.clone().play_to(&store, store.end()));
    let mut replay = Replay::new(start, reach, 1 << 30);
    while !replay.survey(&store, store.end(), usize::MAX) {}
    let mut random = fastrand::Rng::with_seed(2);
    let seek = |_| {
        let target = store.after(random.usize(1000..EVENTS));
        let took = seconds(|| while !replay.seek(&store, target, usize::MAX) {});
        assert_eq!(replay.player.flow.rows(output), brute_force_top(store.tracks[0].table(), target.events, USERS));
        took
    };
    let slowest = (0..100).map(seek).fold(0.0, f64::max);
    println!(
        "| the slowest of 100 seeks in 10 million events, against playing them | 1/{:.0} | 1/20 |",
        playing / slowest
    );
}

fn two_inputs() {
    let (all, mut random) = (users(36 * MILLISECOND), fastrand::Rng::with_seed(3));
    let is_first: Vec<bool> = (0..all.len()).map(|_| random.bool()).collect();
    let half = |name: &str, side: bool| {
        let mut table = all.clone();
        retain_rows(&mut table, &Vec::from_iter(is_first.iter().map(|&it| it == side)));
        Track::of_file(name.into(), table)
    };
    let (expected, halves) = (brute_force_top(&all, EVENTS, USERS), vec![half("a", true), half("b", false)]);
    let stores = [vec![Track::of_file("a".into(), all)], halves].map(|tracks| Store { tracks });
    let slowdown = ratio(|is_split| {
        let rows = if is_split { "(SELECT x FROM a UNION ALL SELECT x FROM b)" } else { "a" };
        let (flow, output) = flow(&format!(
            "CREATE INPUT STREAM a SCHEMA (x long); CREATE INPUT STREAM b SCHEMA (x long);
             SELECT x, count(*) AS n FROM {rows} KEEP 2 HOURS GROUP BY x ORDER BY n DESC LIMIT 10"
        ));
        let store = &stores[usize::from(is_split)];
        let mut player = Player::new(flow, store);
        let took = seconds(|| player.play_to(store, store.end()));
        assert_eq!(player.flow.rows(output), expected);
        took
    });
    println!("| the headline job's time on two inputs that take turns, against one | {slowdown:.1}× | 3× |");
}

fn planning() {
    let growth = ratio(|is_long| {
        let views = if is_long { 10_000 } else { 1000 };
        let view = |at: usize| format!("CREATE VIEW v{} AS SELECT x + 1 AS x FROM v{at} WHERE x > 0;", at + 1);
        let program = format!("CREATE INPUT STREAM v0 SCHEMA (x long); {}", String::from_iter((0..views).map(view)));
        seconds(|| {
            let mut engine = podium_engine::Engine::new(&program).expect("the program is right");
            engine.push("v0", &[("x", &[Value::Int(1)])], Some(&[0])).expect("it runs");
            let rows = engine.rows(&format!("v{views}")).expect("it is there");
            assert_eq!(rows, [[Value::Int(1 + views as i64)]]);
        })
    });
    println!("| starting a chain of 10,000 views, against 1,000 | {growth:.1}× | 10× |");
}

/// Lends a table to a session, with its times as a column.
struct Events(Table);

impl TypedTable for Events {
    fn format(&self) -> &'static str {
        "events"
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::new("x", Type::Int), Field::new("ts", Type::Time)]
    }

    fn row_count(&self) -> u64 {
        self.0.len() as u64
    }

    fn parts(self: Arc<Self>, columns: Vec<usize>) -> Parts {
        assert_eq!(columns, [0, 1], "a session that seeks holds every column");
        let columns = vec![self.0.columns[0].clone(), self.0.times.iter().flatten().copied().map(Cell).collect()];
        let table = Table { fields: self.fields(), columns, lines: self.0.lines.clone(), ..Table::default() };
        Box::new([Ok(table)].into_iter())
    }
}

fn editing(hours: i64, span: &str) {
    let events = Data::Table(Arc::new(Events(users(hours * HOUR / EVENTS as i64))));
    let mut session = Session::new(Settings::new(Mode::Seekable));
    session.set_sources(vec![SourceSpec::new(0, "e", "e", events, Options::default())]);
    session.set_view(0, View::of_outputs(|_| false));
    while !session.read_sources() {}
    let (end, mut edits) = (session.store().end(), 0);
    let expected = brute_force_top(session.store().tracks[0].table(), EVENTS, USERS);
    let gain = ratio(|plays_all| {
        edits += 1;
        let program = format!("SELECT x, count(*) AS n{edits} FROM e KEEP 2 HOURS GROUP BY x ORDER BY 2 DESC LIMIT 10");
        seconds(|| {
            session.set_program(&program);
            session.settle().expect("the program is right");
            match session.run_and_store() {
                (Some(run), store) if plays_all => run.replay.player.play_to(store, end),
                _ => while !session.seek(end, usize::MAX) {},
            }
            let run = session.run().expect("it runs");
            assert_eq!(run.flow().rows(run.plan.default_output().expect("it has an output")), expected);
        })
    });
    println!("| an edit at the end of 10 million events over {span}, against playing them | 1/{gain:.0} | 1/20 |");
}

fn main() {
    println!("| measure | result | target |\n| --- | ---: | ---: |");
    functions();
    [1000, 1].into_iter().for_each(buffer_aggregate);
    two_inputs();
    planning();
    seeking();
    editing(30 * 24, "30 days");
    editing(100, "100 hours");
}
