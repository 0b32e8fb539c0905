//! The server's process, and the messages to and from it.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The timeout, which only a failing test reaches.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Connection {
    pub(crate) process: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    log: Option<JoinHandle<String>>,
}

impl Connection {
    pub(crate) fn new(folder: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
        command.args(["lsp", "--stdio"]).current_dir(folder);
        // With these variables, anything that the server writes to the user's folders ends up in
        // the project.
        command.env("HOME", folder).env("TMPDIR", folder).env_remove("XDG_CACHE_HOME");
        // With huge pages, the server's memory grows in steps of 2 MB, and one step looks like a
        // leak.
        command.env("MIMALLOC_ALLOW_THP", "0");
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = piped.spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        let errors = process.stderr.take().unwrap();
        let log = thread::spawn(|| std::io::read_to_string(errors).unwrap());
        Self { input: process.stdin.take(), process, messages, log: Some(log) }
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(&framed(message.to_string()));
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn receive(&self, deadline: Instant) -> Value {
        let left = deadline.checked_duration_since(Instant::now()).expect("it never happened");
        self.messages.recv_timeout(left).expect("the server said no more")
    }

    pub(crate) fn hang_up(&mut self) {
        self.input = None;
    }

    pub(crate) fn exit_status(&mut self) -> i32 {
        exit_status(&mut self.process)
    }
}

pub(crate) fn exit_status(process: &mut Child) -> i32 {
    let deadline = Instant::now() + PATIENCE;
    while process.try_wait().unwrap().is_none() {
        assert!(Instant::now() < deadline, "the server lingers");
        thread::sleep(Duration::from_millis(5));
    }
    process.wait().unwrap().code().unwrap()
}

/// The server survives a panic, so every test ends by looking for one in its log.
impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        let log = self.log.take().unwrap().join().unwrap();
        eprint!("{log}");
        assert!(thread::panicking() || log.is_empty(), "the server complained");
    }
}

/// A message's body with its header.
pub(crate) fn framed(body: impl AsRef<[u8]>) -> Vec<u8> {
    let header = format!("Content-Length: {}\r\n\r\n", body.as_ref().len());
    [header.as_bytes(), body.as_ref()].concat()
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers: Vec<_> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: "))?;
    let mut body = vec![0; length.parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
