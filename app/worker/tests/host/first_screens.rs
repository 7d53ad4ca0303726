//! What each shape of data opens with.

use fastrand::Rng;

use super::*;

const NAMES: [&str; 12] =
    ["ash", "birch", "cedar", "dahlia", "elm", "fern", "gorse", "hazel", "iris", "juniper", "kale", "laurel"];

/// As the page opens it.
fn open(text: &str) -> Page {
    let mut page = Page::new();
    page.set_files(vec![(source(1, "", Origin::File), text)]);
    let dashboard = latest!(page, Reply::Adopted { dashboard, .. } => dashboard);
    page.set_dashboard(&dashboard);
    page
}

fn titles(page: &mut Page) -> Vec<String> {
    page.frame().tiles.into_iter().map(|tile| tile.boards.unwrap().caption.title).collect()
}

fn table(header: &str, rows: usize, mut row: impl FnMut(usize, &mut Rng) -> String) -> String {
    let mut random = Rng::with_seed(7);
    (0..rows).fold(header.to_owned(), |text, at| text + "\n" + &row(at, &mut random)) + "\n"
}

fn skewed<'a>(random: &mut Rng, names: &[&'a str]) -> &'a str {
    names[random.usize(..names.len()).min(random.usize(..names.len()))]
}

/// Ten seconds apart.
fn time(at: usize) -> String {
    format!("2025-03-01 {:02}:{:02}:{:02}", at / 360, at / 6 % 60, at % 6 * 10)
}

#[test]
fn each_shape_of_table_has_its_question() {
    let token =
        |random: &mut Rng| format!("{:032x}", u128::MAX / 11 * random.u128(1..9).min(random.u128(1..9)) + 1_234);
    for (text, title) in [
        (
            table("time,user,ms", 2000, |at, it| format!("{},{},{}", time(at), skewed(it, &NAMES), it.u8(..))),
            "Top 10 users by count, last hour",
        ),
        (
            table("time,shop,amount", 2000, |at, it| format!("{},{},{}", time(at), skewed(it, &NAMES), it.u8(..))),
            "Top 10 shops by total amount, last hour",
        ),
        (
            table("year,country,cluster,pop", 120, |at, it| {
                format!("{},{},{},{}", 1950 + at / 12 * 5, NAMES[at % 12], at % 3, it.u32(..))
            }),
            "Top 10 countries by latest pop, last 5 years",
        ),
        (
            table("symbol,date,price", 96, |at, it| {
                format!("{},{}-{:02}-01,{}", NAMES[at / 24], 2020 + at % 24 / 12, at % 12 + 1, it.u8(..))
            }),
            "Top 10 symbols by latest price, this month",
        ),
        (
            table("Title,Genre,Rating,Gross", 200, |at, it| {
                format!(
                    "Film {} of {},{},{},{}",
                    at % 190,
                    NAMES[at % 190 % 12],
                    skewed(it, &NAMES),
                    it.u8(..10),
                    it.u32(..)
                )
            }),
            "Top 10 Titles by highest Gross",
        ),
        (
            table("time,session,customer_id,extra,city", 2000, |at, it| {
                format!(
                    "{},{},{},\"{{\"\"a\"\":[{}]}}\",{}",
                    time(at),
                    token(it),
                    it.u8(..50),
                    it.u8(..3),
                    skewed(it, &NAMES[..4])
                )
            }),
            "Top 10 cities by count, last hour",
        ),
        (
            table("time,uid", 2000, |at, it| format!("{},{}", time(at), it.u8(..).min(it.u8(..)))),
            "Top 10 uids by count, last hour",
        ),
        (table("time,close", 2000, |at, it| format!("{},{}.5", time(at), it.u16(..))), "Latest close over time"),
        (
            table("state,band,total", 120, |at, _| {
                format!("{},{},{}", NAMES[at / 10], at % 10 * 1000, at / 10 * 777 + 100)
            }),
            "Top 10 states by highest total",
        ),
        (
            table("country,state", 400, |at, it| {
                format!("{},{}", if at == 9 { "Palau" } else { "USA" }, skewed(it, &NAMES))
            }),
            "Top 10 states by count",
        ),
        (table("key,value_id", 100, |at, it| format!("{}{at},{at}", token(it))), "Newest events"),
    ] {
        assert_eq!(titles(&mut open(&text)), [title], "{}", &text[..200]);
    }
}

#[test]
fn a_first_board_is_neither_tied_nor_led_by_the_empty() {
    let text = table("time,user,page", 2160, |at, it| {
        format!("{},{},{}", time(at), NAMES[at % 12], if it.bool() { "" } else { skewed(it, &NAMES) })
    });
    let mut page = open(&text);
    assert_eq!(titles(&mut page), ["Top 10 pages by count, last hour"]);
    assert!(!page.tiles()[0].contains("(empty)"));
}

