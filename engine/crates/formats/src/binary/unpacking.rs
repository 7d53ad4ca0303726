//! From the files that a host lends to those that hold rows, a step at a time.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use super::stream::Stream;
use super::{answer, members};
use crate::{File, Notice, Options, ReadError, Setting, Sheets, quoted};
use podium_data::limits::{ARCHIVE_DEPTH, ARCHIVE_FILES, UNPACKED_BYTES};
use podium_decoder_api::{Bytes, Chunks, Cursor, Decoders, Format, Job, Member, Workbook, too_large};

/// Of a member, to see whether it has the header of the others.
const FIRST_LINE_BYTES: usize = 4 << 10;
const CHUNK_BYTES: u64 = 1 << 20;
/// Deflate does no better than this.
const GZIP_RATIO: u64 = 1032;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    /// As CSV.
    Sheet,
    Columnar(Format),
}

#[derive(Default)]
pub struct Unpacked {
    pub files: Vec<(File, Content)>,
    pub sheets: Sheets,
    pub notices: Vec<Notice>,
}

pub struct Unpacking {
    decoders: Option<Arc<dyn Decoders>>,
    limit: Option<u64>,
    sheet: Option<String>,
    /// The name of the sheet has chosen a member of an archive.
    is_sheet_used: bool,
    /// Each with the number of archives around it.
    queue: VecDeque<(Packed, usize)>,
    task: Option<Task>,
    unpacked: Unpacked,
}

enum Packed {
    File(File),
    /// The name, and what a decoder makes of an archive.
    Inside(String, Stream),
}

/// Chunks that are taken one a step.
struct Task {
    name: String,
    chunks: Chunks,
    count: u64,
    kept: Vec<u8>,
    goal: Goal,
}

enum Goal {
    /// The size of a pipe, since an index is at the end.
    Size(Arc<dyn Bytes>, usize),
    /// To hold a file that is not read from start to end.
    Hold(usize),
    /// To refuse text that is too long before any of it is parsed.
    Measure(Box<dyn FnOnce(u64) -> Arc<dyn Bytes> + Send>),
    SheetNames,
    Sheet,
}

impl Unpacking {
    pub fn new(files: Vec<File>, options: &Options, decoders: Option<Arc<dyn Decoders>>) -> Self {
        Unpacking {
            decoders,
            limit: options.max_file_bytes,
            sheet: options.sheet.clone(),
            is_sheet_used: false,
            queue: files.into_iter().map(|file| (Packed::File(file), 0)).collect(),
            task: None,
            unpacked: Unpacked::default(),
        }
    }

    pub fn step(&mut self) -> Result<Option<Unpacked>, ReadError> {
        if let Some(task) = self.task.take() {
            return self.go_on(task).map(|()| None);
        }
        match self.queue.pop_front() {
            Some((Packed::File(file), depth)) => self.open(file, depth)?,
            Some((Packed::Inside(name, stream), depth)) => self.look_inside(name, stream, depth)?,
            None => return Ok(Some(std::mem::take(&mut self.unpacked))),
        }
        Ok(None)
    }

    fn begin(&mut self, name: String, chunks: Chunks, goal: Goal) {
        self.task = Some(Task { name, chunks, count: 0, kept: Vec::new(), goal });
    }

    /// For what is held in memory, there is a limit on any host.
    fn held_limit(&self) -> u64 {
        self.limit.unwrap_or(u64::MAX).min(UNPACKED_BYTES)
    }

    fn open(&mut self, file: File, depth: usize) -> Result<(), ReadError> {
        let head = file.exactly(0, Format::HEAD_BYTES)?;
        let Some(format) = Format::of(&head) else { return self.take_text(file, &head) };
        let refusal = || file.unreadable(&format!("its format is {}, which Podium does not read", format.name()));
        let decoders = self.decoders.clone().filter(|_| format.decoder().is_some()).ok_or_else(refusal)?;
        if file.bytes.size().is_none() && format != Format::Zstd {
            let chunks = chunks_of(Cursor::new(file.bytes.clone(), 0));
            self.begin(file.name, chunks, Goal::Size(file.bytes, depth));
            return Ok(());
        }
        self.decode(file, format, depth, decoders)
    }

    fn decode(
        &mut self,
        file: File,
        format: Format,
        depth: usize,
        decoders: Arc<dyn Decoders>,
    ) -> Result<(), ReadError> {
        let decoder = format.decoder().expect("other formats have been refused");
        if !decoders.is_ready(decoder).map_err(|why| file.unreadable(&why))? {
            self.queue.push_front((Packed::File(file), depth));
            return Ok(());
        }
        match format {
            Format::Zip | Format::Zstd if depth == ARCHIVE_DEPTH => {
                return Err(file.unreadable(&format!("archives are nested deeper than the limit of {ARCHIVE_DEPTH}")));
            }
            Format::Zip => self.open_zip(file, depth, decoders)?,
            Format::Zstd => {
                let stream =
                    Stream::new(decoders, Job::Unzstd { limit: self.limit.unwrap_or(u64::MAX) }, file.bytes, None);
                self.queue.push_front((Packed::Inside(file.name, stream), depth + 1));
            }
            Format::Workbook => {
                let name = self.sheet.clone().filter(|_| !self.is_sheet_used);
                let chunks = decoders.start(Job::Sheet { name, limit: self.held_limit() }, file.bytes);
                self.begin(file.name, chunks, Goal::SheetNames);
            }
            _ => self.unpacked.files.push((file, Content::Columnar(format))),
        }
        Ok(())
    }

