//! Merge & join: the programs that its controls write, and the repair of one that was typed.

use super::*;

const AWKWARD: [(&str, &str); 3] = [
    ("order lines", "key,\"a \"\"b\",total,select\n1,2025-03-01,5,x\n2,2025-03-02,6,y\n2,2025-03-09,7,z\n"),
    ("merged", "select,key,total\nq,2,10\nr,3,20\n"),
    ("from", "id,total,other\n1,1,true\n2,2,false\n"),
];

impl Page {
    pub fn with_inputs(files: &[(&str, &str)]) -> Self {
        let mut page = Page::new();
        page.set_files(
            files.iter().zip(1..).map(|(&(name, text), id)| (source(id, name, Origin::File), text)).collect(),
        );
        page.watch_cursor();
        page
    }

    fn watch_cursor(&mut self) {
        self.view.cursor = Some(CursorView { output: None, budget_bytes: 1 << 20, windows: vec![(0, 100)] });
    }

    pub fn cursor(&mut self, command: CursorCommand) -> Preview {
        self.frame();
        self.send(Request::Cursor(command));
        self.frame().cursor.unwrap().preview.unwrap_or_else(|| panic!("{:?}", self.status().diagnostics))
    }

    pub fn cursor_offer(&mut self) -> Vec<InputColumns> {
        self.frame().cursor.unwrap().offer
    }
}

#[test]
fn every_choice_of_the_controls_runs_and_is_read_back() {
    let mut page = Page::with_inputs(&AWKWARD);
    let offer = page.cursor_offer();
    for (operation, unmatched) in Operation::ALL.into_iter().flat_map(|it| Unmatched::ALL.map(|kept| (it, kept))) {
        for sorts_first in [false, true] {
            let input = |(&(name, _), key): (&(&str, _), &str)| CursorInput {
                name: name.into(),
                key: key.into(),
                sorts_first,
                partner: None,
            };
            let inputs = AWKWARD.iter().zip(["key", "key", "id"]).map(input).collect();
            let (second_key, measure) = (String::new(), sorts_first.then(|| "total".into()));
            let question = CursorQuestion { operation, inputs, unmatched, second_key, measure }.fitted(&offer).unwrap();
            let program = question.write(&offer).unwrap();
            page.set_program(&program);
            assert!(page.status().running, "{program}\n{:?}", page.status().diagnostics);
            let preview = page.cursor(CursorCommand::FetchAll);
            assert!(preview.has_ended && preview.fetched > 0 && preview.failure.is_none(), "{program}\n{preview:?}");
            let read = CursorQuestion::read(&program, &offer).unwrap_or_else(|| panic!("not read back:\n{program}"));
            assert_eq!((read.operation, read.write(&offer)), (operation, Some(program.clone())));
            assert_eq!(CursorQuestion::read(&format!("{program}-- mine"), &offer), None);
        }
    }
}

#[test]
fn the_controls_could_have_written_each_example() {
    let is_for_controls = |it: &Example| it.tab == Tab::Cursors && !it.id.starts_with("lessons/");
    let examples: Vec<Example> = Page::examples().into_iter().filter(is_for_controls).collect();
    assert_eq!(examples.len(), 3);
    for example in examples {
        let mut page = Page::open(&example);
        page.watch_cursor();
        assert!(CursorQuestion::read(&example.program, &page.cursor_offer()).is_some(), "{}", example.id);
        assert_eq!(page.cursor(CursorCommand::Fetch(2)).fetched, 3);
    }
}

#[test]
fn a_preview_reads_only_what_it_shows() {
    let rows: String = (0..5000).map(|row| format!("{}\n", row / 2)).collect();
    let mut page = Page::with_inputs(&[("t", &format!("n\n{rows}"))]);
    page.set_program("CREATE INPUT CURSOR t ORDERED BY (n); CREATE CURSOR o AS SELECT n, count(*) FROM t GROUP BY n;");
    let preview = page.cursor(CursorCommand::Fetch(9));
    assert_eq!((preview.fetched, preview.inputs[0].head, preview.inputs[0].rows_read), (10, 20, 21));
    assert_eq!(preview.result.notes[9].origins[0].label, "t, lines 20 to 21");
}

#[test]
fn a_typed_program_is_repaired_and_its_loss_is_counted() {
    let mut page =
        Page::with_inputs(&[("t", "t,when\n1,2025-03-02\n3,2025-03-01\n2,2025-03-03\n"), ("u", "n\n3\n2\n1\n")]);
    page.set_program(
        "create input cursor t schema (t long) ordered by ((t) desc); CREATE INPUT CURSOR u ORDERED BY (n DESC);
         CREATE CURSOR o AS SELECT n, x.t FROM u LEFT JOIN (SELECT t.t FROM t) x ON n = x.t;",
    );
    let disorder = page.cursor(CursorCommand::FetchAll).disorder.unwrap();
    assert_eq!((disorder.text.as_str(), disorder.row), ("t is out of order at line 3: 3 comes after 1.", 1));
    let loss = page.cursor(CursorCommand::Demonstrate).disorder.unwrap().demonstration.unwrap();
    assert_eq!((loss.right_rows, loss.lost_rows, loss.wrong_rows), (3, 2, 2));
    page.set_program(&disorder.repaired.unwrap());
    let rows = page.cursor(CursorCommand::FetchAll).result.page.rows;
    assert_eq!(rows, ["3", "2", "1"].map(|n| vec![Some(n.to_owned()); 2]));
}

#[test]
fn the_order_is_repaired_wherever_its_clause_stands() {
    for clauses in ["ORDERED BY (n) SCHEMA (n long)", "ORDERED BY n", "SCHEMA (n long) ORDERED BY n NULLS LAST"] {
        let mut page = Page::with_inputs(&[("t", "n\n2\n1\n")]);
        page.set_program(&format!("CREATE INPUT CURSOR t {clauses}; CREATE CURSOR o AS SELECT n FROM t;"));
        let repaired = page.cursor(CursorCommand::FetchAll).disorder.unwrap().repaired.unwrap();
        page.set_program(&repaired);
        let rows = page.cursor(CursorCommand::FetchAll).result.page.rows;
        assert_eq!(rows, ["1", "2"].map(|n| vec![Some(n.to_owned())]), "{repaired}");
    }
}

#[test]
fn a_cursor_that_fails_to_feed_a_window_is_an_error_of_the_program() {
    let mut page = Page::with_inputs(&[("t", "n\n2\n1\n")]);
    let top = "SELECT n, count(*) AS c FROM t GROUP BY n ORDER BY c DESC LIMIT 2;";
    page.set_program(&format!("CREATE INPUT CURSOR t ORDERED BY (n); {top}"));
    assert!(page.status().diagnostics[0].message.contains("out of order at line 3"));
    page.set_program(&format!("CREATE INPUT CURSOR t ORDERED BY (n DESC); {top}"));
    page.press(Transport::End);
    assert_eq!(page.shown(), "1 1 1, 2 2 1");
}
