//! A rewrite is made only where nothing else reads the step that it changes. So the same query in named steps runs as it
//! was written, and is the measure of the rewritten one.

use std::sync::Arc;

use podium_data::{Field, MICROS_PER_SECOND, Table, Type, Value};
use podium_language::plan::{Plan, plan};
use podium_operators::flow::{Flow, Watch};

const PRELUDE: &str = "CREATE INPUT STREAM e SCHEMA (who string, team long, x float);
    CREATE VIEW recent AS SELECT * FROM e KEEP 300 SECONDS;
    CREATE VIEW counts AS SELECT who, team, count(*) AS n, sum(x) AS total FROM recent GROUP BY who, team;";

fn events(seed: u64) -> Table {
    let (mut random, mut clock) = (fastrand::Rng::with_seed(seed), 0);
    let fields = vec![Field::new("who", Type::Text), Field::new("team", Type::Int), Field::new("x", Type::Float)];
    let mut table = Table { fields, columns: vec![Vec::new(); 3], times: Some(Vec::new()), ..Table::default() };
    for line in 1..=1500 {
        let (most, scale) = (random.i64(1..90), if line % 500 < 60 { 40.0 } else { 0.25 });
        let who = random.i64(0..most);
        let x = if random.u8(..12) == 0 { Value::Null } else { Value::Float(f64::from(random.i8(-9..20)) * scale) };
        for (column, value) in [Value::Text(format!("p{who}").into()), Value::Int(who % 4), x].iter().enumerate() {
            let cell = table.pool.cell(value);
            table.columns[column].push(cell);
        }
        clock += if line % 700 == 0 { 400 } else { random.i64(0..3) };
        table.times.get_or_insert_default().push(clock * MICROS_PER_SECOND);
        table.lines.push(line);
    }
    table
}

fn planned(query: &str) -> Plan {
    let program = format!("{PRELUDE} {query}");
    plan(&program, &[]).unwrap_or_else(|errors| panic!("{}", errors[0].render(&program)))
}

/// The steps of the last output, from the top, as far as `counts` or `recent`.
fn steps(plan: &Plan) -> Vec<String> {
    let output = &plan.outputs[plan.default_output().unwrap()];
    let own = plan.nodes_under(output.node).into_iter().rev().filter(|&id| *plan.nodes[id].owner == output.name);
    own.filter(|&id| !plan.passes_everything(id)).map(|id| plan.describe(id)).collect()
}

/// `outer` reads `inner` as `t`. Gives the steps of the two as one query.
fn check(inner: &str, outer: &str) -> Vec<String> {
    let plans = [format!("WITH t AS ({inner}) {outer}"), format!("CREATE VIEW t AS {inner}; {outer}")];
    let (plans, mut has_had_rows) = (plans.map(|query| Arc::new(planned(&query))), false);
    for (seed, batch) in [(1, 1), (2, 9), (3, 170)] {
        let (table, output) = (events(seed), |plan: &Plan| plan.default_output().unwrap());
        let mut flows = plans.clone().map(|plan| Flow::new(plan.clone(), &[Watch::rows(output(&plan))]));
        for start in (0..table.len()).step_by(batch).take(400) {
            let [found, expected] = flows.each_mut().map(|flow| {
                flow.push(0, &table, start..table.len().min(start + batch)).unwrap();
                flow.rows(output(flow.plan()))
            });
            assert_eq!(found, expected, "{inner} | {outer}, after row {start} in batches of {batch}");
            has_had_rows |= !found.is_empty();
        }
    }
    assert!(has_had_rows, "{inner} | {outer} gives nothing");
    steps(&plans[0])
}

#[test]
fn a_limit_in_the_order_of_a_numbering_cuts_it() {
    for (numbering, order) in [
        ("row_number() OVER (ORDER BY n DESC)", "n DESC"),
        ("row_number() OVER (ORDER BY n DESC)", "place"),
        ("rank() OVER (ORDER BY n DESC)", "place"),
        ("dense_rank() OVER (ORDER BY total)", "total, who, team"),
    ] {
        let inner = format!("SELECT who, {numbering} AS place, n, team, total FROM counts");
        let steps = check(&inner, &format!("SELECT * FROM t ORDER BY {order} LIMIT 5"));
        assert!(matches!(&steps[..], [only] if only.starts_with("top 5")), "{numbering}: {steps:?}");
    }
    let inner = "SELECT row_number() OVER (ORDER BY x DESC) AS place, who, x FROM recent";
    assert_eq!(check(inner, "SELECT * FROM t ORDER BY x DESC LIMIT 5").len(), 1);
    assert_eq!(check(inner, "SELECT * FROM t ORDER BY place LIMIT 5 OFFSET 2").len(), 2);
}

#[test]
fn a_limit_in_another_order_leaves_the_numbering_whole() {
    let inner = "SELECT who, team, n, rank() OVER (ORDER BY n DESC) AS place FROM counts";
    for order in ["n", "place DESC", "n DESC, who DESC", "n DESC NULLS FIRST, team"] {
        let steps = check(inner, &format!("SELECT * FROM t ORDER BY {order} LIMIT 5"));
        assert!(steps[1].starts_with("rank all rows"), "{order}: {steps:?}");
    }
}

