//! The catalogue of `examples/`. To add one, add its files to [`FILES`] and an entry to [`examples`].

use podium_boards::show::{self, HOUR};
use podium_protocol::*;

use crate::generator;

macro_rules! files {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/", $name)))),*] };
}

// After the macro, which it uses.
mod lessons;

/// Stored workspaces refer to the data files by these names, so a data file is never renamed or removed.
const FILES: &[(&str, &str)] = files![
    "clean-up.sql",
    "postings.csv",
    "sum-product.sql",
    "flex-corrected.sql",
    "flex-sorted.sql",
    "flex-unsorted.sql",
    "accounts-by-weekday.sql",
    "books.csv",
    "categories-merged.sql",
    "cities.csv",
    "cities-and-states.sql",
    "foods.csv",
    "payments.csv",
    "states.csv",
    "tools.csv",
    "wines.csv",
    "league-2015-16.csv",
    "league.sql",
    "top-users.sql",
    "visits.sql",
    "orders.csv",
    "unpaid-carts.sql",
];

/// 1 February 2024, a month into `postings.csv`.
const POSTINGS_FULL_WINDOW: Point = 1_706_745_600_000.0;

/// 11:00 on 3 March 2025, two hours into `orders.csv`.
const ORDERS_FULL_WINDOW: Point = 1_740_999_600_000.0;

pub fn file(name: &str) -> Option<&'static str> {
    FILES.iter().chain(lessons::FILES).find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// The first is the one that a new visitor sees.
pub fn catalogue() -> Vec<Example> {
    examples().into_iter().chain(lessons::all()).collect()
}

fn examples() -> Vec<Example> {
    vec![
        top_users(),
        shop(),
        Example {
            credit: Some("Results from OpenFootball, in the public domain.".into()),
            speed: Speed::Times(604_800.0),
            ..example(
                "league.sql",
                "The English league race of 2015-16",
                "380 real matches, and an unlikely winner",
                vec![bundled(2, "matches", "league-2015-16.csv")],
            )
        },
        Example {
            speed: Speed::Times(300.0),
            start: Some(show::to_millis(generator::START + 2 * HOUR)),
            ..example(
                "visits.sql",
                "The longest visits",
                "Sessions of clicks, which grow until their user pauses",
                vec![generated("events", 12)],
            )
        },
        Example {
            speed: Speed::Times(300.0),
            start: Some(ORDERS_FULL_WINDOW),
            ..example(
                "unpaid-carts.sql",
                "Carts with no payment in ten minutes",
                "A pattern that matches what did not happen",
                vec![bundled(60, "orders", "orders.csv")],
            )
        },
        flex("flex-sorted.sql", "Flex: a sorted top 10 that trims", "It goes wrong once events expire", Tab::Compare),
        flex("flex-unsorted.sql", "Flex: an unsorted top 10", "It rewrites fewer rows than a sorted one", Tab::Changes),
        flex("flex-corrected.sql", "Flex: the corrected top 10", "It forgets nobody, and stays exact", Tab::Compare),
        cursor_example(
            "categories-merged.sql",
            "Four categories, merged by date",
            "Step through a merge, then align the daily totals",
            &["wines", "foods", "books", "tools"],
        ),
        cursor_example(
            "cities-and-states.sql",
            "Cities and their states",
            "A merge join, and what a false claim of order would lose",
            &["cities", "states"],
        ),
        cursor_example(
            "accounts-by-weekday.sql",
            "Accounts by day of the week",
            "Grouping within each account, one account in memory at a time",
            &["payments"],
        ),
        Example {
            speed: Speed::Times(259_200.0),
            tab: Tab::Plan,
            ..example(
                "clean-up.sql",
                "Cleaning up codes with functions",
                "Leading zeros, letter case and dates, at no cost for the call",
                vec![bundled(50, "postings", "postings.csv")],
            )
        },
        Example {
            speed: Speed::Times(259_200.0),
            start: Some(POSTINGS_FULL_WINDOW),
            ..example(
                "sum-product.sql",
                "A sum-product as an aggregate",
                "Two aggregates of your own, which also run on ClickHouse",
                vec![bundled(50, "postings", "postings.csv")],
            )
        },
    ]
}

