//! A segment's rows as bytes. Only the process that wrote them reads them, so the layout may change freely.

use podium_data::{Cell, Field, Micros, Pool, Table};

const WORD: usize = size_of::<u64>();

/// The table's pool has never been swept. The times come first, so that they can be read alone; this gives their size.
pub fn encode(table: &Table, out: &mut Vec<u8>) -> usize {
    table.times.iter().for_each(|times| pack(times.iter().copied(), out));
    let time_bytes = out.len();
    pack(table.lines.iter().map(|&line| line as i64), out);
    table.columns.iter().for_each(|cells| pack(cells.iter().map(|cell| cell.0), out));
    let texts = (0..table.pool.code_limit()).map(|code| table.pool.text(Cell(code as i64)));
    out.extend((texts.len() as u64).to_le_bytes());
    pack(texts.clone().map(|text| text.len() as i64), out);
    texts.for_each(|text| out.extend(text.as_bytes()));
    time_bytes
}

pub fn decode_times(mut bytes: &[u8], rows: usize) -> Vec<Micros> {
    unpack(&mut bytes, rows).collect()
}

pub fn decode(mut bytes: &[u8], rows: usize, fields: &[Field], is_timed: bool) -> Table {
    let bytes = &mut bytes;
    let times = is_timed.then(|| unpack(bytes, rows).collect());
    let lines = unpack(bytes, rows).map(|line| line as u64).collect();
    let columns = fields.iter().map(|_| unpack(bytes, rows).map(Cell).collect()).collect();
    let count = word(take(bytes, WORD)) as usize;
    let lengths = unpack(bytes, count);
    let mut texts = str::from_utf8(bytes).expect("they were strings");
    let mut pool = Pool::with_capacity(count);
    for length in lengths {
        let text;
        (text, texts) = texts.split_at(length as usize);
        pool.intern(text);
    }
    Table { fields: fields.to_vec(), columns, pool, times, lines }
}

/// Each value is its distance above a base, in as few bytes as the farthest needs. The base itself stands for NULL.
fn pack(values: impl Iterator<Item = i64> + Clone, out: &mut Vec<u8>) {
    let present = values.clone().filter(|&value| value != Cell::NULL.0);
    let (least, most) = present.fold((i64::MAX, i64::MIN), |(least, most), it| (least.min(it), most.max(it)));
    // NULL is the one base that no value can equal, where they span every other number.
    let (base, width) = match most.abs_diff(least).checked_add(1) {
        _ if least > most => (0, 0),
        Some(farthest) => (least.wrapping_sub(1), WORD - farthest.leading_zeros() as usize / 8),
        None => (Cell::NULL.0, WORD),
    };
    out.extend(base.to_le_bytes());
    out.push(width as u8);
    for value in values {
        let distance = if value == Cell::NULL.0 { 0 } else { value.wrapping_sub(base) };
        out.extend(distance.to_le_bytes());
        out.truncate(out.len() - (WORD - width));
    }
    // So that the last value can be read as a whole word too.
    out.extend([0; WORD]);
}

fn unpack<'a>(bytes: &mut &'a [u8], count: usize) -> impl Iterator<Item = i64> + use<'a> {
    let (base, width) = (word(take(bytes, WORD)) as i64, usize::from(take(bytes, 1)[0]));
    let (packed, mask) = (take(bytes, count * width + WORD), ((1u128 << (8 * width)) - 1) as u64);
    (0..count).map(move |index| match word(&packed[index * width..]) & mask {
        0 => Cell::NULL.0,
        distance => base.wrapping_add(distance as i64),
    })
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
    bytes.split_off(..count).expect("a segment is read whole")
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(*bytes.first_chunk().expect("each list is padded"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_whatever_they_span() {
        let null = Cell::NULL.0;
        let lists: [&[i64]; 8] = [
            &[],
            &[null, null],
            &[5, 5],
            &[0, 254, null],
            &[0, 255, null],
            &[i64::MIN, null, i64::MAX - 1],
            &[i64::MIN, 0, null, i64::MAX],
            &[null - 1, null, null + 1],
        ];
        for list in lists {
            let mut bytes = Vec::new();
            pack(list.iter().copied(), &mut bytes);
            assert_eq!(Vec::from_iter(unpack(&mut &bytes[..], list.len())), list);
        }
    }
}