    /// Gzip ends with its size, less any multiple of 4 GiB. A file that is cut short ends with anything, so a size that
    /// is too large is checked.
    fn take_text(&mut self, file: File, head: &[u8]) -> Result<(), ReadError> {
        let is_gzip = head.starts_with(&[0x1F, 0x8B]);
        // What is wrong with its data is the reader's to tell.
        let inflated = || MultiGzDecoder::new(Cursor::new(file.bytes.clone(), 0));
        let mut inside = Vec::new();
        if is_gzip
            && inflated().take(Format::HEAD_BYTES as u64).read_to_end(&mut inside).is_ok()
            && let Some(format) = Format::of(&inside)
        {
            return Err(file.unreadable(&format!("its format is {} inside gzip; unpack it first", format.name())));
        }
        if let Some((limit, size)) =
            self.limit.zip(file.bytes.size()).filter(|&(limit, size)| is_gzip && size * GZIP_RATIO > limit)
            && let Ok(stated) = file.exactly(size.saturating_sub(4), 4)?.try_into().map(u32::from_le_bytes)
            && (u64::from(stated) > limit || u64::from(stated) < size)
        {
            let chunks = chunks_of(inflated()).take_while(Result::is_ok);
            self.begin(file.name, Box::new(chunks), Goal::Measure(Box::new(|_| file.bytes)));
        } else {
            self.unpacked.files.push((file, Content::Text));
        }
        Ok(())
    }

    fn open_zip(&mut self, file: File, depth: usize, decoders: Arc<dyn Decoders>) -> Result<(), ReadError> {
        let listed: Vec<Member> =
            answer(&mut decoders.start(Job::ListZip, file.bytes.clone())).map_err(|why| file.unreadable(&why))?;
        if members::are_of_a_workbook(&listed) {
            return self.decode(file, Format::Workbook, depth, decoders);
        }
        let stream = |member: usize| {
            Stream::new(decoders.clone(), Job::Unzip { member }, file.bytes.clone(), Some(listed[member].size))
        };
        let all = members::files(&listed);
        let names: Vec<String> = all.iter().map(|&at| listed[at].name.clone()).collect();
        let keep =
            |test: &dyn Fn(&str) -> bool| Vec::from_iter(all.iter().copied().filter(|&at| test(&listed[at].name)));
        let named = keep(&|name| self.sheet.as_ref().is_some_and(|sheet| members::is_called(name, sheet)));
        self.is_sheet_used |= !named.is_empty();
        let chosen =
            [named, keep(&|name| !members::is_companion(name)), all.clone()].into_iter().find(|it| !it.is_empty());
        let chosen = chosen.ok_or_else(|| file.unreadable("the archive holds no file"))?;
        if chosen.len() > ARCHIVE_FILES {
            return Err(file.unreadable(&format!("it holds more files than the limit of {ARCHIVE_FILES}")));
        }
        let size = chosen.iter().fold(0u64, |sum, &at| sum.saturating_add(listed[at].size));
        if let Some(limit) = self.limit.filter(|&limit| size > limit) {
            return Err(file.unreadable(&too_large(limit)));
        }
        let first_line = |at: usize| {
            let head = stream(at).head(FIRST_LINE_BYTES).ok().filter(|head| Format::of(head).is_none())?;
            head.split(|byte| matches!(byte, b'\n' | b'\r')).next().filter(|line| line.len() > 1).map(<[u8]>::to_vec)
        };
        let (first, series) = (chosen[0], |at: usize| members::series(&listed[at].name));
        let are_alike = chosen.iter().all(|&at| series(at) == series(first))
            || first_line(first).is_some_and(|line| chosen.iter().all(|&at| first_line(at).as_ref() == Some(&line)));
        let is_misspelt = || {
            let may_hold_sheets =
                |&at: &usize| stream(at).head(Format::HEAD_BYTES).is_ok_and(|it| Format::of(&it).is_some());
            self.sheet.is_some() && !self.is_sheet_used && !chosen.iter().any(may_hold_sheets)
        };
        if !are_alike || is_misspelt() {
            return Err(ReadError::WhichSheet { asked: self.sheet.clone(), names, are_files: true });
        }
        if all.len() > 1 {
            let text = match chosen.len() {
                1 => format!("read {}, of {} files in the archive", quoted(&listed[first].name), all.len()),
                count => format!("read {count} of the {} files in the archive as one", all.len()),
            };
            self.unpacked.notices.extend((!self.is_sheet_used).then(|| Notice::new(text, Setting::Sheet)));
            self.unpacked.sheets = Sheets { names, chosen: (chosen.len() == 1).then(|| listed[first].name.clone()) };
        }
        for &at in chosen.iter().rev() {
            let name = format!("{}/{}", file.name, listed[at].name);
            self.queue.push_front((Packed::Inside(name, stream(at)), depth + 1));
        }
        Ok(())
    }

