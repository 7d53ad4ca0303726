use super::*;

pub fn paste(page: &mut Page, text: &str) -> (String, Option<Written>) {
    page.set_files(vec![(source(text.len() as SourceId, "", Origin::File), text)]);
    let (mut sources, written) = (
        latest!(page, Reply::Adopted { sources, .. } => sources),
        latest!(page, Reply::Adopted { written, .. } => written),
    );
    let input = sources[0].input.clone();
    page.set_files(vec![(sources.remove(0), text)]);
    (input, written)
}

#[test]
fn new_data_gets_a_sensible_program_and_opens_at_its_end() {
    let access = |host: u8, path: &str| {
        format!("10.0.0.{host} - - [01/Mar/2025:09:00:0{host} +0000] \"GET {path} HTTP/1.1\" 200 5\n")
    };
    for (text, shown) in [
        (CLICKS, "1 birch 4, 2 ash 3, 3 cedar 2, 4 dara 1"),
        ("name,score\nash,5\nbirch,70\ncedar,9\n", "1 birch 70, 2 cedar 9, 3 ash 5"),
        ("request,level,shop\nr1,info,Oslo\nr2,info,Lima\nr3,info,Lima\n", "1 Lima 2, 2 Oslo 1"),
        ("{\"ts\":1740819600,\"uid\":7,\"amount\":1.5}\n{\"ts\":1740819601,\"uid\":7,\"amount\":2}\n", "1 7 2"),
        (&[access(1, "/a"), access(2, "/b"), access(2, "/b")].concat(), "1 /b 2, 2 /a 1"),
    ] {
        let mut page = Page::open(&Page::examples()[1]);
        assert!(paste(&mut page, text).1.is_some());
        assert_eq!(page.shown(), shown);
    }
}

#[test]
fn a_program_that_fits_is_kept_and_its_schema_types_the_data() {
    let mut page = Page::new();
    page.set_program(
        "CREATE INPUT STREAM sales SCHEMA (zip long, paid money(2)); SELECT zip, sum(paid) FROM sales GROUP BY zip;",
    );
    assert_eq!(paste(&mut page, "ZIP,paid\n007,0.1\n7,0.2\n"), ("sales".into(), None));
    assert_eq!(page.shown(), "1 7 0.30");
    page.set_program("CREATE INPUT STREAM sales SCHEMA (zap long); SELECT * FROM sales;");
    assert_eq!(page.status().diagnostics[0].help.as_deref(), Some("did you mean `zip`?"));
    assert_eq!(page.shown(), "1 7 0.30");
}

#[test]
fn a_failed_load_names_its_remedy_and_keeps_what_was_loaded() {
    let (mut page, dates) = (Page::with(CLICKS, TOP_TWO), "date,user\n03/04/2025,oak\n");
    let before = page.shown();
    let mut file = source(2, "events", Origin::File);
    page.set_files(vec![(file.clone(), dates)]);
    assert!(matches!(page.source_status().state, SourceState::Failed { remedy: Some(Remedy::DayOrMonthFirst), .. }));
    assert_eq!(page.frame().boards, None);
    page.set_files(vec![(source(1, "events", Origin::File), "")]);
    assert_eq!(page.shown(), before, "the first file is still loaded, so its bytes are not read again");
    file.options.day_first = Some(false);
    page.set_files(vec![(file, dates)]);
    assert_eq!(page.press(Transport::End).playhead.label, "2025-03-04");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    struct Huge;
    impl Bytes for Huge {
        fn size(&self) -> Option<u64> {
            Some(9 << 30)
        }
        fn read(&self, _: u64, _: usize) -> std::io::Result<std::borrow::Cow<'_, [u8]>> {
            panic!("it was read")
        }
    }
    let mut page = Page::new();
    page.host.handle(Request::SetSources(vec![source(1, "", Origin::File)]), vec![Some(Arc::new(Huge))]);
    page.settle();
    assert!(matches!(page.source_status().state, SourceState::Failed { message, .. } if message.contains("8192 MiB")));
}

#[test]
fn every_offered_type_can_be_chosen() {
    let mut page = Page::new();
    for ty in COLUMN_TYPES {
        let mut file = source(1, "events", Origin::File);
        file.options.types = vec![("a".into(), ty.into())];
        page.set_files(vec![(file, "a,b\n1,x\n")]);
        assert_eq!(page.source_status().columns[0].ty, ty);
    }
}

#[test]
fn data_with_no_rows_is_an_empty_board_or_a_message() {
    for (text, is_read) in [("", false), ("time,user\n", true)] {
        let mut page = Page::new();
        page.set_files(vec![(source(1, "", Origin::File), text)]);
        for command in [Transport::Play, Transport::Step, Transport::NextChange, Transport::PreviousChange] {
            page.press(command);
        }
        assert_eq!(page.source_status().state == SourceState::Ready, is_read);
        assert_eq!(page.frame().boards.map(|boards| boards.boards[0].row_count), is_read.then_some(0));
    }
}

#[test]
fn dates_that_could_be_read_two_ways_are_asked_about_only_while_the_program_reads_them() {
    let people = "time,user,born\n2025-03-01T09:00:00Z,ash,03/04/1990\n";
    let mut page = Page::with(people, TOP_TWO);
    assert_eq!(page.shown(), "1 ash 1");
    for program in ["SELECT user, max(month(born)) FROM events GROUP BY user", "SELECT max(born) FROM events"] {
        page.set_program(program);
        assert!(!page.status().running);
        assert!(matches!(
            page.source_status().state,
            SourceState::Failed { remedy: Some(Remedy::DayOrMonthFirst), .. }
        ));
    }
    page.set_program(TOP_TWO);
    assert_eq!((page.source_status().state, page.shown()), (SourceState::Ready, "1 ash 1".into()));

    page.set_program("SELECT user, max(month(born)) FROM events GROUP BY user");
    let mut file = source(1, "events", Origin::File);
    file.options.day_first = Some(true);
    page.set_files(vec![(file, people)]);
    assert_eq!(page.shown(), "1 ash 4");
}

#[test]
fn the_first_question_is_not_about_dates_that_are_in_doubt() {
    let mut page = Page::new();
    page.set_files(vec![(source(1, "", Origin::File), "date,user\n03/04/2025,ash\n05/04/2025,ash\n")]);
    assert_eq!(page.shown(), "1 ash 2");
}
