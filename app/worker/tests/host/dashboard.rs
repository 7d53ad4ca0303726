//! Several tiles in one run, and the chips and the range that narrow them.

use super::*;

fn by(who: &str) -> Question {
    Question::new("events", who, Period::Sliding(10.0 * MINUTE))
}

fn users_and_pages() -> (Page, Dashboard) {
    let mut page = Page::with(CLICKS, TOP_TWO);
    let dashboard = page.set_tiles(&[by("page"), by("")]);
    (page, dashboard)
}

fn toggle(page: &mut Page, dashboard: &mut Dashboard, (tile, who, excludes): (TileId, &str, bool)) -> Vec<String> {
    dashboard.toggle(page.pick(tile, who, excludes));
    page.set_dashboard(dashboard);
    page.tiles()
}

#[test]
fn a_picked_row_filters_the_other_tiles_and_rows_of_one_tile_are_alternatives() {
    let (mut page, mut dashboard) = users_and_pages();
    let pages = "/home 5, /docs 4, /cart 1";
    assert_eq!(page.tiles(), ["birch 4, ash 3", pages, "all 10"]);
    assert_eq!(toggle(&mut page, &mut dashboard, (1, "/docs", false)), ["birch 2, ash 1", pages, "all 4"]);
    assert_eq!(toggle(&mut page, &mut dashboard, (1, "/cart", false)), ["birch 3, ash 1", pages, "all 5"]);
    assert_eq!(toggle(&mut page, &mut dashboard, (0, "ash", false)), ["birch 3, ash 1", "/home 2, /docs 1", "all 1"]);
    assert_eq!(page.export(Export::RawCsv { output: "result".into() }), "user,n\nbirch,3\nash,1\n");
    assert!(page.export(Export::Tile(1)).ends_with("page,n\r\n/home,2\r\n/docs,1\r\n"));
}

#[test]
fn the_file_of_a_measure_over_time_has_its_line() {
    let mut page = Page::with(CLICKS, TOP_TWO);
    let question = Some(Question::new("events", "", Period::AllTime));
    page.set_dashboard(&Dashboard {
        tiles: vec![Tile { question, ..Tile::new(TileKind::Series) }],
        ..Dashboard::default()
    });
    let file = page.export(Export::Tile(0));
    let lines = Vec::from_iter(file.lines().map(|line| line.split_once(',').unwrap()));
    assert_eq!(lines[0], ("\u{FEFF}moment", "n"));
    for (moment, count) in &lines[1..] {
        let minute: f64 = moment.strip_prefix("2025-03-01 09:").unwrap()[..2].parse().unwrap();
        assert_eq!(count.parse(), Ok(minute + 1.0), "{moment}");
    }
    assert!(lines.len() > 50, "{file}");
}

#[test]
fn an_excluded_row_leaves_every_tile_and_takes_no_empty_one_along() {
    let mut page = Page::with(&format!("{CLICKS}2025-03-01T09:09:00Z,eli,,1\n"), TOP_TWO);
    let mut dashboard = page.set_tiles(&[by("page")]);
    assert_eq!(
        toggle(&mut page, &mut dashboard, (1, "/docs", true)),
        ["ash 2, birch 2", "/home 5, /cart 1, (empty) 1"]
    );
    assert_eq!(toggle(&mut page, &mut dashboard, (1, "(empty)", false))[0], "eli 1");
}

#[test]
fn a_chip_is_made_of_what_its_row_was_made_of() {
    let mut page =
        Page::with(CLICKS, "SELECT upper(user) AS name, ms > 100 AS slow, count(*) n FROM events GROUP BY 1, 2");
    let recent = Question { period: Period::Sliding(5.0 * MINUTE), ..by("user") };
    page.set_tiles(&[
        Question { versus: Versus::Difference(vec!["user".into(), "ms".into()]), ..recent.clone() },
        Question { versus: Versus::Rise, ..recent },
        Question { second: Some(Second::Or("page".into())), ..by("user") },
    ]);
    for (tile, who, words, condition) in [
        (0, "ASH · true", "name · slow = ASH · true", "upper(user) = 'ASH' AND (ms > 100) = true"),
        (1, "user · cedar", "user = cedar", "user = 'cedar'"),
        (2, "dara", "user = dara", "user = 'dara'"),
        (3, "ash", "who = ash", "user = 'ash' OR page = 'ash'"),
    ] {
        let chip = page.pick(tile, who, false);
        assert_eq!((format!("{} = {}", chip.subject, chip.value), chip.condition), (words.into(), condition.into()));
    }
}