    fn look_inside(&mut self, name: String, stream: Stream, depth: usize) -> Result<(), ReadError> {
        let head = stream.head(Format::HEAD_BYTES).map_err(|why| ReadError::Unreadable { file: name.clone(), why })?;
        if Format::of(&head).is_some() {
            self.begin(name, stream.chunks(), Goal::Hold(depth));
        } else if stream.size.is_none() && self.limit.is_some() {
            let chunks = stream.chunks();
            self.begin(name, chunks, Goal::Measure(Box::new(|size| Arc::new(stream.with_size(size)))));
        } else {
            self.unpacked.files.push((File { name, bytes: Arc::new(stream) }, Content::Text));
        }
        Ok(())
    }

    fn go_on(&mut self, mut task: Task) -> Result<(), ReadError> {
        let unreadable = |why: String| ReadError::Unreadable { file: task.name.clone(), why };
        let Some(chunk) = task.chunks.next().transpose().map_err(unreadable)? else {
            self.finish(task);
            return Ok(());
        };
        task.count += chunk.len() as u64;
        match task.goal {
            Goal::Size(..) => {}
            Goal::Measure(_) if let Some(limit) = self.limit.filter(|&limit| task.count > limit) => {
                return Err(ReadError::FileTooLarge { limit });
            }
            Goal::Measure(_) => {}
            Goal::SheetNames if chunk.is_empty() => {}
            Goal::SheetNames => {
                self.note_sheets(serde_json::from_slice(&chunk).map_err(|_| unreadable(super::OUT_OF_STEP.into()))?)?;
                task.goal = Goal::Sheet;
            }
            _ if task.count > self.held_limit() || task.kept.try_reserve(chunk.len()).is_err() => {
                return Err(unreadable(too_large(self.held_limit())));
            }
            Goal::Hold(_) | Goal::Sheet => task.kept.extend(chunk),
        }
        self.task = Some(task);
        Ok(())
    }

    fn note_sheets(&mut self, Workbook { sheets: names, chosen }: Workbook) -> Result<(), ReadError> {
        let Some(name) = &chosen else {
            return Err(ReadError::WhichSheet { asked: self.sheet.clone(), names, are_files: false });
        };
        if names.len() > 1 && (self.sheet.is_none() || self.is_sheet_used) {
            let text = format!("read the sheet {}, of {} in the workbook", quoted(name), names.len());
            self.unpacked.notices.push(Notice::new(text, Setting::Sheet));
        }
        if self.unpacked.sheets.names.is_empty() {
            self.unpacked.sheets = Sheets { names, chosen };
        }
        Ok(())
    }

    fn finish(&mut self, Task { name, count, kept, goal, .. }: Task) {
        let mut again = |bytes, depth| self.queue.push_front((Packed::File(File { name: name.clone(), bytes }), depth));
        match goal {
            Goal::Size(bytes, depth) => again(Arc::new(WithSize(bytes, count)), depth),
            Goal::Hold(depth) => again(Arc::new(kept), depth),
            Goal::Measure(with_size) => {
                self.unpacked.files.push((File { name, bytes: with_size(count) }, Content::Text))
            }
            Goal::SheetNames | Goal::Sheet => {
                self.unpacked.files.push((File { name, bytes: Arc::new(kept) }, Content::Sheet))
            }
        }
    }
}

/// The first text in a file that may be an archive, if a few steps reach it.
pub fn first_text(file: File, options: &Options, decoders: Option<Arc<dyn Decoders>>) -> Option<File> {
    const MOST_STEPS: usize = 16;
    // With a limit, zstd would be measured first.
    let mut unpacking = Unpacking::new(vec![file], &Options { max_file_bytes: None, ..options.clone() }, decoders);
    (0..MOST_STEPS)
        .find_map(|_| match unpacking.step() {
            Ok(None) => unpacking.unpacked.files.pop().map(Some),
            Ok(Some(_)) | Err(_) => Some(None),
        })?
        .and_then(|(file, content)| (content == Content::Text).then_some(file))
}

fn chunks_of(mut reader: impl Read + Send + 'static) -> Chunks {
    Box::new(std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        match reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
            Ok(len) => (len > 0).then_some(Ok(chunk)),
            Err(error) => Some(Err(error.to_string())),
        }
    }))
}

/// A pipe that has been read to its end.
struct WithSize(Arc<dyn Bytes>, u64);

impl Bytes for WithSize {
    fn size(&self) -> Option<u64> {
        Some(self.1)
    }

    fn read(&self, offset: u64, most: usize) -> io::Result<Cow<'_, [u8]>> {
        if offset < self.1 { self.0.read(offset, most) } else { Ok(Cow::default()) }
    }
}