#[test]
fn an_access_log_opens_on_six_boards() {
    let text = table("", 3000, |at, it| {
        let (path, agent) = (
            skewed(it, &["/", "/item/7", "/item/8", "/cart"]),
            skewed(it, &["curl/8.5.0", "Wget/1.21", "Mozilla/5.0 Firefox/123.0"]),
        );
        let (status, client) = (if path == "/cart" && it.bool() { 503 } else { 200 }, it.u8(..40).min(it.u8(..40)));
        format!(
            r#"10.0.0.{client} - - [01/Mar/2025:{} +0000] "GET {path} HTTP/1.1" {status} {} "-" "{agent}""#,
            &time(at)[11..],
            it.u16(..)
        )
    });
    let mut page = open(text.trim_start());
    let asked = [
        "routes by count",
        "hosts by count",
        "routes by share with status ≥ 500",
        "statuses by count",
        "agents by count",
        "routes by total bytes",
    ];
    assert_eq!(titles(&mut page), asked.map(|words| format!("Top 10 {words}, last hour")));
    assert!(page.tiles()[2].starts_with("/cart 0."));
    assert_eq!(latest!(page, Reply::SuggestedSpeed(speed) => speed), Speed::Times(900.0));
}

#[test]
fn an_applications_log_opens_on_kinds_errors_sources_and_what_is_new() {
    let text = table("", 3000, |at, it| {
        let said = skewed(
            it,
            &["INFO shop.Web - served order", "INFO shop.Web - left order", "ERROR shop.Orders - could not save order"],
        );
        format!("{} {} {at}", time(at), if at == 2990 { "FATAL shop.Disk - no room for order" } else { said })
    });
    let mut page = open(text.trim_start());
    let asked = [
        "Top 10 kinds of message by count, last hour",
        "Top 10 kinds of message by count where level is one of ERROR, FATAL, last hour",
        "Top 10 loggers by count, last hour",
        "Kinds of message first seen in the last hour, by count",
    ];
    assert_eq!(titles(&mut page), asked);
    assert_eq!(page.tiles()[3], "no room for order <*> 1");
}

#[test]
fn every_suggestion_runs() {
    let text = table("time,home_team,away_team,home_score,away_score,status,path,amount", 600, |at, it| {
        let teams = [skewed(it, &NAMES), skewed(it, &NAMES)].join(",");
        format!(
            "{},{teams},{},{},{},/a/{},${}",
            time(at),
            it.u8(..5),
            it.u8(..5),
            skewed(it, &["200", "500"]),
            skewed(it, &NAMES),
            it.u8(..)
        )
    });
    for text in [text.as_str(), CLICKS, "name\nash\n", "a,b\n1,2\n"] {
        let mut page = open(text);
        let ideas = latest!(page, Reply::Offer(offer) => offer.inputs[0].ideas);
        page.set_tiles(&Vec::from_iter(ideas.into_iter().map(|idea| idea.question)));
        assert!(page.frame().tiles.iter().all(|tile| tile.boards.is_some()), "{:?}", page.tiles());
    }
}

#[test]
fn the_clock_is_written_as_finely_as_the_dates_are() {
    for (dates, clock) in [
        (["2019", "2020"], "2020"),
        (["2020-01-01", "2020-03-01"], "Mar 2020"),
        (["2020-01-01", "2020-03-02"], "2020-03-02"),
    ] {
        let heading = if dates[0].len() == 4 { "year" } else { "date" };
        assert_eq!(open(&format!("{heading},who\n{},ash\n{},ash\n", dates[0], dates[1])).frame().playhead.label, clock);
    }
}

#[test]
fn a_sum_never_spans_two_periods_wherever_the_leap_days_fall() {
    for last in [2000, 2005] {
        let text = table("year,country,region,pop", 60, |at, _| {
            format!("{},{},{},{}", last - at / 12 * 5, NAMES[at % 12], NAMES[at % 2], 1 + at % 12)
        });
        let mut page = open(&text);
        let ideas = latest!(page, Reply::Offer(offer) => offer.inputs[0].ideas);
        let asked = |label: &str| ideas.iter().find(|idea| idea.label == label).unwrap().question.clone();
        let summed = Question { measure: Measure::Sum("pop".into()), top: 1, ..page.suggested() };
        page.set_tiles(&[asked("regions"), asked("the total"), summed]);
        assert_eq!(page.tiles()[1..], ["birch 42, ash 36", "all 78", "laurel 12"], "up to {last}");
    }
}

