//! The board of a large file's first rows.

use super::*;

/// Ash has the first two megabytes, and birch the other fifteen.
fn large_file() -> String {
    let line = |who: &str| format!("{who},{}\n", "x".repeat(1000));
    format!("user,note\n{}{}", line("ash").repeat(2000), line("birch").repeat(15_000))
}

fn glimpses(page: &Page) -> Vec<Option<(u64, String)>> {
    let told = |reply: &Reply| if let Reply::Glimpse(glimpse) = reply { Some(glimpse.clone()) } else { None };
    let leader = |glimpse: podium_protocol::Glimpse| (glimpse.rows, glimpse.boards.boards[0].rows[0].who.clone());
    page.replies.iter().filter_map(told).map(|glimpse| glimpse.map(leader)).collect()
}

#[test]
fn a_large_file_shows_its_first_rows_until_it_is_whole() {
    let mut page = Page::slow();
    page.set_program("SELECT user, count(*) AS n FROM events GROUP BY user ORDER BY n DESC LIMIT 2");
    page.set_files(vec![(source(1, "events", Origin::File), &large_file())]);
    assert_eq!(glimpses(&page), [Some((1043, "ash".into())), None]);
}

#[test]
fn a_small_file_and_a_program_that_does_not_fit_show_none() {
    let mut page = Page::slow();
    page.set_program("SELECT nobody, count(*) AS n FROM events GROUP BY nobody");
    page.set_files(vec![(source(1, "events", Origin::File), CLICKS)]);
    assert_eq!(glimpses(&page), []);
    page.set_files(vec![(source(2, "events", Origin::File), &large_file())]);
    assert_eq!(glimpses(&page), [None, None]);
}
