//! The questions of an incident, with their answers worked out by hand.

use super::*;

const MATCHES: &str = "date,home_team,away_team,home_goals,away_goals
2025-01-04,ash,birch,2,1
2025-01-11,birch,cedar,3,3
2025-01-18,cedar,ash,0,4
2025-01-25,ash,cedar,1,0
";

fn by_user(minutes: f64) -> Question {
    Question::new("events", "user", Period::Sliding(minutes * MINUTE))
}

fn slow() -> Filter {
    Filter { column: "ms".into(), test: Test::AtLeast, value: "200".into() }
}

/// The title, and each row with its further columns.
fn answer(data: &str, question: Question) -> (String, String) {
    let mut page = Page::with(data, "");
    page.rewrite(Request::Ask(question));
    page.press(Transport::End);
    assert_eq!((page.status().diagnostics, page.frame().warnings), (Vec::new(), Vec::new()));
    let Boards { boards, caption, .. } = page.boards();
    let row = |row: &BoardRow| {
        let others = row.others.iter().zip(&caption.other_formats).map(|(it, format)| format!(" {}", format.text(it)));
        format!("{} {}{}", row.who, caption.format.text(&row.value), others.collect::<String>())
    };
    let rows = boards
        .iter()
        .flat_map(|it| it.rows.iter().map(row).chain(it.rest.iter().map(|it| format!("others {}", it.text))));
    (caption.title.clone(), rows.collect::<Vec<_>>().join(", "))
}

#[track_caller]
fn check(question: Question, title: &str, rows: &str) {
    assert_eq!(answer(CLICKS, question), (title.into(), rows.into()));
}

#[test]
fn the_latest_and_the_least() {
    let ms = || "ms".to_owned();
    check(
        Question { measure: Measure::Latest(ms()), ..by_user(10.0) },
        "Top 10 users by latest ms, last 10 minutes",
        "dara 900 ms, ash 300 ms, cedar 30 ms, birch 20 ms",
    );
    check(
        Question { measure: Measure::Minimum(ms()), is_lowest_first: true, top: 2, ..by_user(10.0) },
        "Bottom 2 users by lowest ms, last 10 minutes",
        "cedar 10 ms, birch 20 ms",
    );
}

#[test]
fn a_key_of_two_columns() {
    check(
        Question { second: Some(Second::And("page".into())), top: 2, ..by_user(10.0) },
        "Top 2 pairs of user and page by count, last 10 minutes",
        "ash · /home 2, birch · /docs 2",
    );
}

#[test]
fn either_of_two_columns_with_each_sides_own_figure() {
    let teams = Question {
        second: Some(Second::Or("away_team".into())),
        ..Question::new("events", "home_team", Period::AllTime)
    };
    assert_eq!(answer(MATCHES, teams.clone()).1, "ash 3, cedar 3, birch 2");
    let goals = Question {
        measure: Measure::Sum("home_goals".into()),
        beside: vec![Measure::Latest("away_goals".into())],
        ..teams
    };
    assert_eq!(
        answer(MATCHES, goals),
        ("Top 10 teams by total goals, all time".into(), "ash 7 0, birch 4 3, cedar 3 1".into())
    );
}

#[test]
fn a_share_with_a_least_count() {
    let share =
        |least| Question { measure: Measure::Share(slow(), least), beside: vec![Measure::Count], ..by_user(10.0) };
    let title = "Top 10 users by share with ms ≥ 200, last 10 minutes";
    check(share(1), title, "dara 100% 1, ash 66.7% 3, birch 25.0% 4, cedar 0% 2");
    check(share(3), title, "ash 66.7% 3, birch 25.0% 4");
    check(share(3).of_all(), "Share with ms ≥ 200, last 10 minutes", "all 40.0%");
}

#[test]
fn a_share_whose_condition_cannot_be_read_has_no_number() {
    let unread = Measure::Share(Filter { value: "slow".into(), ..slow() }, 1);
    assert_eq!(answer(CLICKS, Question { measure: unread, top: 1, ..by_user(10.0) }).1, "ash –");
}

