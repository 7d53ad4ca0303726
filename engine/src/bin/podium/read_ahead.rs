//! Reads a file on another core, a few pieces ahead of the rows that are being played.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use podium_formats::{Description, Piece, ReadError, Scan, ScanRequest, TableSource};
use podium_runtime::read_piece;

const PIECES_AHEAD: usize = 2;

/// A program may merge hundreds of files, and further threads would only take memory.
static STARTED: AtomicUsize = AtomicUsize::new(0);

pub fn read_ahead(source: Arc<dyn TableSource>) -> Arc<dyn TableSource> {
    Arc::new(Source(source))
}

struct Source(Arc<dyn TableSource>);

impl TableSource for Source {
    fn description(&self) -> &Description {
        self.0.description()
    }

    fn scan(&self, request: &ScanRequest) -> Result<Box<dyn Scan>, ReadError> {
        let mut scan = self.0.scan(request)?;
        let spare_cores = thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        if STARTED.fetch_add(1, Ordering::Relaxed) >= spare_cores {
            return Ok(scan);
        }
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        thread::spawn(move || {
            loop {
                let read = read_piece(&mut *scan).map(|(piece, is_last)| (piece, is_last, scan.progress()));
                let goes_on = matches!(read, Ok((_, false, _)));
                if sender.send(read).is_err() || !goes_on {
                    return;
                }
            }
        });
        Ok(Box::new(Ahead { pieces, piece: Piece::default(), progress: 0.0 }))
    }
}

struct Ahead {
    /// Each with whether it is the last, and the progress after it.
    pieces: Receiver<Result<(Piece, bool, f64), ReadError>>,
    piece: Piece,
    progress: f64,
}

impl Scan for Ahead {
    fn step(&mut self) -> Result<bool, ReadError> {
        let is_last;
        (self.piece, is_last, self.progress) = self.pieces.recv().expect("the reader goes on to the end")?;
        Ok(is_last)
    }

    /// Each step brings a whole piece, which must be taken before the next.
    fn held_bytes(&self) -> usize {
        usize::MAX
    }

    fn take(&mut self) -> Piece {
        std::mem::take(&mut self.piece)
    }

    fn progress(&self) -> f64 {
        self.progress
    }
}
