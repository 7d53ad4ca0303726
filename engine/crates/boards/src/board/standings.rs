//! The boards as a flow has them now.

use std::collections::HashMap;
use std::ops::Range;

use podium_data::zones::TimeZone;
use podium_data::{Batch, Cell, RowOrder, Value};
use podium_language::expr::{Evaluator, FaultCounting};
use podium_language::plan::{Plan, RankKind};
use podium_model::BoardView;
use podium_operators::flow::Flow;
use podium_operators::ops::rank::Ranking;

use super::layout::Layout;
use crate::dates::pinned;
use crate::show;

/// The most boards that one can choose among.
pub const BOARDS_LISTED: usize = 1000;

/// Gives some rows of a hidden output.
pub type Pages<'a> = &'a dyn Fn(usize, Range<usize>) -> Vec<Vec<Value>>;

#[derive(Clone, Debug)]
pub struct Standing {
    /// Unique among all the boards, even where a program puts one name on a board twice.
    pub key: String,
    pub rank: u32,
    /// One for each column of [`Layout::rows`].
    pub values: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Standings {
    pub partition: Vec<Value>,
    pub rows: Vec<Standing>,
    pub runners_up: Vec<Standing>,
    pub kept: Tally,
    pub all: Tally,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub rows: usize,
    pub total: Option<Value>,
}

/// A row found wherever it is, with the rows on either side.
pub struct Place {
    pub rank: u32,
    pub values: Vec<Value>,
    pub above: Option<Vec<Value>>,
    pub below: Option<Vec<Value>>,
}

pub fn pick(values: &[Value], columns: &[usize]) -> Vec<Value> {
    columns.iter().map(|&column| values[column].clone()).collect()
}

/// Text that differs wherever the values do.
pub fn key_of(values: &[Value]) -> String {
    let part = |value: &Value| match value {
        Value::Null => "\\0".to_owned(),
        _ => value.to_string().replace('\\', "\\\\").replace('|', "\\|"),
    };
    values.iter().map(part).collect::<Vec<_>>().join("|")
}

impl Layout {
    /// The columns that tell a row from all others.
    pub fn key_columns(&self) -> Vec<usize> {
        [&self.partition[..], &self.identity].concat()
    }

    pub fn heading(&self, plan: &Plan) -> String {
        Vec::from_iter(self.who.iter().map(|&column| plan.outputs[self.rows].fields[column].name.as_str())).join(" · ")
    }

    pub fn who_of(&self, values: &[Value], zone: &TimeZone) -> String {
        if self.who.is_empty() { "all".to_owned() } else { self.label_of(values, &self.who, zone) }
    }

    pub fn label_of(&self, row: &[Value], columns: &[usize], zone: &TimeZone) -> String {
        self.label(&pick(row, columns), columns, zone)
    }

    pub fn title_of(&self, partition: &[Value], zone: &TimeZone) -> String {
        self.label(partition, &self.partition, zone)
    }

    fn label(&self, values: &[Value], columns: &[usize], zone: &TimeZone) -> String {
        let label = |(value, &column): (&Value, &usize)| show::label(&pinned(value.clone(), self.dates[column]), zone);
        values.iter().zip(columns).map(label).collect::<Vec<_>>().join(" · ")
    }

    /// Which boards a view wants and, if it chooses one, the titles of all.
    pub fn wanted(&self, page: Pages, view: &BoardView, zone: &TimeZone) -> (Range<usize>, Vec<String>) {
        let Some(only) = &view.only else { return (0..view.boards as usize, Vec::new()) };
        let titles: Vec<String> =
            page(self.kept, 0..BOARDS_LISTED).iter().map(|row| self.title_of(row, zone)).collect();
        let chosen = titles.iter().position(|title| title == only || only.is_empty() || self.partition.is_empty());
        (chosen.map_or(0..0, |board| board..board + 1), titles)
    }

