use super::*;

fn extracts(page: &mut Page, is_lean: bool) -> Vec<Extract> {
    page.send(Request::Extract { is_lean });
    latest!(page, Reply::Extracts(extracts) => extracts).unwrap()
}

fn opened(extract: &Extract, program: &str) -> Page {
    let mut page = Page::new();
    let source = Source { options: extract.options.clone(), ..source(1, "events", Origin::File) };
    page.set_files(vec![(source, &extract.text)]);
    page.set_program(program);
    page
}

#[test]
fn a_lean_file_gives_the_same_board_at_every_step_and_has_no_other_values() {
    let top = |who: &str, measure: &str| {
        format!("SELECT {who}, {measure} n FROM events GROUP BY {who} ORDER BY n DESC LIMIT 3")
    };
    let declared = "CREATE INPUT STREAM events SCHEMA (who string, note string, price decimal(9,3));";
    for (text, program) in [
        ("who,note\nash,secret\n=1+1,secret\n007,secret\n".to_owned(), top("who", "count(*)")),
        ("who,note\nash,secret\nbirch,secret\n".into(), "SELECT count(*) n FROM events".into()),
        (
            "day,who,note,cost\n13/03/2025,ash,secret,\"$1,200.50\"\n14/03/2025,ash,secret,-$3.00\n".into(),
            top("who", "sum(cost)"),
        ),
        ("year;land;note;share\n1990;Peru;secret;61,5%\n1995;Chad;secret;7%\n".into(), top("land", "max(share)")),
        (
            "date,time,who,note\n2025-03-02,09:00,ash,secret\n2025-03-01,10:00,birch,secret\n".into(),
            top("who", "count(*)"),
        ),
        ("who,note,took\nash,secret,950ms\nbirch,secret,2s\n".into(), top("who", "sum(took)")),
        ("zip,note,x\n01234,secret,0.1\n99999,secret,2.0\n".into(), top("zip", "sum(x)")),
        (
            "{\"who\":\"\",\"a\":{\"b\":1},\"note\":\"secret\"}\n{\"who\":null,\"a\":{\"b\":2}}\n".into(),
            top("who", "sum(\"a.b\")"),
        ),
        ("who,note,price\nash,secret,1.125\nash,secret,2\n".into(), format!("{declared}{}", top("who", "sum(price)"))),
        (
            "who,note\nash,secret\n".into(),
            format!("CREATE LOCAL STREAM s AS SELECT note FROM events;{}", top("who", "count(*)")),
        ),
        (CLICKS.replace("/docs", "secret"), TOP_TWO.into()),
    ] {
        let mut page = Page::with(&text, &program);
        assert!(page.status().running, "{program}: {:?}", page.status().diagnostics);
        let [extract] = &extracts(&mut page, true)[..] else { panic!("no file for {text}") };
        assert!(!extract.text.contains("secret"), "{}", extract.text);
        let mut copy = opened(extract, &program);
        for command in [Transport::Restart].into_iter().chain(vec![Transport::Step; 12]) {
            let [original, copied] = [&mut page, &mut copy].map(|page| page.press(command.clone()));
            assert_eq!(
                (original.playhead.label, original.boards),
                (copied.playhead.label, copied.boards),
                "{}",
                extract.text
            );
        }
    }
}

#[test]
fn the_columns_of_other_tiles_are_read_and_a_list_of_events_reads_all() {
    let mut page = Page::with(CLICKS, TOP_TWO);
    page.view.holdings = true;
    let read = |page: &mut Page| {
        let columns = page.frame().holdings.remove(0).columns;
        Vec::from_iter(columns.into_iter().filter(|it| it.1).map(|it| it.0)).join(" ")
    };
    assert_eq!(read(&mut page), "time user");
    let mut dashboard = page.set_tiles(&[Question::new("events", "page", Period::AllTime)]);
    assert_eq!(read(&mut page), "time user page");
    dashboard.tiles[1].kind = TileKind::Rows;
    page.set_dashboard(&dashboard);
    assert_eq!(read(&mut page), "time user page ms");
    assert_eq!(extracts(&mut page, false), []);
}

#[test]
fn a_feeds_late_event_is_late_in_its_file_too() {
    let program = "SELECT user, count(*) n FROM events KEEP 10 SECONDS GROUP BY user ORDER BY n DESC LIMIT 5";
    let mut page = feeds::connected(program, None);
    let event = |user: &str, seconds: f64| format!(r#"{{"ts": {}, "user": "{user}"}}"#, NINE + seconds * 1000.0);
    page.receive(&[event("ash", 0.0), event("birch", -60.0), event("cedar", -2.0)]);
    let (now, shown) = (page.frame().playhead, page.shown());
    let mut copy = opened(&extracts(&mut page, false)[0], program);
    let copied = copy.press(Transport::Restore(now.position)).playhead;
    assert_eq!((copy.shown(), copied.late), (shown, 1));
}