#[test]
fn only_the_rows_within_a_limit_look_values_up() {
    for inner in [
        "SELECT who, team, n, n / sum(n) OVER () AS share FROM counts",
        "SELECT total / sum(total) OVER (PARTITION BY team) AS share, who, team, n FROM counts",
        "SELECT who, team, n, n - (SELECT avg(n) FROM counts) AS lead, max(n) OVER (PARTITION BY team) AS best FROM counts",
        "SELECT x / sum(x) OVER () AS share, who, x AS n FROM recent",
    ] {
        let steps = check(inner, "SELECT * FROM t ORDER BY n DESC LIMIT 5");
        assert!(steps[0].starts_with("lookup"), "{inner}: {steps:?}");
    }
    let inner =
        "SELECT who, team, n, n / sum(n) OVER () AS share, row_number() OVER (ORDER BY n DESC) AS place FROM counts";
    let steps = check(inner, "SELECT * FROM t ORDER BY n DESC LIMIT 5");
    assert!(steps[0].starts_with("lookup") && steps[1].starts_with("top 5"), "{steps:?}");
}

#[test]
fn a_looked_up_value_that_may_decide_the_order_is_there_before_the_limit() {
    let of_team = "SELECT x / sum(x) OVER (PARTITION BY team) AS share, who, x AS n FROM recent";
    let of_all = "SELECT who, team, total / sum(total) OVER () AS share FROM counts";
    for (inner, order) in [(of_team, "n DESC"), (of_all, "share DESC")] {
        let steps = check(inner, &format!("SELECT * FROM t ORDER BY {order} LIMIT 5"));
        assert!(steps[0].starts_with("top 5"), "{inner}: {steps:?}");
    }
}

#[test]
fn a_comparison_with_one_changing_value_is_indexed() {
    let bars = ["avg(n)", "max(n) - 2", "avg(total)", "div(count(*), 9)"];
    for (turn, comparison) in ["n > bar", "bar >= n", "total >= bar", "total < bar", "2 * n <= bar"].iter().enumerate()
    {
        for (bar, columns) in bars.into_iter().zip(["who, team, n", "*"].into_iter().cycle().skip(turn)) {
            let inner = format!("SELECT *, (SELECT {bar} FROM counts) AS bar FROM counts");
            let steps = check(&inner, &format!("SELECT {columns} FROM t WHERE {comparison}"));
            assert!(steps[0].contains("for the rows where"), "{comparison}: {steps:?}");
        }
    }
    for inner in [
        "SELECT who, x, avg(x) OVER () AS bar FROM recent",
        "SELECT who, x, (SELECT x FROM recent ORDER BY who, x LIMIT 1) AS bar FROM recent",
        "SELECT who, x, bar FROM (SELECT avg(x) AS bar FROM recent HAVING count(*) % 7 > 0) one, recent",
    ] {
        let steps = check(inner, "SELECT who, x FROM t WHERE x > bar AND who <> 'p3'");
        assert!(steps[1].contains("x > "), "{inner}: {steps:?}");
    }
}

#[test]
fn a_value_that_stands_in_for_a_missing_one_is_still_compared() {
    let inner = "SELECT *, coalesce((SELECT max(n) FROM counts HAVING count(*) % 2 = 0), 1) AS bar FROM counts";
    assert!(check(inner, "SELECT who, team FROM t WHERE n >= bar")[0].starts_with("filter"));
}

#[test]
fn constants_in_a_set_give_what_the_comparisons_do() {
    let table = events(4);
    for (listed, spelled) in [
        ("team IN (0, 2, 7)", "team = 0 OR team = 2 OR team = 7"),
        ("who NOT IN ('p1', 'p2', NULL)", "NOT (who = 'p1' OR who = 'p2' OR NULL)"),
        ("x IN (0, 0.25, -1)", "x = 0 OR x = 0.25 OR x = -1"),
        ("team IN (1, 2.5, x)", "team = 1 OR team = 2.5 OR team = x"),
    ] {
        let [found, expected] = [listed, spelled].map(|test| {
            let plan = Arc::new(planned(&format!("SELECT {test} AS is_in, count(*) AS n FROM e GROUP BY 1")));
            let output = plan.default_output().unwrap();
            let mut flow = Flow::new(plan, &[Watch::rows(output)]);
            flow.push(0, &table, 0..table.len()).unwrap();
            flow.rows(output)
        });
        assert!(found == expected && found.len() > 1, "{listed}: {found:?} and {expected:?}");
    }
}

#[test]
fn a_chain_of_views_grows_no_faster_than_its_text() {
    let size = |views: usize| {
        let view = |at: usize| format!("CREATE VIEW v{} AS SELECT n + 1 AS n FROM v{at} WHERE n > 0;", at + 1);
        planned(&format!("CREATE VIEW v0 AS SELECT n FROM counts; {}", String::from_iter((0..views).map(view))))
            .exprs
            .len()
    };
    assert!(size(2000) < 11 * size(200));
}
