//! Whatever a person presses, in any order and at any moment, the board is that of its position.

use fastrand::Rng;

use super::*;

pub const PROGRAMS: [&str; 6] = [
    TOP_TWO,
    "SELECT page, user, sum(ms) s FROM events KEEP 5 ROWS GROUP BY page, user QUALIFY dense_rank() OVER (PARTITION BY page ORDER BY s) < 2",
    "SELECT * FROM events KEEP EVERY 3 MINUTES WHERE ms > 20 ORDER BY ms LIMIT 1",
    "CREATE OUTPUT STREAM s AS SELECT user, ms / 0 AS broken FROM events",
    "SELECT a.user, count(*) n FROM events a KEEP 4 MINUTES JOIN events b ON a.page = b.page GROUP BY a.user ORDER BY n DESC LIMIT 0",
    "SELECT user, max(time) FROM events KEEP 1 MINUTE GROUP BY user ORDER BY 2 DESC LIMIT 1",
];

pub fn command(random: &mut Rng) -> Transport {
    match random.u8(..11) {
        0 => Transport::Play,
        1 => Transport::Pause,
        2 => Transport::Step,
        3 => Transport::StepBack,
        4 => Transport::Restart,
        5 => Transport::End,
        6 => Transport::NextChange,
        7 => Transport::PreviousChange,
        8 => Transport::SetSpeed([Speed::Fastest, Speed::Times(600.0), Speed::Times(f64::NAN)][random.usize(..3)]),
        9 => Transport::Restore(Position {
            events: random.u64(..) >> random.u8(..64),
            clock: [None, Some(1e300), Some(NINE)][random.usize(..3)],
        }),
        _ => Transport::Seek(NINE + (random.f64() * 24.0 - 2.0) * MINUTE),
    }
}

#[test]
fn any_run_of_requests_ends_as_a_fresh_session_at_that_position_does() {
    let lines: Vec<&str> = CLICKS.lines().collect();
    for seed in 0..120 {
        let (mut random, is_feed) = (Rng::with_seed(seed), seed % 2 == 0);
        let (mut program, mut received) = (TOP_TWO, 1);
        let mut page = if is_feed { feeds::connected(program, None) } else { Page::with(CLICKS, program) };
        page.now.set(NINE + 1000.0 * MINUTE);
        page.receive(&lines[..usize::from(is_feed)]);
        for _ in 0..40 {
            let request = match random.u8(..8) {
                0 => {
                    program = PROGRAMS[random.usize(..PROGRAMS.len())];
                    Request::SetProgram { revision: 1, text: program.into(), question: None }
                }
                1 => Request::Frame(View {
                    selected: Some(["ash", "birch", "/home|ash"][random.usize(..3)].into()),
                    ..page.view.clone()
                }),
                2 | 3 if is_feed && received < lines.len() => {
                    received += 1;
                    let message = FeedMessage::new(lines[received - 1], page.now.get());
                    Request::Feed { source: 1, messages: vec![message] }
                }
                _ => Request::Transport(command(&mut random)),
            };
            page.host.handle(request, Vec::new());
            page.wait(random.u32(..120));
        }
        let position = page.press(Transport::Pause).playhead.position;
        if received > 1 || !is_feed {
            let mut fresh = Page::with(&lines[..if is_feed { received } else { lines.len() }].join("\n"), program);
            fresh.press(Transport::Restore(position));
            assert_eq!(page.shown(), fresh.shown(), "seed {seed}");
            assert_eq!(page.frame().provenance.unwrap().flaw, None, "seed {seed}");
        }
    }
}