fn top_users() -> Example {
    Example {
        question: Some(Question::new("events", "user", Period::Sliding(show::to_millis(2 * HOUR)))),
        speed: Speed::Times(300.0),
        start: Some(show::to_millis(generator::START + 2 * HOUR)),
        ..example(
            "top-users.sql",
            "Top 10 users over two hours",
            "Made-up clicks by users whose popularity drifts",
            vec![generated("events", 120)],
        )
    }
}

/// The same clicks, with a tile of each kind.
fn shop() -> Example {
    let window = Period::Sliding(show::to_millis(2 * HOUR));
    let by = |who: &str| Question::new("events", who, window);
    let slow = Measure::Share(Filter { column: "ms".into(), test: Test::Above, value: "500".into() }, 1);
    let mut dashboard = Dashboard::default();
    dashboard.tiles[0].width = 2;
    for (kind, question, (width, height)) in [
        (TileKind::Ranking, by("page"), (2, 2)),
        (TileKind::Ranking, Question { versus: Versus::Rise, ..by("user") }, (2, 2)),
        (TileKind::Total, Question { measure: slow, ..by("") }, (2, 1)),
        (TileKind::Rows, by(""), (4, 2)),
        (TileKind::Series, Question { period: Period::Sliding(show::to_millis(HOUR / 4)), ..by("") }, (2, 1)),
    ] {
        dashboard.insert(usize::MAX, Tile { question: Some(question), width, height, ..Tile::new(kind) });
    }
    Example {
        id: "shop".into(),
        title: "A shop’s dashboard".into(),
        summary: "Six tiles on one clock. Select a row to filter the others".into(),
        dashboard,
        start: Some(show::to_millis(generator::START + 4 * HOUR)),
        ..top_users()
    }
}

/// With few events, users often wait below the cut-off while the one above them loses ground.
fn flex(program: &str, title: &str, summary: &str, tab: Tab) -> Example {
    Example {
        speed: Speed::Times(300.0),
        start: Some(show::to_millis(generator::START + 2 * HOUR)),
        tab,
        ..example(program, title, summary, vec![generated("events", 2)])
    }
}

/// Each input is the file of its name.
fn cursor_example(program: &str, title: &str, summary: &str, inputs: &[&str]) -> Example {
    let sources = inputs.iter().zip(1..).map(|(input, id)| bundled(id, input, &format!("{input}.csv")));
    Example { tab: Tab::Cursors, ..example(program, title, summary, sources.collect()) }
}

fn example(program: &str, title: &str, summary: &str, sources: Vec<Source>) -> Example {
    Example {
        id: program.split('.').next().unwrap_or(program).into(),
        title: title.into(),
        summary: summary.into(),
        credit: None,
        program: file(program).expect("an example's program is among the files").into(),
        question: None,
        dashboard: Dashboard::default(),
        sources,
        speed: Speed::default(),
        start: None,
        tab: Tab::Leaderboard,
        notes: Vec::new(),
        zone: None,
    }
}

/// Clicks with the columns `time`, `user`, `page`, `region` and `ms`.
fn generated(input: &str, events_per_minute: u32) -> Source {
    let origin = Origin::Generator(Generator { seed: 1, events_per_minute, skew: 1.0, bursts: Vec::new() });
    Source { id: 1, input: input.into(), label: "made-up users".into(), origin, options: ReadOptions::default() }
}

/// `id` must differ among the sources of one example.
fn bundled(id: SourceId, input: &str, name: &str) -> Source {
    let origin = Origin::Bundled(name.into());
    Source { id, input: input.into(), label: name.into(), origin, options: ReadOptions::default() }
}
