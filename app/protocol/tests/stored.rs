//! The formats, as text beside what it means. The text is what people have stored, so it is never edited to suit the code.

use podium_protocol::*;
use serde_json::Value;

const OPTIONS: &str = r#"{"time":"Guess","types":[],"encoding":null,"day_first":null,"zone":null,"time_format":null,"separator":null,"decimal_mark":null,"header_line":null}"#;
const QUESTION: &str = r#"{"input":"events","top":3,"who":"page","measure":"Count","period":"AllTime","for_each":null,"filters":[{"column":"ms","test":"Is","value":"0"}],"ties":"Broken"}"#;
const VIEW: &str = r#"{"board":null,"zone":"UTC","speed":"Fastest","tab":"Leaderboard","place":{"position":{"events":0,"clock":null},"playing":false}}"#;

/// A whole workspace, with `part` replaced.
fn text_with(part: &str, replacement: &str) -> String {
    let source = format!(r#"{{"id":7,"input":"events","label":"a.csv","origin":"File","options":{OPTIONS}}}"#);
    let text = format!(r#"{{"program":"SELECT 1;","question":{QUESTION},"sources":[{source}],"view":{VIEW}}}"#);
    assert_eq!(text.matches(part).count(), 1, "{part}");
    text.replace(part, replacement)
}

/// What the text means when nothing in it is replaced.
fn plain() -> Workspace {
    let question = Question {
        top: 3,
        filters: vec![Filter { column: "ms".into(), test: Test::Is, value: "0".into() }],
        ..Question::new("events", "page", Period::AllTime)
    };
    let options = ReadOptions::default();
    Workspace {
        program: "SELECT 1;".into(),
        imports: Vec::new(),
        question: Some(question),
        dashboard: Dashboard::default(),
        sources: vec![Source { id: 7, input: "events".into(), label: "a.csv".into(), origin: Origin::File, options }],
        notes: Vec::new(),
        view: Settings {
            board: None,
            zone: "UTC".into(),
            speed: Speed::Fastest,
            tab: Tab::Leaderboard,
            place: Place::default(),
            cursor: CursorPlace::default(),
        },
    }
}

fn read(version: u32, text: &str) -> serde_json::Result<Workspace> {
    stored::read(version, &mut serde_json::Deserializer::from_str(text))
}

fn written(workspace: Workspace) -> String {
    serde_json::to_string(&stored::write(workspace)).unwrap()
}

/// Replacing `part` of a text of that format means `change`, and that workspace can be written and read again.
#[track_caller]
fn round_trip_from(version: u32, part: &str, replacement: &str, change: impl FnOnce(&mut Workspace)) {
    let mut workspace = plain();
    change(&mut workspace);
    assert_eq!(read(version, &text_with(part, replacement)).unwrap(), workspace);
    assert_eq!(read(stored::VERSION, &written(workspace.clone())).unwrap(), workspace);
}

#[track_caller]
fn round_trip(part: &str, replacement: &str, change: impl FnOnce(&mut Workspace)) {
    round_trip_from(1, part, replacement, change);
}

fn question(workspace: &mut Workspace) -> &mut Question {
    workspace.question.as_mut().unwrap()
}

#[test]
fn a_program_written_by_hand_has_no_question() {
    round_trip(QUESTION, "null", |it| it.question = None);
}

#[test]
fn every_measure() {
    let ms = || "ms".to_owned();
    for (text, measure) in [
        (r#""Count""#, Measure::Count),
        (r#"{"Sum":"ms"}"#, Measure::Sum(ms())),
        (r#"{"SumOfProduct":["ms","items"]}"#, Measure::SumOfProduct(ms(), "items".into())),
        (r#"{"Average":"ms"}"#, Measure::Average(ms())),
        (r#"{"Maximum":"ms"}"#, Measure::Maximum(ms())),
        (r#"{"Percentile":{"column":"ms","percent":99.9}}"#, Measure::Percentile { column: ms(), percent: 99.9 }),
        (r#"{"Distinct":"ms"}"#, Measure::Distinct(ms())),
    ] {
        round_trip(r#""Count""#, text, |it| question(it).measure = measure);
    }
}

#[test]
fn every_period() {
    for (text, period) in [
        (r#"{"Sliding":900000}"#, Period::Sliding(900_000.0)),
        (r#"{"LastRows":100}"#, Period::LastRows(100)),
        (r#"{"Calendar":"Minute"}"#, Period::Calendar(CalendarUnit::Minute)),
        (r#"{"Calendar":"Hour"}"#, Period::Calendar(CalendarUnit::Hour)),
        (r#"{"Calendar":"Day"}"#, Period::Calendar(CalendarUnit::Day)),
        (r#"{"Calendar":"Week"}"#, Period::Calendar(CalendarUnit::Week)),
        (r#"{"Calendar":"Month"}"#, Period::Calendar(CalendarUnit::Month)),
        (r#"{"Calendar":"Year"}"#, Period::Calendar(CalendarUnit::Year)),
        (r#""AllTime""#, Period::AllTime),
    ] {
        round_trip(r#""AllTime""#, text, |it| question(it).period = period);
    }
}

#[test]
fn every_filter_and_rule_for_ties() {
    for (name, test) in [
        ("Is", Test::Is),
        ("IsNot", Test::IsNot),
        ("Below", Test::Below),
        ("AtMost", Test::AtMost),
        ("Above", Test::Above),
        ("AtLeast", Test::AtLeast),
        ("Contains", Test::Contains),
        ("IsEmpty", Test::IsEmpty),
        ("IsNotEmpty", Test::IsNotEmpty),
    ] {
        round_trip("Is", name, |it| question(it).filters[0].test = test);
    }
    for (name, ties) in [("Broken", Ties::Broken), ("Shared", Ties::Shared), ("Dense", Ties::Dense)] {
        round_trip("Broken", name, |it| question(it).ties = ties);
    }
    round_trip(r#""for_each":null"#, r#""for_each":"region""#, |it| question(it).for_each = Some("region".into()));
}

#[test]
fn every_origin() {
    let bursts = vec![Burst { user: "ash".into(), at: 1_740_820_080_000.0 }];
    let feed = |kind, address: &str| Feed { kind, address: address.into(), id_column: None, ..Feed::default() };
    let events = feed(FeedKind::ServerSentEvents, "https://a.example/");
    let typed = vec![FeedMessage::new("user=ash", 1_740_820_080_123.0)];
    for (text, origin) in [
        (r#""File""#, Origin::File),
        (r#"{"Bundled":"league-2015-16.csv"}"#, Origin::Bundled("league-2015-16.csv".into())),
        (
            r#"{"Generator":{"seed":1,"events_per_minute":120,"skew":1.5,"bursts":[{"user":"ash","at":1740820080000}]}}"#,
            Origin::Generator(Generator { seed: 1, events_per_minute: 120, skew: 1.5, bursts }),
        ),
        (
            r#"{"Feed":{"kind":"WebSocket","address":"wss://a.example/{id}","id_column":null,"event_name":null,"typed":[]}}"#,
            Origin::Feed(feed(FeedKind::WebSocket, "wss://a.example/{id}")),
        ),
        (
            r#"{"Feed":{"kind":"ServerSentEvents","address":"https://a.example/","id_column":"meta.id","event_name":"edit","typed":[]}}"#,
            Origin::Feed(Feed { id_column: Some("meta.id".into()), event_name: Some("edit".into()), ..events }),
        ),
        (
            r#"{"Feed":{"kind":"Typed","address":"","id_column":null,"event_name":null,"typed":[{"text":"user=ash","received":1740820080123}]}}"#,
            Origin::Feed(Feed { typed, ..feed(FeedKind::Typed, "") }),
        ),
    ] {
        round_trip(r#""File""#, text, |it| it.sources[0].origin = origin);
    }
}

#[test]
fn every_read_option() {
    let text = r#"{"time":{"Named":"at"},"types":[["items","long"]],"encoding":"koi8-r","day_first":true,"zone":"Asia/Tokyo","time_format":"%d %b","separator":"\t","decimal_mark":",","header_line":0,"pattern":"%h %t","year":2005,"opened_at":60000.0,"sheet":"Towns","unpivot":"Guess","order":{"Delayed":{"percent":20,"by":5000.0}},"fetched_from":"https://a.example/b.csv"}"#;
    let options = ReadOptions {
        time: TimeColumn::Named("at".into()),
        types: vec![("items".into(), "long".into())],
        encoding: Some("koi8-r".into()),
        day_first: Some(true),
        zone: Some("Asia/Tokyo".into()),
        time_format: Some("%d %b".into()),
        separator: Some('\t'),
        decimal_mark: Some(','),
        header_line: Some(0),
        pattern: Some("%h %t".into()),
        year: Some(2005),
        opened_at: Some(60_000.0),
        sheet: Some("Towns".into()),
        unpivot: Unpivot::Guess,
        order: Order::Delayed { percent: 20, by: 5000.0 },
        fetched_from: Some("https://a.example/b.csv".into()),
    };
    round_trip(OPTIONS, text, |it| it.sources[0].options = options);
    round_trip("Guess", "None", |it| it.sources[0].options.time = TimeColumn::None);
}

#[test]
fn missing_read_options_are_left_to_the_reader() {
    assert_eq!(read(1, &text_with(OPTIONS, "{}")).unwrap(), plain());
}

#[test]
fn the_settings_and_the_place() {
    let text = r#"{"board":"leaders","zone":"Asia/Tokyo","speed":{"Times":10},"tab":"Plan","place":{"position":{"events":5000000000,"clock":1740820080000},"playing":true}}"#;
    let view = Settings {
        board: Some("leaders".into()),
        zone: "Asia/Tokyo".into(),
        speed: Speed::Times(10.0),
        tab: Tab::Plan,
        place: Place { position: Position { events: 5_000_000_000, clock: Some(1_740_820_080_000.0) }, playing: true },
        cursor: CursorPlace::default(),
    };
    round_trip(VIEW, text, |it| it.view = view);
}

#[test]
fn a_missing_file_and_the_place_of_a_cursor() {
    round_trip_from(2, r#""File""#, r#"{"Missing":512}"#, |it| it.sources[0].origin = Origin::Missing(Some(512)));
    round_trip_from(2, r#""board":null"#, r#""board":null,"cursor":{"output":"merged","fetched":601}"#, |it| {
        it.view.cursor = CursorPlace { output: Some("merged".into()), fetched: Some(601) }
    });
}

#[test]
fn every_tab() {
    for (name, tab) in [
        ("Leaderboard", Tab::Leaderboard),
        ("Totals", Tab::Totals),
        ("Compare", Tab::Compare),
        ("Changes", Tab::Changes),
        ("Merge & join", Tab::Cursors),
        ("Tables", Tab::Tables),
        ("Plan", Tab::Plan),
    ] {
        round_trip("Leaderboard", name, |it| it.view.tab = tab);
    }
}

#[test]
fn an_empty_or_unknown_tab_is_the_leaderboard() {
    for name in ["", "Dashboards"] {
        assert_eq!(read(1, &text_with("Leaderboard", name)).unwrap(), plain());
    }
}

#[test]
fn the_manuals_record_opens() {
    let record: Value = serde_json::from_str(include_str!("../../../e2e/fixtures/workspace-1.json")).unwrap();
    let workspace = stored::read(1, &record["workspace"]).unwrap();
    assert_eq!(workspace.sources[0].options.time, TimeColumn::Named("time".into()));
    assert_eq!(read(stored::VERSION, &written(workspace.clone())).unwrap(), workspace);
}

#[test]
fn an_unknown_version_or_a_damaged_record_is_refused() {
    assert!(read(stored::VERSION + 1, &written(plain())).is_err());
    assert!(read(1, &text_with("File", "Floppy")).is_err());
    assert!(read(1, &text_with(r#""program":"SELECT 1;","#, "")).is_err());
}

#[test]
fn the_questions_of_an_incident() {
    let condition = Filter { column: "status".into(), test: Test::IsOneOf, value: "500, 503".into() };
    let share = r#"{"Share":[{"column":"status","test":"IsOneOf","value":"500, 503"},5]}"#;
    round_trip_from(2, r#""Count""#, share, |it| question(it).measure = Measure::Share(condition, 5));
    let with = |added: &str, change: &dyn Fn(&mut Question)| {
        round_trip_from(2, r#""top":3"#, &format!(r#""top":3,{added}"#), |it| change(question(it)))
    };
    with(r#""second":{"And":"ms"}"#, &|it| it.second = Some(Second::And("ms".into())));
    with(r#""second":{"Or":"ms"}"#, &|it| it.second = Some(Second::Or("ms".into())));
    with(r#""versus":"Rise""#, &|it| it.versus = Versus::Rise);
    with(r#""versus":"FirstSeen""#, &|it| it.versus = Versus::FirstSeen);
    with(r#""versus":{"Difference":["ms"]}"#, &|it| it.versus = Versus::Difference(vec!["ms".into()]));
    with(r#""beside":[{"Minimum":"a"},{"Latest":"b"}]"#, &|it| {
        it.beside = vec![Measure::Minimum("a".into()), Measure::Latest("b".into())]
    });
    with(r#""is_lowest_first":true,"has_others":true,"colour_by":"ms""#, &|it| {
        (it.is_lowest_first, it.has_others, it.colour_by) = (true, true, Some("ms".into()))
    });
}

#[test]
fn a_dashboard_with_every_kind_of_tile_and_format() {
    let chip = r#"{"tile":3,"heading":"page","key":"a","subject":"page","value":"a","input":"events","condition":"page = 'a'","excludes":true}"#;
    let kinds = [
        ("Ranking", TileKind::Ranking),
        ("Total", TileKind::Total),
        ("Series", TileKind::Series),
        ("Rows", TileKind::Rows),
    ];
    let formats = [
        (r#""Plain""#, Format::Plain),
        (r#""Short""#, Format::Short),
        (r#""Share""#, Format::Share),
        (r#""Percent""#, Format::Percent),
        (r#"{"Money":"€"}"#, Format::Money('€')),
        (r#""Bytes""#, Format::Bytes),
        (r#""Milliseconds""#, Format::Milliseconds),
        (r#""Seconds""#, Format::Seconds),
    ];
    for ((format_text, format), (kind_text, kind)) in formats.into_iter().zip(kinds.into_iter().cycle()) {
        let look = format!(
            r#"{{"title":"T","subtitle":"S","source":"O","format":{format_text},"colour_by":"c","has_trends":true,"has_runners_up":false,"hides_empty":true}}"#
        );
        let tile = format!(
            r#"{{"id":3,"output":"o","question":null,"kind":"{kind_text}","width":4,"height":1,"look":{look}}}"#
        );
        let text = format!(r#""dashboard":{{"tiles":[{tile}],"chips":[{chip}],"range":60000}},"sources""#);
        round_trip_from(2, r#""sources""#, &text, |it| {
            let [title, subtitle, source] = ["T", "S", "O"].map(String::from);
            let (format, colour_by, has_trends, has_runners_up) =
                (Some(format), Some("c".into()), Some(true), Some(false));
            let look =
                Look { title, subtitle, source, format, colour_by, has_trends, has_runners_up, hides_empty: true };
            let tiles = vec![Tile { id: 3, output: Some("o".into()), question: None, kind, width: 4, height: 1, look }];
            let [key, subject, value, input, condition] = ["a", "page", "a", "events", "page = 'a'"].map(String::from);
            let chips = vec![Chip {
                tile: Some(3),
                heading: "page".into(),
                key,
                subject,
                value,
                input,
                condition,
                excludes: true,
            }];
            it.dashboard = Dashboard { tiles, chips, range: Some(60_000.0) };
        });
    }
}

#[test]
fn notes_with_and_without_a_question() {
    let text = r#""notes":[
        {"moment":{"position":{"events":3,"clock":60000},"tab":"Compare"},"text":"<b>Look</b>"},
        {"moment":{"position":{"events":0,"clock":null},"tab":"Merge & join","cursor":{"output":"c","fetched":2}},"text":"","has_captions":true,
         "prediction":{"question":"Next?","answer":"This.","moment":{"position":{"events":4,"clock":null},"tab":"Plan"}}}
    ],"view""#;
    round_trip_from(2, r#""view""#, text, |it| {
        let at = |events, clock, tab| Moment { position: Position { events, clock }, tab, ..Moment::default() };
        let cursor = CursorPlace { output: Some("c".into()), fetched: Some(2) };
        let prediction =
            Prediction { question: "Next?".into(), answer: "This.".into(), moment: at(4, None, Tab::Plan) };
        it.notes = vec![
            Note {
                moment: at(3, Some(60_000.0), Tab::Compare),
                text: "<b>Look</b>".into(),
                has_captions: false,
                prediction: None,
            },
            Note {
                moment: Moment { cursor, ..at(0, None, Tab::Cursors) },
                text: "".into(),
                has_captions: true,
                prediction: Some(prediction),
            },
        ];
    });
    assert!(!written(plain()).contains("notes"));
}
