//! The shape of a line of values. A frame has one for each row, so it is a short text, and not a list of numbers.

const HIGHEST: f64 = 74.0;
const LOWEST_LETTER: u8 = b'0';
const GAP: u8 = b' ';

messages! {
    #[derive(Default)]
    pub struct Trend(String);
}

impl Trend {
    /// It is scaled from its least value to its greatest, unless that would make a drama of nothing.
    pub fn of(values: &[Option<f64>]) -> Self {
        let (low, high) =
            values.iter().flatten().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let span = (high - low).max(high.abs().max(low.abs()) / 4.0).max(f64::MIN_POSITIVE);
        let letter = |value: f64| LOWEST_LETTER + (HIGHEST * (0.5 + (value - low.midpoint(high)) / span)).round() as u8;
        Trend(values.iter().map(|value| char::from(value.map_or(GAP, letter))).collect())
    }

    /// From 0 to 1, and `None` in a gap.
    pub fn heights(&self) -> Vec<Option<f64>> {
        self.0.bytes().map(|letter| Some(f64::from(letter.checked_sub(LOWEST_LETTER)?) / HIGHEST)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_change_fills_the_height_and_a_slight_one_does_not() {
        assert_eq!(
            Trend::of(&[Some(0.0), None, Some(5.0), Some(10.0)]).heights(),
            [Some(0.0), None, Some(0.5), Some(1.0)]
        );
        assert_eq!(Trend::of(&[Some(1000.0), Some(1001.0)]).heights(), [Some(0.5); 2]);
    }
}
