//! Captions, stages and the drawn window, by example. `steps_oracle` compares them with recomputation.

use super::*;

impl Page {
    pub fn stepping(text: &str, program: &str, order: Order) -> Page {
        let mut page = Page::new();
        page.view.steps = true;
        page.set_order(text, order);
        page.set_program(program);
        page.press(Transport::Restart);
        page
    }

    pub fn set_order(&mut self, text: &str, order: Order) {
        let options = ReadOptions { order, ..ReadOptions::default() };
        self.set_files(vec![(Source { options, ..source(1, "events", Origin::File) }, text)]);
    }

    /// The first frame may come before the step has been taken again.
    pub fn steps(&mut self) -> Steps {
        self.frame();
        self.frame().steps.unwrap()
    }

    pub fn caption(&mut self) -> String {
        match self.steps().caption {
            StepText::Told(sentence) => sentence,
            other => format!("{other:?}"),
        }
    }

    fn caption_after(&mut self, command: Transport) -> String {
        self.press(command);
        self.caption()
    }

    fn caption_at(&mut self, minutes: f64) -> String {
        self.seek(minutes);
        self.caption()
    }

    /// Each stage as its note, with a star if it is lit.
    fn path(&mut self) -> String {
        let stage = |it: &Stage| format!("{}{}", if it.is_changed { "*" } else { "" }, it.note);
        Vec::from_iter(self.steps().stages.iter().map(stage)).join(" > ")
    }
}

fn clicks(program: &str) -> Page {
    Page::stepping(CLICKS, program, Order::ByTime)
}

#[test]
fn a_change_is_followed_as_far_as_it_gets() {
    let mut page = clicks(TOP_TWO);
    assert_eq!((page.caption(), page.path()), ("NoStep".into(), " >  >  > ".into()));
    let settings = Vec::from_iter(page.steps().stages.into_iter().map(|stage| stage.setting));
    assert_eq!(settings, ["last 10 minutes", "by user", "by n", "top 2"]);
    assert_eq!(page.caption_after(Transport::Step), "ash’s event of 09:00 arrived, making 1; ash enters");
    assert_eq!(page.caption_at(8.5), "cedar’s event of 09:08 arrived, 1 to 2");
    assert_eq!(page.path(), "*1 in > *cedar 1 → 2 > no change > no change");
    assert_eq!(page.caption_at(10.0), "ash’s event of 09:00 expired, 3 to 2");
    assert_eq!(page.path(), "*1 out > *ash 3 → 2 > no change > *updates ash");
    assert_eq!(page.caption_after(Transport::Step), "ash’s event of 09:01 expired, 2 to 1; cedar enters, ash leaves");
    assert_eq!(page.path(), "*1 out > *ash 2 → 1 > *ash 2nd → 3rd > *cedar enters, ash leaves");
    assert_eq!(page.caption_after(Transport::Step), "ash’s event of 09:02 expired, leaving none");
}

#[test]
fn the_next_change_is_told_with_all_that_its_moment_held() {
    let text = "time,user\n2025-03-01T09:00:00Z,ash\n2025-03-01T09:10:00Z,birch\n2025-03-01T09:10:00Z,birch\n";
    let mut page = Page::stepping(text, TOP_TWO, Order::ByTime);
    page.press(Transport::Step);
    assert_eq!(
        page.caption_after(Transport::NextChange),
        "2 of birch’s events arrived, making 2; ash’s event of 09:00 expired, leaving none; birch enters, ash leaves"
    );
    assert_eq!(page.caption_at(10.0), "birch’s event of 09:10 arrived, 1 to 2");
}

#[test]
fn measures_have_the_tiles_format_unless_that_would_hide_the_change() {
    let text = "time,user,bytes\n2025-03-01T09:00:00Z,ash,1500000\n2025-03-01T09:01:00Z,ash,700000\n2025-03-01T09:02:00Z,ash,1\n";
    let mut page = Page::stepping(text, "SELECT user, sum(bytes) s FROM events GROUP BY user", Order::ByTime);
    let mut dashboard = Dashboard::default();
    dashboard.tiles[0].look.format = Some(Format::Bytes);
    page.send(Request::SetDashboard(dashboard));
    assert_eq!(page.caption_at(1.0), "ash’s event of 09:01 arrived, 1.5 MB to 2.2 MB");
    assert_eq!(page.caption_at(2.0), "ash’s event of 09:02 arrived, 2,200,000 to 2,200,001");
}

