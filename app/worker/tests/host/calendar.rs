//! Calendar periods, plain dates, and times in files.

use super::*;

const DAY: Millis = 86_400_000.0;
const MARCH: Millis = NINE - 540.0 * MINUTE;

fn ask(page: &mut Page, unit: CalendarUnit) {
    page.rewrite(Request::Ask(Question { who: "user".into(), period: Period::Calendar(unit), ..page.suggested() }));
}

#[test]
fn a_month_is_the_one_that_holds_the_clock() {
    let log = "time,user\n2025-01-10T12:00:00Z,ash\n2025-01-20T12:00:00Z,ash\n2025-03-05T12:00:00Z,ash\n";
    let mut page = Page::with(log, "");
    ask(&mut page, CalendarUnit::Month);
    page.press(Transport::Seek(MARCH - 30.0 * DAY));
    assert_eq!(page.shown(), "1 ash 2");
    page.view.selected = Some("ash".into());
    page.frame();

    let february = page.press(Transport::Seek(MARCH - 17.0 * DAY)).playhead;
    assert_eq!((page.shown(), february.in_window), (String::new(), 0));
    assert_eq!(february.window_start.map(f64::round), Some(MARCH - 28.0 * DAY));

    let march = page.press(Transport::End);
    let ash = march.selected.unwrap();
    assert_eq!((ash.rank, ash.events.unwrap().row_count, march.playhead.in_window), (Some(1), 1, 1));
    assert_eq!(latest!(page, Reply::Charts(charts) => charts.leaders.len()), 1);
}

#[test]
fn an_hour_starts_on_the_clocks_of_the_zone() {
    let mut page = Page::with("time,user\n2025-03-01T09:20:00Z,ash\n2025-03-01T09:40:00Z,birch\n", "");
    ask(&mut page, CalendarUnit::Hour);
    assert_eq!(page.shown(), "1 ash 1, 2 birch 1");
    page.send(Request::SetZone("Asia/Kolkata".into()));
    assert_eq!(page.shown(), "1 birch 1");
}

#[test]
fn events_with_plain_dates_keep_their_days_in_every_zone() {
    let mut page = Page::with("day,user\n2025-03-31,ash\n2025-04-01,birch\n", "");
    ask(&mut page, CalendarUnit::Month);
    page.view.selected = Some("birch".into());
    for zone in ["America/New_York", "Asia/Tokyo"] {
        page.send(Request::SetZone(zone.into()));
        assert_eq!(page.shown(), "1 birch 1");
        let frame = page.frame();
        assert_eq!(frame.playhead.label, "2025-04-01");
        assert_eq!(frame.selected.unwrap().events.unwrap().rows[0][0].as_deref(), Some("2025-04-01"));
    }
}

#[test]
fn beside_times_a_date_stays_and_a_file_reads_as_the_table_does() {
    let text = "time,due,amount\n2025-03-01T00:00:00Z,2025-04-01,0.1\n2025-03-02T00:00:00Z,2025-04-01,0.2\n";
    let mut page = Page::with(text, "SELECT due, max(time) AS seen, sum(amount) AS total FROM events GROUP BY due");
    page.send(Request::SetZone("America/New_York".into()));
    assert_eq!(page.shown(), "1 2025-04-01 0.30");
    let output = String::from("result");
    page.view.table = Some(TableView { output: output.clone(), first_row: 0, rows: 5 });
    let cells = ["2025-04-01", "2025-03-01 19:00:00", "0.3"].map(|cell| Some(cell.to_owned()));
    assert_eq!(page.frame().table.unwrap().rows, [cells]);
    assert_eq!(
        page.export(Export::Csv { output: output.clone() }),
        "\u{feff}due,seen,total\r\n2025-04-01,2025-03-01 19:00:00-05:00,0.3\r\n"
    );
    assert_eq!(
        page.export(Export::JsonLines { output }),
        "{\"due\":\"2025-04-01\",\"seen\":\"2025-03-01T19:00:00-05:00\",\"total\":0.3}\n"
    );

    let filters = vec![Filter { column: "due".into(), test: Test::Is, value: "1 Apr 2025".into() }];
    page.rewrite(Request::Ask(Question { filters, ..Question::new("events", "due", Period::AllTime) }));
    assert_eq!(page.shown(), "1 2025-04-01 2");
}
