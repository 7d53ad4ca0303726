//! An input whose rows are set aside in segments gives all that it would give from memory.

use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use podium_runtime::Settings;

use super::random::{PROGRAMS, command};
use super::*;

#[derive(Default)]
struct Disk {
    is_absent: bool,
    is_full: bool,
    is_broken: bool,
    files_opened: AtomicUsize,
}

struct File(Cursor<Vec<u8>>, Arc<Disk>);

impl Read for File {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.1.is_broken { Err(io::Error::other("worn out")) } else { self.0.read(bytes) }
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_full { Err(ErrorKind::QuotaExceeded.into()) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

fn page_with(disk: Arc<Disk>, segment_rows: usize, held_input_bytes: usize) -> Page {
    let mut settings = Settings { held_input_bytes, segment_rows, ..Host::settings() };
    // So small that a sort spills too.
    settings.cursors.budget_bytes = 4096;
    settings.cursors.spill_to(move || {
        let disk = disk.clone();
        Box::new(move || match disk.is_absent {
            true => Err(io::Error::other("no file system")),
            false => {
                disk.files_opened.fetch_add(1, Ordering::Relaxed);
                Ok(Box::new(File(Cursor::default(), disk)))
            }
        })
    });
    Page::set_up(settings)
}

fn is_segmented(page: &mut Page) -> bool {
    page.host.session().store().tracks[0].is_segmented()
}

/// Over twenty minutes, with ties, empty cells and a row that is rejected. Each row is up to `disorder` seconds early.
fn clicks(random: &mut Rng, rows: usize, disorder: usize) -> String {
    let row = |row: usize| {
        let second = (row * 1200 / rows).saturating_sub(random.usize(..=disorder)) / 20 * 20;
        let time =
            if row == 40 { String::new() } else { format!("2025-03-01T09:{:02}:{:02}Z", second / 60, second % 60) };
        let user = ["ash", "birch", "cedar", "dàra", ""][random.usize(..5)];
        let page = ["/home", "/docs", "/cart"][random.usize(..3)];
        let ms = Some(random.i64(-50..900)).filter(|_| random.u8(..9) > 0).map_or(String::new(), |it| it.to_string());
        format!("{time},{user},{page},{ms}\n")
    };
    "time,user,page,ms\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

#[test]
fn every_view_is_the_same_after_random_requests() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let text = clicks(&mut random, 120, [0, 100, 1200][seed as usize % 3]);
        let mut events = source(1, "events", Origin::File);
        events.options.order = if seed % 2 == 0 { Order::ByTime } else { Order::AsArrived };
        events.options.time = if seed % 8 == 7 { TimeColumn::None } else { TimeColumn::Named("time".into()) };
        let mut pages = [Page::new(), page_with(Arc::default(), random.usize(1..20), 0)];
        for page in &mut pages {
            page.set_files(vec![(events.clone(), &text)]);
            page.set_program(TOP_TWO);
            let mut dashboard = Dashboard::default();
            let newest = Question::new("events", "user", Period::Sliding(3.0 * MINUTE));
            dashboard.insert(usize::MAX, Tile { question: Some(newest), ..Tile::new(TileKind::Rows) });
            let board = page.view.board.take();
            page.set_dashboard(&dashboard);
            (page.view.board, page.view.steps) = (board, true);
        }
        assert_eq!(pages.each_mut().map(is_segmented), [false, true]);
        assert_eq!(pages[0].source_status(), pages[1].source_status(), "seed {seed}");
        for _ in 0..25 {
            let selected = Some(["ash", "birch", "/home|ash"][random.usize(..3)].to_owned());
            let request = match random.u8(..5) {
                0 => Request::SetProgram { revision: 1, text: random.choice(PROGRAMS).unwrap().into(), question: None },
                _ => Request::Transport(command(&mut random)),
            };
            let [held, segmented] = pages.each_mut().map(|page| {
                page.view.selected.clone_from(&selected);
                page.send(request.clone());
                page.wait(100);
                page.frame();
                format!("{:?}\n{:?}", page.frame(), latest!(page, Reply::Timeline(timeline) => timeline))
            });
            assert_eq!(held, segmented, "seed {seed}, {request:?}");
        }
    }
}

#[test]
fn only_a_file_that_is_far_out_of_order_needs_a_second_file_to_be_sorted() {
    for (disorder, files) in [(25, 1), (1200, 2)] {
        let (text, disk) = (clicks(&mut Rng::with_seed(2), 12_000, disorder), Arc::<Disk>::default());
        let mut events = source(1, "events", Origin::File);
        events.options.time = TimeColumn::Named("time".into());
        let [held, segmented] = [Page::new(), page_with(disk.clone(), 1000, 0)].map(|mut page| {
            page.set_files(vec![(events.clone(), &text)]);
            let (status, mut rows) = (page.source_status(), Vec::new());
            let track = &page.host.session().store().tracks[0];
            track.visit(0..track.len(), |table, places, _| {
                rows.extend(places.map(|row| (table.lines[row], Vec::from_iter(table.values(row)))));
            });
            (status, rows)
        });
        assert!(held == segmented && held.1.len() == 11_999 && held.0.rejected == 1, "{disorder}");
        assert_eq!(disk.files_opened.load(Ordering::Relaxed), files);
    }
}

#[test]
fn rows_are_set_aside_once_their_strings_turn_out_to_be_large() {
    let text = "user\n".to_owned() + &(0..3000).map(|row| format!("{row:x>1000}\n")).collect::<String>();
    let mut page = page_with(Arc::default(), 100, 100_000);
    page.set_files(vec![(source(1, "events", Origin::File), &text)]);
    page.set_program("SELECT length(user) AS size, count(DISTINCT user) AS n FROM events GROUP BY size");
    page.press(Transport::End);
    assert_eq!((is_segmented(&mut page), page.shown()), (true, "1 1000 3,000".into()));
}

#[test]
fn the_first_screen_knows_of_a_level_that_only_one_early_line_has() {
    let line = |row: u32| {
        let level = if row == 1001 { "FATAL" } else { ["INFO", "INFO", "ERROR"][row as usize % 3] };
        let (time, deed) = (1_740_819_600 + row, ["opened", "paid", "left", "paid", "paid"][row as usize % 5]);
        format!("ts={time} level={level} msg=\"the cart {row} was {deed}\"\n")
    };
    let mut page = page_with(Arc::default(), 4096, 0);
    page.set_files(vec![(source(1, "events", Origin::File), &(0..140_000).map(line).collect::<String>())]);
    assert!(page.host.session().store().tracks[0].outline().len() < 70_000);
    let ideas = latest!(page, Reply::Offer(offer) => offer.inputs[0].ideas);
    let filters = Vec::from_iter(ideas.iter().flat_map(|idea| &idea.question.filters).map(|it| it.value.as_str()));
    assert_eq!(filters, ["ERROR, FATAL"]);
}

#[test]
fn a_cursor_reads_a_segmented_file_as_it_stands() {
    let program = "CREATE OUTPUT WINDOW w AS SELECT count(*) AS n FROM events;
        CREATE OUTPUT CURSOR c AS SELECT user, ms FROM events;";
    let text = clicks(&mut Rng::with_seed(1), 30, 1200);
    let [held, segmented] = [Page::new(), page_with(Arc::default(), 4, 0)].map(|mut page| {
        page.set_files(vec![(source(1, "events", Origin::File), &text)]);
        page.set_program(program);
        page.export(Export::RawCsv { output: "c".into() })
    });
    assert_eq!((segmented.lines().count(), segmented), (31, held));
}

#[test]
fn with_no_file_system_the_rows_are_held_and_a_full_one_is_told() {
    let mut page = page_with(Disk { is_absent: true, ..Disk::default() }.into(), 4, 0);
    page.set_files(vec![(source(1, "events", Origin::File), CLICKS)]);
    assert_eq!((is_segmented(&mut page), page.source_status().rows), (false, 10));

    let mut page = page_with(Disk { is_full: true, ..Disk::default() }.into(), 4, 0);
    page.set_files(vec![(source(1, "events", Origin::File), CLICKS)]);
    let SourceState::Failed { message, .. } = page.source_status().state else { panic!("it was loaded") };
    assert!(message.contains("could not be set aside (quota exceeded)"), "{message}");
}

#[test]
fn a_segment_that_cannot_be_read_back_spoils_every_result() {
    let mut page = page_with(Disk { is_broken: true, ..Disk::default() }.into(), 4, 0);
    page.set_files(vec![(source(1, "events", Origin::File), CLICKS)]);
    page.set_program(TOP_TWO);
    let flaw = page.press(Transport::End).provenance.unwrap().flaw;
    assert_eq!(flaw, Some(Staleness::Unread("test.csv".into())));
    page.send(Request::Export(Export::RawCsv { output: "result".into() }));
    assert!(matches!(page.replies.last(), Some(Reply::Refused(_))));
}