#[test]
fn the_rise_against_the_window_before() {
    let rise = Question { versus: Versus::Rise, ..by_user(5.0) };
    let title = "Top 10 users by rise in count, last 5 minutes against the one before";
    check(rise.clone(), title, "cedar 2 2 0, dara 1 1 0, birch 0 2 2, ash -3 0 3");
    check(Question { ties: Ties::Shared, ..rise.clone() }, title, "cedar 2 2 0, dara 1 1 0, birch 0 2 2, ash -3 0 3");
    let of = |measure| answer(CLICKS, Question { measure, top: 1, is_lowest_first: true, ..rise.clone() }).1;
    assert_eq!(of(Measure::Sum("ms".into())), "birch -640 ms 110 ms 750 ms");
    assert_eq!(of(Measure::Average("ms".into())), "birch -320 ms 55 ms 375 ms");
    assert_eq!(of(Measure::Latest("ms".into())), "birch -680 ms 20 ms 700 ms");
    assert_eq!(of(Measure::Share(slow(), 1)), "birch -50.0% 0% 50.0%");
}

#[test]
fn the_least_count_of_a_share_holds_in_both_windows() {
    let rise = |least| Question { measure: Measure::Share(slow(), least), versus: Versus::Rise, ..by_user(6.0) };
    assert!(answer(CLICKS, rise(1)).1.starts_with("birch 33.3% 33.3% 0%"));
    assert_eq!(answer(CLICKS, rise(2)).1, "");
}

#[test]
fn a_calendar_period_is_set_against_the_one_before() {
    use CalendarUnit::*;
    // The last moment of the period before last, both ends of the last, and the start of this one.
    for (unit, [earlier, first, last, now]) in [
        (Year, ["2023-12-31T23:59:59", "2024-01-01T00:00:00", "2024-12-31T23:59:59", "2025-01-01T00:00:00"]),
        (Month, ["2025-01-31T23:59:59", "2025-02-01T00:00:00", "2025-02-28T23:59:59", "2025-03-01T00:00:00"]),
        (Month, ["2024-12-31T23:59:59", "2025-01-01T00:00:00", "2025-01-31T23:59:59", "2025-02-28T23:59:59"]),
        (Week, ["2025-03-02T23:59:59", "2025-03-03T00:00:00", "2025-03-09T23:59:59", "2025-03-10T00:00:00"]),
        (Day, ["2025-03-01T23:59:59", "2025-03-02T00:00:00", "2025-03-02T23:59:59", "2025-03-03T12:00:00"]),
        (Hour, ["2025-03-01T08:59:59", "2025-03-01T09:00:00", "2025-03-01T09:59:59", "2025-03-01T10:30:00"]),
        (Minute, ["2025-03-01T08:59:59", "2025-03-01T09:00:00", "2025-03-01T09:00:59", "2025-03-01T09:01:00"]),
    ] {
        let data =
            format!("time,user,n\n{earlier}Z,ash,1\n{first}Z,ash,2\n{last}Z,ash,4\n{now}Z,ash,16\n{now}Z,elm,8\n");
        let asked = |versus| Question {
            measure: Measure::Sum("n".into()),
            versus,
            ..Question::new("events", "user", Period::Calendar(unit))
        };
        let title = format!("Top 10 users by rise in total n, this {} against the one before", unit.name());
        assert_eq!(answer(&data, asked(Versus::Rise)), (title, "ash 10 16 6, elm 8 8 0".into()));
        let title = format!("Users first seen this {}, by total n", unit.name());
        assert_eq!(answer(&data, asked(Versus::FirstSeen)), (title, "elm 8".into()));
        let different = answer(&data, asked(Versus::Difference(vec!["user".into(), "n".into()]))).1;
        assert_eq!(different, ["n · 16", "n · 8", "user · elm"].map(|it| format!("{it} 50.0% 50.0% 0%")).join(", "));
    }
}

#[test]
fn a_range_leaves_a_comparison_of_calendar_periods_alone_and_says_so() {
    let mut page = Page::with("time,user\n2025-01-15,ash\n2025-02-01,ash\n2025-03-01,ash\n2025-03-09,ash\n", "");
    let months = Question::new("events", "user", Period::Calendar(CalendarUnit::Month));
    page.rewrite(Request::Ask(Question { versus: Versus::Rise, ..months }));
    page.set_dashboard(&Dashboard { range: Some(1440.0 * MINUTE), ..Dashboard::default() });
    let remarks = page.press(Transport::End).tiles.remove(0).boards.unwrap().caption.remarks;
    assert!(remarks[0].starts_with("The range does not apply"));
    assert_eq!(page.tiles(), ["ash 1"]);
}