#[test]
fn a_range_is_every_tiles_window_and_its_title_says_so() {
    let mut page = Page::with(CLICKS, TOP_TWO);
    let all_time = Question { period: Period::AllTime, measure: Measure::Latest("ms".into()), ..by("user") };
    let dashboard = page.set_tiles(&[all_time, Question { versus: Versus::Rise, top: 1, ..by("page") }]);
    page.set_dashboard(&Dashboard { range: Some(3.0 * MINUTE), ..dashboard });
    let snapshot = page.seek(6.0);
    assert_eq!(page.tiles(), ["birch 2, cedar 1", "birch 90, cedar 10", "/docs 2"]);
    assert_eq!((snapshot.playhead.window_start, snapshot.playhead.in_window), (Some(NINE + 3.0 * MINUTE), 3));
    assert!(snapshot.tiles.iter().all(|tile| tile.boards.as_ref().unwrap().caption.title.contains("last 3 minutes")));
}

#[test]
fn a_tile_says_what_it_could_not_follow() {
    let mut page = Page::new();
    let teams = Source { label: "teams.csv".into(), ..source(2, "teams", Origin::File) };
    page.set_files(vec![(source(1, "events", Origin::File), CLICKS), (teams, "team,size\nred,3\n")]);
    page.set_program(TOP_TWO);
    page.press(Transport::End);
    let mut dashboard = page.set_tiles(&[Question::new("teams", "team", Period::AllTime), by("nothing")]);
    dashboard.range = Some(10.0 * MINUTE);
    let tiles = toggle(&mut page, &mut dashboard, (0, "ash", false));
    assert_eq!(tiles[..2], ["birch 4, ash 3", "red 1"]);
    assert!(tiles[2].starts_with("Its question does not fit the data"), "{}", tiles[2]);
    let remarks = page.frame().tiles[1].boards.clone().unwrap().caption.remarks;
    assert_eq!((remarks.len(), &*remarks[0]), (2, "Not filtered by user, which is in events."));

    dashboard.chips[0].condition = "gone = 1".into();
    page.set_dashboard(&dashboard);
    assert_eq!(page.frame().idle_chips[0].0, "gone = 1");
    assert!(page.status().running);
}

#[test]
fn the_events_are_the_newest_that_pass_wherever_the_clock_goes() {
    let (mut page, mut dashboard) = users_and_pages();
    dashboard.tiles[2].kind = TileKind::Rows;
    toggle(&mut page, &mut dashboard, (1, "/home", false));
    page.view.tiles[2].rows = 3;
    for (minutes, ms) in
        [(9.0, "900 30 50"), (2.0, "300 100"), (8.0, "30 50 300"), (12.5, "900 30 50"), (13.0, "900 30"), (19.0, "")]
    {
        let rows = page.seek(minutes).tiles[2].table.clone().unwrap().rows;
        assert_eq!(rows.iter().map(|row| row[3].clone().unwrap()).collect::<Vec<_>>().join(" "), ms, "at {minutes}");
    }
}

#[test]
fn a_trend_leads_up_to_now_and_a_series_spans_the_replay() {
    let (mut page, mut dashboard) = users_and_pages();
    dashboard.tiles[2].kind = TileKind::Series;
    page.set_dashboard(&dashboard);
    let trend = page.seek(4.5).tiles[2].boards.clone().unwrap().boards[0].rows[0].trend.heights();
    assert!(trend.is_sorted() && trend.len() > 10 && trend.last() == Some(&Some(1.0)), "{trend:?}");
    let (tile, charts) = latest!(page, Reply::TileCharts(all) => all[0]);
    for (at, value) in charts.at.iter().zip(&charts.leaders[0].values) {
        let inside = (0..10)
            .map(|minute| NINE + f64::from(minute) * MINUTE)
            .filter(|time| time <= at && *time > at - 10.0 * MINUTE);
        assert_eq!((tile, *value), (2, Some(inside.count() as f64)));
    }
}

#[test]
fn a_change_of_layout_or_look_computes_nothing_again() {
    let (mut page, mut dashboard) = users_and_pages();
    let run = page.host.session().run().unwrap().id;
    dashboard.move_to(0, 2);
    (dashboard.tiles[0].width, dashboard.tiles[0].look.title) = (6, "Pages".into());
    page.set_dashboard(&dashboard);
    assert_eq!((page.tiles()[2].as_str(), page.host.session().run().unwrap().id), ("birch 4, ash 3", run));
}

