//! Bytes to text in which every line ends with `\n`.

use std::io::Write;

use encoding_rs::DecoderResult;
pub use encoding_rs::Encoding;
use flate2::write::MultiGzDecoder;

use super::row::count_lines;
use super::{ReadError, Setting};

const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
/// Bytes decoded at a time, so that the text is still in the cache when it is split.
const STEP_BYTES: usize = 64 << 10;

pub fn encoding_named(label: Option<&str>) -> Result<&'static Encoding, ReadError> {
    let label = label.unwrap_or("utf-8");
    let message = format!("`{label}` is not the name of an encoding");
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or(ReadError::BadSetting { setting: Setting::Encoding, message })
}

/// Passes bytes on in steps, unzipped if they are gzip.
pub enum Unzip {
    /// Too few bytes have come to tell.
    Undecided(Vec<u8>),
    Plain,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
}

type Step<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), ReadError>;

impl Unzip {
    pub fn new() -> Self {
        Unzip::Undecided(Vec::new())
    }

    pub fn push(&mut self, mut bytes: &[u8], step: Step) -> Result<(), ReadError> {
        match self {
            Unzip::Undecided(first) => {
                let (wanted, rest) = bytes.split_at(bytes.len().min(GZIP_MAGIC.len() - first.len()));
                first.extend(wanted);
                if first.len() < GZIP_MAGIC.len() && GZIP_MAGIC.starts_with(first) {
                    return Ok(());
                }
                let first = std::mem::take(first);
                *self =
                    if first == GZIP_MAGIC { Unzip::Gzip(Box::new(MultiGzDecoder::new(vec![]))) } else { Unzip::Plain };
                self.push(&first, step)?;
                self.push(rest, step)
            }
            Unzip::Plain => bytes.chunks(STEP_BYTES).try_for_each(step),
            Unzip::Gzip(decoder) => {
                while !bytes.is_empty() {
                    let taken = decoder.write(bytes).map_err(damaged)?;
                    bytes = &bytes[taken..];
                    decoder.flush().map_err(damaged)?;
                    step(decoder.get_ref())?;
                    decoder.get_mut().clear();
                }
                Ok(())
            }
        }
    }

    pub fn finish(&mut self, step: Step) -> Result<(), ReadError> {
        match self {
            Unzip::Undecided(first) => step(first),
            Unzip::Plain => Ok(()),
            Unzip::Gzip(decoder) => {
                decoder.try_finish().map_err(damaged)?;
                step(decoder.get_ref())
            }
        }
    }
}

fn damaged(error: std::io::Error) -> ReadError {
    ReadError::Gzip(error.to_string())
}

pub struct Decoder {
    codec: encoding_rs::Decoder,
    /// The last character was `\r`, so a `\n` next belongs to it.
    after_return: bool,
    /// Of the first invalid bytes. They become U+FFFD, and the format decides whether that will do.
    pub fault: Option<ReadError>,
}

impl Decoder {
    pub fn new(encoding: &'static Encoding) -> Self {
        Decoder { codec: encoding.new_decoder(), after_return: false, fault: None }
    }

    /// Appends to `text`, which starts on the line `line`.
    pub fn decode(&mut self, mut bytes: &[u8], last: bool, text: &mut String, line: u64) {
        loop {
            let start = text.len();
            text.reserve(self.codec.max_utf8_buffer_length_without_replacement(bytes.len()).expect("steps are small"));
            let (outcome, taken) = self.codec.decode_to_string_without_replacement(bytes, text, last);
            let invalid_up_to = (outcome != DecoderResult::InputEmpty).then_some(taken);
            text.extend(invalid_up_to.map(|_| char::REPLACEMENT_CHARACTER));
            self.unify_line_ends(text, start);
            let Some(taken) = invalid_up_to else { return };
            let encoding = self.codec.encoding().name();
            self.fault.get_or_insert_with(|| ReadError::Undecodable { line: line + count_lines(text), encoding });
            bytes = &bytes[taken..];
        }
    }

    fn unify_line_ends(&mut self, text: &mut String, start: usize) {
        if text.len() == start || !self.after_return && memchr::memchr(b'\r', &text.as_bytes()[start..]).is_none() {
            return;
        }
        let added = text.split_off(start);
        for (index, part) in added.split('\r').enumerate() {
            if index > 0 {
                text.push('\n');
            }
            text.push_str(if index > 0 || self.after_return { part.strip_prefix('\n').unwrap_or(part) } else { part });
        }
        self.after_return = added.ends_with('\r');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(label: &str, bytes: &[u8], step: usize) -> Result<String, String> {
        let run = || {
            let (mut decoder, mut text) = (Decoder::new(encoding_named(Some(label))?), String::new());
            bytes.chunks(step).for_each(|bytes| decoder.decode(bytes, false, &mut text, 1));
            decoder.decode(&[], true, &mut text, 1);
            decoder.fault.map_or(Ok(text), Err)
        };
        run().map_err(|error| error.to_string())
    }

    #[test]
    fn utf8_is_read_in_chunks_of_any_size() {
        for step in 1..20 {
            assert_eq!(decoded("UTF-8", "\u{FEFF}é\r\n😀\u{FEFF}".as_bytes(), step).unwrap(), "é\n😀\u{FEFF}");
            for bytes in [&b"a\r\n\xE9b\nc"[..], b"a\n\xF0\x9F"] {
                assert!(decoded("utf8", bytes, step).unwrap_err().starts_with("line 2 is not valid UTF-8 text"));
            }
        }
    }

    #[test]
    fn other_encodings_are_read_by_their_name_or_their_mark() {
        for outcome in [decoded("windows-1252", b"\xE9", 9), decoded("utf-8", b"\xFF\xFE\xE9\0", 9)] {
            assert_eq!(outcome.unwrap(), "é");
        }
    }
}
