//! Reads a pipe on a background thread, since reading blocks.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::Duration;

use super::source::{ReadStatus, Source, unpacked};
use crate::error::Result;

/// The most bytes that are read at a time, and how many such blocks are read ahead.
const BLOCK: usize = 64 << 10;
const BLOCKS: usize = 16;

type Block = io::Result<Vec<u8>>;

pub(super) struct Pipe {
    blocks: Receiver<Block>,
    /// A block that has been received but not yet returned.
    next: Option<Block>,
}

impl Pipe {
    /// `open` may block, as it does on a named pipe that has no writer yet.
    pub(super) fn new(
        open: impl FnOnce() -> io::Result<Box<dyn Read + Send>> + Send + 'static,
    ) -> Result<Self> {
        let (sender, blocks) = sync_channel(BLOCKS);
        std::thread::Builder::new().name("pipe".into()).spawn(move || {
            if let Err(error) = open().and_then(|reader| send_all(reader, &sender)) {
                _ = sender.send(Err(error));
            }
        })?;
        Ok(Self { blocks, next: None })
    }
}

impl Source for Pipe {
    fn read(&mut self, bytes: &mut Vec<u8>, most: usize) -> Result<ReadStatus> {
        let before = bytes.len();
        while bytes.len() - before < most {
            match self.next.take().map_or_else(|| self.blocks.try_recv(), Ok) {
                Ok(Ok(block)) => bytes.extend(block),
                Ok(Err(error)) if bytes.len() == before => return Err(error.into()),
                Err(TryRecvError::Empty) if bytes.len() == before => {
                    return Ok(ReadStatus::Waiting);
                }
                Err(_) if bytes.len() == before => return Ok(ReadStatus::Ended),
                other => {
                    self.next = other.ok();
                    break;
                }
            }
        }
        Ok(ReadStatus::More)
    }

    fn wait(&mut self, longest: Duration) {
        self.next = self.next.take().or_else(|| self.blocks.recv_timeout(longest).ok());
    }
}

fn send_all(reader: Box<dyn Read + Send>, sender: &SyncSender<Block>) -> io::Result<()> {
    let (mut reader, mut block) = (unpacked(reader)?.0, vec![0; BLOCK]);
    loop {
        match reader.read(&mut block) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            Ok(count) if count > 0 && sender.send(Ok(block[..count].to_vec())).is_ok() => {}
            Ok(_) => return Ok(()),
        }
    }
}
