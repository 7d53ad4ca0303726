use super::Cell;

/// `1` for a row that comes and `-1` for one that goes.
pub type Sign = i8;

/// Changes to a relation, column by column. Arrival, expiry and correction are all rows with a sign.
///
/// The rows are valid one after another: a row only goes if it is present, and an update is the old row going
/// before the new one comes. They need not be net, so a row may come and go within one batch.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub columns: Vec<Vec<Cell>>,
    pub signs: Vec<Sign>,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Batch { columns: vec![Vec::new(); width], signs: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.signs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.signs.is_empty()
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.signs.clear();
    }

    /// Cells beyond the batch's width are ignored.
    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>, sign: Sign) {
        self.columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        self.signs.push(sign);
    }

    /// The other has the same columns.
    #[inline]
    pub fn append(&mut self, other: &Batch) {
        if !other.is_empty() {
            self.columns.iter_mut().zip(&other.columns).for_each(|(column, cells)| extend(column, cells));
            extend(&mut self.signs, &other.signs);
        }
    }

    pub fn row(&self, index: usize) -> impl Iterator<Item = Cell> + Clone {
        self.columns.iter().map(move |column| column[index])
    }
}

/// As `extend_from_slice`, which calls `memcpy`. For an item or two, that call is most of the cost.
#[inline]
pub fn extend<T: Copy>(items: &mut Vec<T>, more: &[T]) {
    match *more {
        [] => {}
        [only] => items.push(only),
        [first, second] => items.extend([first, second]),
        _ => items.extend_from_slice(more),
    }
}

/// What an input row or a script's output asks of a window. The numbers are CCL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Insert = 1,
    Update = 3,
    Delete = 5,
    Upsert = 7,
    SafeDelete = 13,
}

impl Opcode {
    const SPELLINGS: [(Opcode, &str, &str); 5] = [
        (Opcode::Insert, "insert", "i"),
        (Opcode::Update, "update", "u"),
        (Opcode::Delete, "delete", "d"),
        (Opcode::Upsert, "upsert", "p"),
        (Opcode::SafeDelete, "safedelete", "s"),
    ];

    /// From its name or letter, in any letter case.
    pub fn parse(text: &str) -> Option<Opcode> {
        let spelled = |name: &str| text.trim().eq_ignore_ascii_case(name);
        Self::SPELLINGS.iter().find(|(_, name, letter)| spelled(name) || spelled(letter)).map(|found| found.0)
    }

    pub fn from_number(number: i64) -> Option<Opcode> {
        Self::SPELLINGS.iter().map(|found| found.0).find(|&opcode| opcode as i64 == number)
    }

    pub fn name(self) -> &'static str {
        Self::SPELLINGS.iter().find(|found| found.0 == self).expect("every opcode is spelled").1
    }

    pub fn removes(self) -> bool {
        matches!(self, Opcode::Delete | Opcode::SafeDelete)
    }
}
