//! The cut behind a total, the choice among boards, and bars.

use super::*;

const VISITS: &str = "time,visitor\n2025-03-01T09:00:00Z,71\n2025-03-01T09:01:00Z,71\n2025-03-01T09:02:00Z,71
2025-03-01T09:03:00Z,52\n2025-03-01T09:04:00Z,52\n2025-03-01T09:05:00Z,93\n";
const BEST_TWO: &str = "
CREATE WINDOW tally AS SELECT visitor, count(*) AS visits FROM events KEEP 1 HOUR GROUP BY visitor;
CREATE FLEX Picker IN tally
  OUT OUTPUT WINDOW picked SCHEMA (slot integer, visitor integer, visits integer) PRIMARY KEY (slot)
BEGIN
  ON tally {
    if (tally.visits > 1)
      output setOpcode([slot = tally.visitor % 2; | visitor = tally.visitor; visits = tally.visits], upsert);
  };
END;
CREATE WINDOW best AS SELECT 1 AS one, sum(visits) AS together FROM tally
  GROUP FILTER rank() < 2 GROUP BY 1 GROUP ORDER BY visits DESC;";

fn cut(page: &mut Page) -> String {
    let totals = page.boards().boards.remove(0).totals.unwrap();
    format!("{} of {}, {} of {}", totals.kept, totals.groups, totals.top.text, totals.all.text)
}

#[test]
fn a_total_of_a_top_and_a_flex_both_show_the_real_cut_by_name() {
    let mut page = Page::with(VISITS, BEST_TWO);
    let boards = page.boards();
    assert_eq!((&*boards.output, &*boards.who, &*boards.measure), ("best", "visitor", "visits"), "{:?}", page.status());
    assert_eq!((page.shown(), cut(&mut page)), ("1 71 3, 2 52 2 | 3 93 1".into(), "2 of 3, 5 of 6".into()));
    page.send(Request::SetBoard(Some("picked".into())));
    assert_eq!((page.shown(), cut(&mut page)), ("1 71 3, 2 52 2".into(), "2 of 3, 5 of 6".into()));
}

#[test]
fn one_of_many_boards_can_be_chosen_and_its_chart_follows() {
    let mut page = Page::with(CLICKS, "");
    page.rewrite(Request::Ask(Question { top: 1, for_each: Some("page".into()), ..page.suggested() }));
    for (title, shown, most) in
        [("", "1 of 1, 1 of 1", 1.0), ("/home", "1 of 4, 2 of 5", 5.0), ("/docs", "1 of 3, 2 of 4", 4.0)]
    {
        page.view.board.as_mut().unwrap().only = Some(title.into());
        assert_eq!(cut(&mut page), shown);
        assert_eq!(page.boards().titles, ["/cart", "/docs", "/home"]);
        let charted = latest!(page, Reply::Charts(charts) => charts.all_total);
        assert_eq!(charted.into_iter().flatten().reduce(f64::max), Some(most));
    }
    assert_eq!(page.shown(), "/docs: 1 birch 2 | 2 ash 1, 3 cedar 1");
}

#[test]
fn a_negative_value_has_its_bar_before_zero() {
    let program = "SELECT who, sum(gain) AS total FROM events GROUP BY who";
    let board = Page::with("who,gain\na,30\nb,0\nc,-10\n", program).boards().boards.remove(0);
    assert_eq!((board.zero, Vec::from_iter(board.rows.iter().map(|row| row.bar))), (0.25, vec![0.75, 0.0, -0.25]));
}

#[test]
fn a_top_with_shares_or_numbers_keeps_its_runners_up_and_its_totals() {
    for (added, others) in [
        ("100 * count(*) / sum(count(*)) OVER ()", ["40", "30", "20", "10"]),
        ("(SELECT max(ms) FROM events)", ["900"; 4]),
    ] {
        let mut page = Page::with(CLICKS, &TOP_TWO.replace(" FROM", &format!(", div({added}, 1) AS added FROM")));
        assert_eq!(
            (page.shown(), cut(&mut page)),
            ("1 birch 4, 2 ash 3 | 3 cedar 2, 4 dara 1".into(), "2 of 4, 7 of 10".into())
        );
        let board = page.boards().boards.remove(0);
        let found = board.rows.iter().chain(&board.runners_up).map(|row| row.others[0].value.unwrap().to_string());
        assert_eq!(Vec::from_iter(found), others);
    }
    let mut page =
        Page::with(CLICKS, &TOP_TWO.replace(" FROM", ", rank() OVER (ORDER BY count(*) DESC) AS place FROM"));
    assert_eq!(
        (page.shown(), cut(&mut page)),
        ("1 birch 4, 2 ash 3 | 3 cedar 2, 4 dara 1".into(), "2 of 4, 7 of 10".into())
    );
}
