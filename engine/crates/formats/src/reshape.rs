//! Changes to tables that have been read.

use std::ops::Range;

use podium_data::{Cell, Table, Type};

/// Adds rows to a table that has the same fields, or has no rows yet.
pub fn append_rows(from: &Table, rows: Range<usize>, to: &mut Table) {
    if to.is_empty() {
        *to = Table::blank(&from.fields, false);
    }
    // Where strings repeat, each is looked up once.
    let mut imported = vec![Cell::NULL; Some(from.pool.code_limit()).filter(|&codes| codes <= rows.len()).unwrap_or(0)];
    for ((column, cells), field) in to.columns.iter_mut().zip(&from.columns).zip(&from.fields) {
        if !matches!(field.ty, Type::Text | Type::Decimal { .. }) {
            column.extend(&cells[rows.clone()]);
            continue;
        }
        column.extend(cells[rows.clone()].iter().map(|&cell| {
            match usize::try_from(cell.0)
                .ok()
                .filter(|_| field.ty == Type::Text)
                .and_then(|code| imported.get_mut(code))
            {
                Some(known) if !known.is_null() => *known,
                Some(known) => {
                    *known = to.pool.import(cell, field.ty, &from.pool);
                    *known
                }
                None => to.pool.import(cell, field.ty, &from.pool),
            }
        }));
    }
    if let Some(times) = &from.times {
        to.times.get_or_insert_default().extend(&times[rows.clone()]);
    }
    to.lines.extend(&from.lines[rows]);
}

/// Keeps the rows whose flag is set.
pub fn retain_rows(table: &mut Table, kept: &[bool]) {
    fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
        let mut flags = kept.iter();
        items.retain(|_| flags.next() == Some(&true));
    }
    if kept.contains(&false) {
        table.columns.iter_mut().for_each(|column| retain(column, kept));
        table.times.iter_mut().for_each(|times| retain(times, kept));
        retain(&mut table.lines, kept);
    }
}