#[test]
fn tiles_and_chips_follow_their_data_to_a_new_name() {
    let (mut page, mut dashboard) = users_and_pages();
    toggle(&mut page, &mut dashboard, (1, "/docs", false));
    page.set_files(vec![(source(1, "clicks", Origin::File), CLICKS)]);
    let renamed = latest!(page, Reply::Rearranged(dashboard) => dashboard);
    assert_eq!([&renamed.tiles[1].question.as_ref().unwrap().input, &renamed.chips[0].input], ["clicks"; 2]);
}

#[test]
fn a_chip_finds_its_row_again_whatever_the_type_of_its_name() {
    let data = "time,day,price,ratio,ok,took,name\n\
        2025-03-01T09:00:00.25Z,2025-04-01,12345678901234567.89,0.1,true,950ms,\"it's \"\"a\"\" \\\"\n\
        2025-03-01T09:00:01Z,2025-04-02,12345678901234567.88,1e-9,false,2s, b\n";
    let schema =
        "time timestamp, day timestamp, price decimal(20,2), ratio float, ok boolean, took interval, name string";
    for column in ["time", "day", "price", "ratio", "ok", "took", "name", "hour(time) + length(name) / 2"] {
        let program = format!(
            "CREATE INPUT WINDOW events SCHEMA ({schema}); SELECT {column} AS k, count(*) n FROM events GROUP BY 1"
        );
        let mut page = Page::with(data, &program);
        page.send(Request::SetZone("Asia/Tokyo".into()));
        let mut dashboard = page.set_tiles(&[Question::new("events", "", Period::AllTime)]);
        let who = page.frame().tiles[0].boards.clone().unwrap().boards[0].rows[0].who.clone();
        assert_eq!(toggle(&mut page, &mut dashboard, (0, &who, false))[1], "all 1", "{}", dashboard.chips[0].condition);
    }
}

#[test]
fn a_name_from_the_padded_side_of_a_join_makes_no_chip() {
    let joined = |kind: &str| {
        format!("SELECT b.page, count(*) n FROM events a {kind} JOIN events b ON a.ms = b.ms + 100 GROUP BY b.page")
    };
    assert_eq!(["", "LEFT"].map(|kind| Page::with(CLICKS, &joined(kind)).boards().caption.can_pick), [true, false]);
}

#[test]
fn the_query_for_clickhouse_has_the_chips_and_the_range() {
    let (mut page, mut dashboard) = users_and_pages();
    dashboard.range = Some(3.0 * MINUTE);
    page.view.plan = true;
    let before = page.frame().plan.unwrap().sql.unwrap().unwrap();
    toggle(&mut page, &mut dashboard, (1, "/docs", false));
    let sql = page.frame().plan.unwrap().sql.unwrap().unwrap();
    assert!(sql.contains("'/docs'") && !before.contains("'/docs'"), "{sql}");
    let start = |minutes: f64| format!("> {}000", NINE + minutes * MINUTE);
    assert!(sql.contains(&start(6.0)) && before.contains(&start(-1.0)), "{sql}");
}

#[test]
fn a_chip_reaches_its_own_tile_once_that_ranks_something_else() {
    let (mut page, mut dashboard) = users_and_pages();
    toggle(&mut page, &mut dashboard, (0, "ash", false));
    page.set_program("SELECT page, count(*) AS n FROM events GROUP BY page");
    assert_eq!(page.tiles()[0], "/home 2, /docs 1");
}

#[test]
fn several_numbers_of_all_rows_name_nobody() {
    let mut page = Page::with(CLICKS, "SELECT min(ms) AS least, count(*) AS n FROM events");
    page.set_tiles(&[Question { versus: Versus::Rise, ..Question::new("events", "", Period::Sliding(6.0 * MINUTE)) }]);
    assert_eq!(page.tiles(), ["all 10", "all 2"]);
}

#[test]
fn the_next_change_is_a_leaderboards_even_while_a_total_is_chosen() {
    let (mut page, _) = users_and_pages();
    page.view.tile = Some(2);
    page.seek(1.0);
    assert_eq!(page.press(Transport::NextChange).playhead.at, NINE + 3.0 * MINUTE);
}
