//! What the readers of a cell's time and of a log's stamp share: taking bytes from the front of a text.

pub trait Scanner<'a>: Sized {
    fn rest(&mut self) -> &mut &'a [u8];

    /// Takes nothing if `parse` fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = *self.rest();
        let parsed = parse(self);
        if parsed.is_none() {
            *self.rest() = before;
        }
        parsed
    }

    #[inline]
    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let all = *self.rest();
        let (taken, rest) = all.split_at(all.iter().take_while(|byte| test(byte)).count());
        *self.rest() = rest;
        taken
    }

    #[inline]
    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (first, rest) = self.rest().split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first))?;
        *self.rest() = rest;
        Some(*first)
    }

    /// The place, from 1, of the name that the next word spells or abbreviates.
    fn name_among(&mut self, names: &[&str]) -> Option<i8> {
        self.attempt(|scan| {
            let word = Some(scan.take_while(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
            let is_spelled =
                |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
            Some(names.iter().position(is_spelled)? as i8 + 1)
        })
    }
}
