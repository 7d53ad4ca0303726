//! A chip gives what the same program gives for only those rows, and a range what it gives with that window.

use fastrand::Rng;

use super::*;

/// `{w}` is a window, `{2w}` twice that, and `{keep}` a window that is left out where a range must add it.
const PROGRAMS: [&str; 12] = [
    "SELECT user, count(*) n FROM events KEEP {w} WHERE ms > 2 GROUP BY user ORDER BY n DESC LIMIT 3",
    "SELECT user, last(ms) a, first(ms) b, max(ms) c FROM events {keep} GROUP BY user",
    "SELECT user, string_agg(CAST(ms AS string), '') s, count(DISTINCT page) n FROM events {keep} WHERE ms < 8 GROUP BY user",
    "SELECT user, page, ms FROM events {keep} ORDER BY ms DESC LIMIT 4",
    "SELECT user, sum(ms) s FROM events {keep} GROUP BY user HAVING s > (SELECT avg(ms) FROM events {keep})",
    "SELECT a.user, count(*) n FROM events a KEEP {w} JOIN events b KEEP {2w} ON a.page = b.page AND a.ms < b.ms GROUP BY a.user",
    "SELECT user, count(*) n FROM events KEEP {2w} WHERE ROWTIME <= now() - {w} GROUP BY user",
    "SELECT user, count(*) n FROM events GROUP BY user HAVING min(ROWTIME) > now() - {w}",
    "SELECT user, sum(ms) OVER (PARTITION BY user ORDER BY ROWTIME, ms) s FROM events KEEP {w}",
    "CREATE INPUT WINDOW events SCHEMA (user string, page string, ms long) KEEP {w};
     CREATE LOCAL WINDOW sums AS SELECT user, page, sum(ms) s FROM events GROUP BY user, page;
     SELECT page, user, s FROM sums QUALIFY rank() OVER (PARTITION BY page ORDER BY s DESC) = 1",
    "CREATE INPUT STREAM events SCHEMA (user string, page string, ms long);
     CREATE LOCAL STREAM slow AS SELECT user, ms FROM events WHERE ms > 3;
     SELECT user, avg(ms) a FROM slow KEEP {w} GROUP BY user",
    "SELECT k, count(*) n FROM (SELECT user k FROM events {keep} UNION ALL SELECT page FROM events {keep}) GROUP BY k",
];

fn program(template: &str, minutes: u32, has_keep: bool) -> String {
    let keep = if has_keep { format!("KEEP {minutes} MINUTES") } else { String::new() };
    template
        .replace("{w}", &format!("{minutes} MINUTES"))
        .replace("{2w}", &format!("{} MINUTES", 2 * minutes))
        .replace("{keep}", &keep)
}

fn rows_at(page: &mut Page, minutes: f64) -> String {
    page.seek(minutes);
    page.export(Export::RawCsv { output: "result".into() })
}

pub fn chip(condition: &str, excludes: bool) -> Chip {
    let [key, subject, value] = [condition; 3].map(String::from);
    Chip {
        tile: None,
        heading: String::new(),
        key,
        subject,
        value,
        input: "events".into(),
        condition: condition.into(),
        excludes,
    }
}

#[test]
fn narrowing_a_plan_equals_narrowing_its_data_and_its_text() {
    for seed in 0..96 {
        let (mut random, template) = (Rng::with_seed(seed), PROGRAMS[seed as usize % PROGRAMS.len()]);
        let mut event = |at: u32| (at / 2, random.u8(..4), ["/a", "/b", ""][random.usize(..3)], random.u8(..10));
        // The first and the last pass every chip, so that both replays have the same ends.
        let events =
            Vec::from_iter([(0, 1, "/a", 5)].into_iter().chain((0..60).map(&mut event)).chain([(59, 1, "/a", 5)]));
        let csv = |passes: &dyn Fn(u8, &str) -> bool| {
            let kept = events.iter().filter(|(_, user, page, _)| passes(*user, page));
            let lines =
                kept.map(|(minute, user, page, ms)| format!("2025-03-01T09:{minute:02}:00Z,u{user},{page},{ms}\n"));
            format!("time,user,page,ms\n{}", lines.collect::<String>())
        };
        let (keeps_users, drops_page, range) = (random.bool(), random.bool(), random.bool().then(|| random.u32(1..20)));
        let chips =
            [keeps_users.then(|| chip("user IN ('u1', 'u2')", false)), drops_page.then(|| chip("page = '/b'", true))];
        let mut narrowed = Page::with(&csv(&|_, _| true), &program(template, 7, false));
        let range_ms = range.map(|minutes| f64::from(minutes) * MINUTE);
        narrowed.set_dashboard(&Dashboard {
            chips: chips.into_iter().flatten().collect(),
            range: range_ms,
            ..Dashboard::default()
        });
        let passing = csv(&|user, page| (!keeps_users || matches!(user, 1 | 2)) && !(drops_page && page == "/b"));
        let mut plain = Page::with(&passing, &program(template, range.unwrap_or(7), range.is_some()));
        for _ in 0..6 {
            let minutes = f64::from(random.u32(..80)) / 2.0;
            assert_eq!(
                rows_at(&mut narrowed, minutes),
                rows_at(&mut plain, minutes),
                "seed {seed} at {minutes}: {template}"
            );
        }
    }
}

#[test]
fn a_window_of_rows_holds_the_same_stretch_under_a_chip() {
    let untimed = "user,page\nash,/a\nash,/a\nbirch,/a\nbirch,/b\ncedar,/b\n";
    let mut page = Page::with(untimed, "SELECT user, count(*) n FROM events KEEP 3 ROWS GROUP BY user");
    let mut dashboard = page.set_tiles(&[Question::new("events", "user", Period::AllTime)]);
    dashboard.chips.push(chip("page = '/a'", false));
    page.set_dashboard(&dashboard);
    assert_eq!(page.tiles(), ["birch 1", "ash 2, birch 1"]);
    page.set_dashboard(&Dashboard { range: Some(4.0), ..dashboard });
    assert_eq!(page.tiles(), ["ash 1, birch 1", "ash 1, birch 1"]);
}

#[test]
fn every_example_runs_under_a_chip_or_says_that_it_cannot() {
    for example in Page::examples().into_iter().filter(|example| example.tab != Tab::Cursors) {
        let mut page = Page::open(&example);
        page.press(Transport::End);
        let mut dashboard = page.set_tiles(&[]);
        let before = page.tiles();
        let everything = Chip { input: example.sources[0].input.clone(), ..chip("TRUE", false) };
        dashboard.chips.push(everything);
        page.set_dashboard(&dashboard);
        assert_eq!((page.tiles(), page.frame().idle_chips), (before.clone(), Vec::new()), "{}", example.id);
        dashboard.chips[0].excludes = true;
        page.set_dashboard(&dashboard);
        let remarks = page.frame().tiles[0].boards.clone().unwrap().caption.remarks;
        assert_eq!(page.tiles(), if remarks.is_empty() { vec![String::new()] } else { before }, "{}", example.id);
    }
}