#[test]
fn a_window_that_bridges_a_gap_holds_as_many_periods_as_it_says() {
    // The missing year, and the missing month, each lie in the longest span of two.
    let years = Vec::from_iter((2000..2016).filter(|&year| year != 2004).map(|year| format!("{year}-01-01")));
    let months = Vec::from_iter((1..=12).filter(|&month| month != 8).map(|month| format!("2015-{month:02}-01")));
    for (dates, window) in [(years, "last 2 years"), (months, "last 59 days")] {
        let text = table("date,country,pop", 12 * dates.len(), |at, _| {
            format!("{},{},{}", dates[at / 12], NAMES[at % 12], 1 + at % 12)
        });
        let mut page = open(&text);
        page.rewrite(Request::Ask(Question { measure: Measure::Sum("pop".into()), top: 1, ..page.suggested() }));
        assert_eq!(titles(&mut page), [format!("Top 1 country by total pop, {window}")]);
        let sum_at = |page: &mut Page, date| {
            page.press(Transport::Seek(date)).tiles.remove(0).boards.unwrap().boards[0].rows[0].value.text.clone()
        };
        let dates = latest!(page, Reply::Timeline(timeline) => timeline.dates);
        let sums = Vec::from_iter(dates.into_iter().map(|date| sum_at(&mut page, date)));
        assert_eq!(sums.iter().filter(|sum| *sum != "24").collect::<Vec<_>>(), ["12", "12"], "{sums:?}");
    }
}

#[test]
fn monthly_rows_are_offered_no_window_that_holds_unequal_numbers_of_months() {
    let text = table("symbol,date,price", 240, |at, it| {
        format!("{},{}-{:02}-01,{}", NAMES[at / 60], 2020 + at % 60 / 12, at % 12 + 1, it.u8(..))
    });
    let windows = latest!(open(&text), Reply::Offer(offer) => offer.inputs[0].windows);
    assert_eq!(Vec::from_iter(windows.into_iter().map(|(_, label)| label)), ["365 days"]);
}

#[test]
fn rows_that_are_counted_already_are_added_up() {
    let text = table("origin,destination,count", 144, |at, it| {
        format!("{},{},{}", NAMES[at / 12], NAMES[at % 12], it.u16(1..))
    });
    assert_eq!(titles(&mut open(&text)), ["Top 10 origins by total count"]);
}

#[test]
fn the_goals_of_both_sides_are_not_headed_as_those_of_one() {
    let text = table("time,home_team,away_team,home_score,away_score", 600, |at, it| {
        format!("{},{},{},{},{}", time(at), skewed(it, &NAMES), skewed(it, &NAMES), it.u8(..40), it.u8(..40))
    });
    assert_eq!(open(&text).frame().tiles.remove(0).boards.unwrap().measure, "total_score");
}

#[test]
fn a_range_over_plain_dates_names_the_first_that_it_holds() {
    let mut page =
        open(&table("year,country,pop", 120, |at, _| format!("{},{},{at}", 1950 + at / 12 * 5, NAMES[at % 12])));
    for (years, first) in [(12.0, "1985"), (1.0, "1995"), (99.0, "1950")] {
        page.set_dashboard(&Dashboard { range: Some(years * 365.0 * 1440.0 * MINUTE), ..Dashboard::default() });
        assert_eq!(page.frame().playhead.first_date_in_range.unwrap(), first);
    }
}

#[test]
fn new_data_opens_at_its_last_event_whatever_was_still_to_be_done_with_the_old() {
    let mut page = Page::new();
    let example = Page::examples().remove(0);
    page.host.handle(Request::SetSources(example.sources), Vec::new());
    page.host
        .handle(Request::SetProgram { revision: 1, text: example.program, question: example.question }, Vec::new());
    for command in [Transport::Play, Transport::Seek(example.start.unwrap())] {
        page.host.handle(Request::Transport(command), Vec::new());
    }
    page.set_files(vec![(source(7, "", Origin::File), CLICKS)]);
    let playhead = page.frame().playhead;
    assert_eq!((&*playhead.label, playhead.playing), ("2025-03-01 09:09:00", false));
}

#[test]
fn a_statement_of_spending_opens_on_the_largest_sums() {
    let text =
        table("time,payee,amount", 2000, |at, it| format!("{},{},-{}", time(at), skewed(it, &NAMES), it.u8(1..)));
    assert_eq!(titles(&mut open(&text)), ["Bottom 10 payees by total amount, last hour"]);
}

#[test]
fn a_dashboard_that_a_person_made_goes_along_to_data_with_the_same_columns() {
    let mut page = open(CLICKS);
    let dashboard = page.set_tiles(&[Question::new("events", "page", Period::AllTime)]);
    for (id, text, tiles) in
        [(2, &*CLICKS.replace("ash", "oak"), &dashboard.tiles), (3, "city\nOslo\n", &Dashboard::default().tiles)]
    {
        page.set_files(vec![(source(id, "", Origin::File), text)]);
        assert_eq!(latest!(page, Reply::Adopted { dashboard, .. } => dashboard.tiles), *tiles);
    }
}

#[test]
fn a_long_log_only_suggests_what_is_new() {
    let text = table("time,message", 250_001, |at, it| {
        format!("{},{}", time(at / 100), skewed(it, &["took 1 ms", "sent 2 kB"]))
    });
    let mut page = Page::new();
    page.set_files(vec![(source(1, "events", Origin::File), &text)]);
    let InputOffer { ideas, opening, .. } = latest!(page, Reply::Offer(offer) => offer.inputs[0]);
    let place = |label: &str| ideas.iter().position(|idea| idea.label == label).unwrap() as u32;
    assert!(place("what is rising") < opening && place("what is new") >= opening);
}