#[test]
fn the_latest_value_is_the_newest_whenever_it_arrived() {
    let mut page = Page::new();
    let options = ReadOptions { order: Order::AsArrived, ..ReadOptions::default() };
    let data = "time,user,n\n2025-03-01T09:02:00Z,ash,2\n2025-03-01T09:01:00Z,ash,1\n";
    page.set_files(vec![(Source { options, ..source(1, "events", Origin::File) }, data)]);
    page.rewrite(Request::Ask(Question { measure: Measure::Latest("n".into()), ..by_user(10.0) }));
    page.press(Transport::End);
    assert_eq!(page.shown(), "1 ash 2");
}

#[test]
fn first_seen_in_this_window() {
    let new = |minutes| Question { versus: Versus::FirstSeen, ..by_user(minutes) };
    check(new(5.0), "Users first seen in the last 5 minutes, by count", "cedar 2, dara 1");
    check(new(4.0), "Users first seen in the last 4 minutes, by count", "dara 1");
    let teams = Question::new("events", "home_team", Period::Sliding(15.0 * 1440.0 * MINUTE));
    let teams = Question { second: Some(Second::Or("away_team".into())), versus: Versus::FirstSeen, ..teams };
    assert_eq!(answer(MATCHES, teams).1, "cedar 3");
}

#[test]
fn what_is_different_ranks_the_values_of_all_columns() {
    check(
        Question { versus: Versus::Difference(vec!["user".into(), "page".into()]), ..by_user(5.0) },
        "What is different, last 5 minutes against the one before",
        "user · cedar 40.0% 40.0% 0%, page · /cart 20.0% 20.0% 0%, user · dara 20.0% 20.0% 0%",
    );
}

#[test]
fn a_row_for_all_the_others_has_their_own_measure() {
    let with_others = |measure| Question { measure, top: 1, has_others: true, ..by_user(10.0) };
    assert_eq!(answer(CLICKS, with_others(Measure::Count)).1, "birch 4, others 6");
    assert_eq!(answer(CLICKS, with_others(Measure::Average("ms".into()))).1, "dara 900 ms, others 166.67");
    assert_eq!(answer(CLICKS, with_others(Measure::Distinct("page".into()))).1, "birch 3, others 2");
    assert_eq!(answer(CLICKS, Question { top: 4, ..with_others(Measure::Count) }).1, "birch 4, ash 3, cedar 2, dara 1");
    let each = Question { for_each: Some("page".into()), ..with_others(Measure::Count) };
    assert_eq!(answer(CLICKS, each).1, "birch 1, birch 2, others 2, ash 2, others 3");
    let teams = Question {
        second: Some(Second::Or("away_team".into())),
        top: 1,
        has_others: true,
        ..Question::new("events", "home_team", Period::AllTime)
    };
    assert_eq!(answer(MATCHES, teams).1, "ash 3, others 5");
}

#[test]
fn a_filter_takes_a_list() {
    let one_of = |column: &str, value: &str| Question {
        filters: vec![Filter { column: column.into(), test: Test::IsOneOf, value: value.into() }],
        ..by_user(10.0)
    };
    assert_eq!(answer(CLICKS, one_of("user", "ash,dara")).1, "ash 3, dara 1");
    assert_eq!(answer(CLICKS, one_of("ms", "100, 900")).1, "ash 1, dara 1");
    let mut page = Page::with(CLICKS, "");
    page.rewrite(Request::Ask(one_of("ms", "100,900")));
    assert!(latest!(page, Reply::Interpreted(it) => it.refusals)[0].as_ref().unwrap().contains("comma between digits"));
}

#[test]
fn a_written_program_has_its_question_and_window_in_its_title() {
    for (query, title) in [
        (TOP_TWO, "Top 2 users by count, last 10 minutes"),
        (
            "SELECT page, avg(ms) a FROM events KEEP 1 HOUR WHERE ms > 20 GROUP BY page ORDER BY a LIMIT 3",
            "Bottom 3 pages by average ms where ms > 20, last hour",
        ),
        (
            "SELECT user, sum(ms) / 2 AS half_time FROM events KEEP 5 ROWS GROUP BY user",
            "Users by half time, last 5 rows",
        ),
        ("SELECT count(DISTINCT page) FROM events KEEP EVERY 1 DAY", "Distinct pages, this day"),
        ("SELECT user, count(*) n FROM events GROUP BY user HAVING max(ROWTIME) < now() - 5 MINUTES", "Users by count"),
        (
            "SELECT a.user, count(*) n FROM events a KEEP 4 MINUTES JOIN events b KEEP 1 HOUR USING (page) GROUP BY a.user",
            "Users by count",
        ),
    ] {
        assert_eq!(Page::with(CLICKS, query).boards().caption.title, title);
    }
}