    pub fn measure_of<'a>(&self, values: &'a [Value]) -> &'a Value {
        self.measure.map_or(&Value::Null, |column| &values[column])
    }

    pub fn board_count(&self, flow: &Flow) -> usize {
        flow.row_count(self.kept)
    }

    /// Some of the boards, each with some of its rows and up to `runners_up` of those below its cut.
    pub fn standings(
        &self,
        flow: &mut Flow,
        boards: Range<usize>,
        rows: Range<usize>,
        runners_up: usize,
    ) -> Vec<Standings> {
        let partitions =
            flow.page(self.kept, boards.clone()).into_iter().map(|row| key_of(&row[..self.partition.len()]));
        let below = self.runners_up(flow, runners_up, partitions.collect());
        self.standings_from(&|output, rows| flow.page(output, rows), boards, rows, below)
    }

    /// `below` has the runners-up by the key of their partition.
    pub fn standings_from(
        &self,
        page: Pages,
        boards: Range<usize>,
        rows: Range<usize>,
        mut below: HashMap<String, Vec<Vec<Value>>>,
    ) -> Vec<Standings> {
        let split = |mut row: Vec<Value>| {
            let mut tally = row.split_off(self.partition.len()).into_iter();
            let rows = tally.next().as_ref().and_then(show::to_float).unwrap_or(0.0) as usize;
            (row, Tally { rows, total: tally.next() })
        };
        let kept: Vec<_> = page(self.kept, 0..boards.end).into_iter().map(split).collect();
        let all = page(self.all, 0..if self.below_cut.is_some() { boards.end } else { usize::MAX });
        let mut all: HashMap<_, _> = all.into_iter().map(split).map(|(key, tally)| (key_of(&key), tally)).collect();

        let mut first: usize = kept.iter().take(boards.start).map(|(_, tally)| tally.rows).sum();
        let board = |(partition, kept): (Vec<Value>, Tally)| {
            let shown = page(self.rows, first + rows.start.min(kept.rows)..first + rows.end.min(kept.rows));
            first += kept.rows;
            let mut copies = HashMap::new();
            let mut standing = |(place, values): (usize, Vec<Value>)| {
                let key = key_of(&pick(&values, &self.key_columns()));
                let copy = *copies.entry(key.clone()).and_modify(|copy| *copy += 1).or_insert(1);
                let key = if copy == 1 { key } else { format!("{key}\\{copy}") };
                Standing { key, rank: self.rank_at(place, &values), values }
            };
            let key = key_of(&partition);
            Standings {
                rows: (rows.start..).zip(shown).map(&mut standing).collect(),
                runners_up: (kept.rows..).zip(below.remove(&key).unwrap_or_default()).map(standing).collect(),
                all: all.remove(&key).unwrap_or_default(),
                partition,
                kept,
            }
        };
        kept.into_iter().skip(boards.start).map(board).collect()
    }

    fn rank_at(&self, place: usize, values: &[Value]) -> u32 {
        match self.rank.map(|(column, kind)| (&values[column], kind)) {
            Some((&Value::Int(rank), RankKind::Place)) => rank as u32 + 1,
            Some((&Value::Int(rank), _)) => rank as u32,
            _ => self.offset.saturating_add(place as u32 + 1),
        }
    }

    /// By the key of their partition, for these partitions.
    fn runners_up(&self, flow: &mut Flow, count: usize, partitions: Vec<String>) -> HashMap<String, Vec<Vec<Value>>> {
        let mut found: HashMap<_, Vec<_>> = partitions.into_iter().map(|key| (key, Vec::new())).collect();
        if count > 0 {
            let rows = self.rows_below_cut(flow, &|ranking, flow, batch| {
                ranking.runners_up(count, flow.pool()).into_iter().for_each(|row| batch.push(row, 1));
            });
            for index in 0..rows.len() {
                let values = self.values(flow, &rows, index);
                found.entry(key_of(&pick(&values, &self.partition))).and_modify(|rows| rows.push(values));
            }
        }
        found
    }

    /// Takes rows from the ranking, and works out their columns. They are in no result, so their faults do not count.
    fn rows_below_cut(&self, flow: &mut Flow, take: &dyn Fn(&Ranking, &Flow, &mut Batch)) -> Batch {
        let plan = flow.plan().clone();
        let exprs = &plan.outputs[self.rows].columns;
        let mut rows = Batch::new(exprs.len());
        let Some([above @ .., node]) = self.below_cut.as_deref() else { return rows };
        let Some((ranking, layout)) = flow.operator::<Ranking>(*node) else { return rows };
        let mut taken = Batch::new(layout.len());
        take(ranking, flow, &mut taken);
        let Some(taken) = above.iter().rev().try_fold(taken, |rows, &node| flow.preview(node, rows)) else {
            return rows;
        };
        let layout = flow.layout(plan.outputs[self.rows].node).to_vec();
        let position = |_, index| layout.binary_search(&index).expect("the board's own output asked for the column");
        let mut evaluator = Evaluator::new(&plan.exprs, exprs, &position, &mut flow.env_mut().pool);
        evaluator.counting = FaultCounting::Never;
        evaluator.run(&taken, flow.env_mut());
        rows.columns = (0..exprs.len()).map(|root| evaluator.output(root, &taken).to_vec()).collect();
        rows.signs = taken.signs;
        rows
    }

    fn values(&self, flow: &Flow, rows: &Batch, index: usize) -> Vec<Value> {
        let fields = &flow.plan().outputs[self.rows].fields;
        rows.row(index).zip(fields).map(|(cell, field)| flow.pool().value(cell, field.ty)).collect()
    }

    /// Finds the row with these values in the key columns, however far below the cut. It reads every row.
    pub fn place(&self, flow: &mut Flow, key: &[Value]) -> Option<Place> {
        let mut rows =
            self.rows_below_cut(flow, &|ranking, _, batch| ranking.below_cut().for_each(|row| batch.push(row, 1)));
        let shown_from = rows.len();
        flow.visit_rows(self.rows, 0..usize::MAX, &mut |row| rows.push(row.iter().copied(), 1));
        let wanted: Vec<(usize, Cell)> = self
            .key_columns()
            .into_iter()
            .zip(key)
            .map(|(column, value)| (column, flow.env_mut().pool.cell(value)))
            .collect();
        let has =
            |cells: &[(usize, Cell)], row: usize| cells.iter().all(|&(column, cell)| rows.columns[column][row] == cell);
        let own = (shown_from..rows.len()).chain(0..shown_from).find(|&row| has(&wanted, row))?;

        let pool = flow.pool();
        let by = |order: &RowOrder, a: usize, b: usize| {
            order.compare_by(|at| (rows.columns[at][a], rows.columns[at][b]), pool)
        };
        let compare = |a: &usize, b: &usize| by(&self.order, *a, *b).then(a.cmp(b));
        let rivals = (0..rows.len()).filter(|&row| row != own && has(&wanted[..self.partition.len()], row));
        let (mut better, worse): (Vec<usize>, Vec<usize>) = rivals.partition(|row| compare(row, &own).is_lt());
        let (above, below) = (better.iter().copied().max_by(compare), worse.into_iter().min_by(compare));

        let values = self.values(flow, &rows, own);
        let ties = RowOrder(self.order.0[..self.tied_by].to_vec());
        let rank = match self.rank {
            _ if own >= shown_from => self.rank_at(better.len(), &values),
            Some((_, kind @ (RankKind::Rank | RankKind::DenseRank))) => {
                better.retain(|&row| by(&ties, row, own).is_lt());
                if kind == RankKind::DenseRank {
                    better.sort_unstable_by(compare);
                    better.dedup_by(|a, b| by(&ties, *a, *b).is_eq());
                }
                better.len() as u32 + 1
            }
            _ => better.len() as u32 + 1,
        };
        let [above, below] = [above, below].map(|row| Some(self.values(flow, &rows, row?)));
        Some(Place { rank, values, above, below })
    }
}