#[test]
fn other_shapes_of_board_say_only_what_is_known() {
    for (program, minutes, caption) in [
        ("SELECT count(*) n FROM events KEEP 3 MINUTES", 1.0, "The event of 09:01 arrived, 1 to 2"),
        ("SELECT user, ms FROM events KEEP 9 MINUTES ORDER BY ms DESC LIMIT 2", 1.0, "ash’s event of 09:01 arrived; a row of ash enters"),
        ("SELECT user, count(*) n FROM events KEEP 10 MINUTES GROUP BY user HAVING n > 2", 10.0, "ash’s event of 09:00 expired; ash leaves"),
        (
            "SELECT page, user, count(*) n FROM events GROUP BY page, user QUALIFY row_number() OVER (PARTITION BY page ORDER BY n DESC) = 1",
            6.0,
            "/docs · birch’s event of 09:06 arrived, 1 to 2; /docs · birch enters, /docs · ash leaves",
        ),
        (
            "SELECT k, count(*) n FROM (SELECT user k FROM events UNION ALL SELECT page FROM events) GROUP BY k ORDER BY n DESC LIMIT 5",
            2.0,
            "/home’s event of 09:02 arrived, 1 to 2; ash’s event of 09:02 arrived, 2 to 3; /home rises to 2nd",
        ),
        (
            "SELECT a.user, count(*) n FROM events a KEEP 10 MINUTES JOIN events b KEEP 10 MINUTES ON a.page = b.page GROUP BY a.user ORDER BY n DESC LIMIT 2",
            3.0,
            "An event of 09:03 arrived; ash goes from 5 to 7; birch enters",
        ),
        (
            "SELECT a.user, count(*) n FROM events a KEEP 10 MINUTES JOIN events b KEEP 10 MINUTES ON a.page = b.page GROUP BY a.user ORDER BY n DESC LIMIT 1",
            10.0,
            "The clock reached 09:10; birch enters, ash leaves",
        ),
        (
            "CREATE OUTPUT WINDOW brief AS SELECT count(*) n FROM events KEEP 30 SECONDS;
             CREATE OUTPUT WINDOW top AS SELECT user, count(*) n FROM events KEEP 1 HOUR GROUP BY user ORDER BY n DESC LIMIT 2;",
            0.5,
            "The clock reached 09:00:30; nothing leaves this board’s window",
        ),
    ] {
        let mut page = clicks(program);
        assert_eq!(page.caption_at(minutes), caption, "{program}");
        assert_eq!(page.steps().window.is_none(), program.contains("JOIN"), "{program}");
    }
}

#[test]
fn rows_without_times_are_known_by_their_numbers() {
    let program = "SELECT user, count(*) n FROM events KEEP 2 ROWS GROUP BY user ORDER BY n DESC LIMIT 1";
    let mut page = Page::stepping("user\nash\nbirch\nash\nash\n", program, Order::Delayed { percent: 50, by: MINUTE });
    let captions = [(); 4].map(|()| page.caption_after(Transport::Step));
    assert_eq!(captions[2], "ash’s event #3 arrived and event #1 was pushed out, still 1");
    assert_eq!(captions[3], "ash’s event #4 arrived, 1 to 2; birch’s event #2 was pushed out, leaving none");
    assert_eq!(page.caption_after(Transport::StepBack), captions[2]);
    assert_eq!(page.steps().window.unwrap().next_leaves.unwrap(), "with the next arrival");
}

#[test]
fn a_late_event_is_dropped_only_while_the_file_plays_as_it_arrived() {
    let text = format!("{CLICKS}2025-03-01T09:06:30Z,dara,/home,1\n2025-03-01T09:02:30Z,dara,/home,1\n");
    let program = TOP_TWO.replace("10 MINUTES", "5 MINUTES");
    let mut page = Page::stepping(&text, &program, Order::AsArrived);
    assert_eq!(page.caption_after(Transport::End), "dara’s event of 09:02:30 arrived late, at 09:09, and was dropped");
    assert_eq!(page.path(), "1 dropped > no change > no change > no change");
    assert_eq!((page.frame().playhead.late, page.source_status().late, page.frame().playhead.live), (1, 1, false));
    assert_eq!(page.caption_after(Transport::StepBack), "dara’s event of 09:06:30 arrived out of order, 1 to 2");
    page.set_order(&text, Order::ByTime);
    assert_eq!(page.press(Transport::End).playhead.late, 0);
}

#[test]
fn a_feeds_steps_are_told_as_it_grows() {
    let (mut page, lines) = (feeds::connected(TOP_TWO, None), Vec::from_iter(CLICKS.lines()));
    page.view.steps = true;
    page.now.set(NINE + 1000.0 * MINUTE);
    page.receive(&lines[..4]);
    page.wait(5000);
    assert_eq!(page.caption_after(Transport::End), "ash’s event of 09:02 arrived, 2 to 3");
    page.receive(&lines[4..5]);
    assert_eq!(page.caption(), "birch’s event of 09:03 arrived, making 1; birch enters");
}

#[test]
fn large_data_is_summed_up_when_paused_and_not_read_while_it_plays() {
    let mut page = Page::open(&Page::examples()[0]);
    page.view.steps = true;
    let in_window = page.press(Transport::End).playhead.in_window;
    let (caption, window) = (page.caption(), page.steps().window.unwrap());
    assert!(caption.contains(" arrived, "), "{caption}");
    assert_eq!((window.count, window.cards.len(), window.gap), (Some(in_window), 8, Some((4, in_window - 8))));
    page.press(Transport::StepBack);
    assert_eq!(page.caption_after(Transport::Step), caption);
    page.press(Transport::Play);
    let steps = page.steps();
    assert_eq!((steps.caption, steps.window), (StepText::Playing, Some(WindowEvents::default())));
}

#[test]
fn a_small_replay_is_told_while_it_plays() {
    let mut page = clicks(TOP_TWO);
    page.press(Transport::Play);
    page.wait(1500);
    assert_eq!(page.caption(), "ash’s event of 09:01 arrived, 1 to 2");
}