#[test]
fn a_format_comes_only_from_what_the_data_says() {
    let data = "who,cost,price,done,size_bytes,gdp_usd_millions,pop\nash,$5,5,61%,10,3,20000000\n";
    for (measure, format) in [
        ("sum(cost)", Format::Money('$')),
        ("sum(cost * price)", Format::Money('$')),
        ("sum(cost) * 100", Format::Plain),
        ("count(cost)", Format::Plain),
        ("sum(price)", Format::Plain),
        ("avg(done)", Format::Percent),
        ("sum(size_bytes) / count(*)", Format::Bytes),
        ("sum(size_bytes) / 1024", Format::Plain),
        ("max(gdp_usd_millions)", Format::Plain),
        ("max(pop)", Format::Short),
        ("count_if(price > 1) / count(*)", Format::Share),
        ("100 * count_if(price > 1) / count(*)", Format::Plain),
    ] {
        let query = format!("SELECT who, {measure} AS m FROM events GROUP BY who");
        assert_eq!(Page::with(data, &query).boards().caption.format, format, "{measure}");
    }
}

#[test]
fn any_mix_of_controls_writes_a_program_that_runs() {
    // Its columns have the names that the writer would like to use.
    let data = CLICKS.replacen("user,page,ms", "value,recent,n", 1);
    let mut page = Page::with(&data, "");
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let column = |random: &mut fastrand::Rng| {
            ["value", "recent", "route(recent)", "n", "time"][random.usize(..5)].to_owned()
        };
        let measure = |random: &mut fastrand::Rng| {
            let n = || "n".to_owned();
            let of_numbers = [Measure::Sum(n()), Measure::Average(n()), Measure::Minimum(n()), Measure::Latest(n())];
            let others = [
                Measure::Count,
                Measure::Distinct(column(random)),
                Measure::Share(Filter { column: n(), ..slow() }, 2),
            ];
            random.choice([&of_numbers[..], &others].concat()).unwrap()
        };
        let periods = [Period::Sliding(4.0 * MINUTE), Period::Sliding(MINUTE), Period::AllTime, Period::LastRows(5)];
        let comparisons = [
            Versus::Nothing,
            Versus::Rise,
            Versus::FirstSeen,
            Versus::Difference(vec!["n".into(), column(&mut random)]),
        ];
        let who = if random.u8(..6) == 0 { String::new() } else { column(&mut random) };
        let question = Question {
            top: 2,
            second: [None, Some(Second::And(column(&mut random))), Some(Second::Or(column(&mut random)))]
                [random.usize(..3)]
            .clone(),
            measure: measure(&mut random),
            for_each: random.bool().then(|| column(&mut random)),
            filters: Vec::from_iter(random.bool().then(|| Filter { column: "n".into(), ..slow() })),
            ties: [Ties::Broken, Ties::Shared, Ties::Dense][random.usize(..3)],
            is_lowest_first: random.bool(),
            versus: random.choice(comparisons).unwrap(),
            beside: (0..random.usize(..3)).map(|_| measure(&mut random)).collect(),
            has_others: random.bool(),
            colour_by: random.bool().then(|| column(&mut random)),
            ..Question::new("events", &who, periods[random.usize(..4)])
        };
        let program = page.rewrite(Request::Ask(question.clone())).program;
        page.set_tiles(&[question]);
        let (Snapshot { tiles, warnings, .. }, status) = (page.frame(), page.status());
        assert_eq!((warnings, status.diagnostics), (Vec::new(), Vec::new()), "{program}");
        let [as_program, as_tile] =
            [0, 1].map(|at| tiles[at].boards.clone().map(|boards| (boards.boards, boards.caption.title)));
        assert!(as_program.is_some() && as_program == as_tile, "{program}");
    }
}
