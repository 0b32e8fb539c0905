//! Carries messages between standard input and output and the handlers.
//!
//! This takes the place of tower-lsp's own loop, which ends at the first message that it cannot
//! read, does not end at `exit`, and leaves unknown `$/` requests unanswered.

use std::io::{self, BufWriter};
use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LspService};

use super::framing::{self, Reader};
use super::message::Message;
use super::server::Server;
use super::session::bug;

/// The most requests that run at once. Further requests are queued, and can still be cancelled.
const THREADS: usize = 64;

/// How long the server waits, before it exits, for the editor to read the last messages.
const LAST_WRITE: Duration = Duration::from_secs(1);

#[derive(Serialize)]
#[serde(untagged)]
enum Outgoing {
    Request(Request),
    Response(Response),
}

/// Serves the editor until it exits or disconnects. Returns whether it asked for a shutdown first.
pub(super) fn run(service: LspService<Server>, socket: ClientSocket) -> io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(THREADS)
        .build()?;
    let (input, (output, written)) = (start_reading()?, start_writing()?);
    let was_shut_down = runtime.block_on(dispatch(service, socket, input, output));
    // Dropping the runtime would wait for the work that is still going on.
    runtime.shutdown_background();
    _ = written.recv_timeout(LAST_WRITE);
    Ok(was_shut_down)
}

fn start_reading() -> io::Result<UnboundedReceiver<Message>> {
    let (sender, messages) = unbounded_channel();
    thread::Builder::new().spawn(move || {
        Reader::new(io::stdin().lock())
            .map(|body| body.map_or_else(Message::unreadable, |body| Message::parse(&body)))
            .all(|message| sender.send(message).is_ok())
    })?;
    Ok(messages)
}

/// Starts the writer thread. The receiver gets a result once all senders are dropped and their
/// messages are written, or when a write fails.
fn start_writing() -> io::Result<(Sender<Outgoing>, Receiver<io::Result<()>>)> {
    let ((output, messages), (sender, written)) = (mpsc::channel(), mpsc::channel());
    thread::Builder::new().spawn(move || {
        let mut stdout = BufWriter::new(io::stdout().lock());
        let write = |message| framing::write(&mut stdout, &serde_json::to_vec(&message)?);
        _ = sender.send(messages.into_iter().try_for_each(write));
    })?;
    Ok((output, written))
}

async fn dispatch(
    mut service: LspService<Server>,
    socket: ClientSocket,
    mut input: UnboundedReceiver<Message>,
    output: Sender<Outgoing>,
) -> bool {
    let (requests, mut responses) = socket.split();
    let to_editor = output.clone();
    tokio::spawn(requests.map(move |it| _ = to_editor.send(Outgoing::Request(it))).collect::<()>());
    let respond = move |response| _ = output.send(Outgoing::Response(response));
    let (mut unanswered, mut was_shut_down) = (JoinSet::new(), false);
    while let Some(message) = input.recv().await {
        match message {
            Message::Invalid(error) => respond(error),
            Message::Response(response) => _ = responses.send(response).await,
            Message::Request(request) if request.method() == "exit" => return was_shut_down,
            Message::Request(request) => {
                was_shut_down |= request.method() == "shutdown" && request.id().is_some();
                let (response, respond) = (call(&mut service, request), respond.clone());
                let mut work = response.map(|response| response.map(respond)).boxed();
                // Each handler runs up to its first await before the next message is looked at.
                if (&mut work).now_or_never().is_none() {
                    unanswered.spawn(work);
                }
            }
        }
        while unanswered.try_join_next().is_some() {}
    }
    unanswered.join_all().await;
    was_shut_down
}

/// Every request gets a response, even if its handler panics. A notification gets none.
fn call(
    service: &mut LspService<Server>,
    request: Request,
) -> impl Future<Output = Option<Response>> + use<> {
    let id = request.id().cloned();
    let request = match (request.method(), &id) {
        // Some editors send empty parameters, which tower-lsp refuses.
        ("shutdown", Some(id)) => Some(Request::build("shutdown").id(id.clone()).finish()),
        // A `shutdown` without an id is not a request, but tower-lsp would still shut down.
        ("shutdown", None) => None,
        (method, Some(_)) if method.starts_with("$/") => None,
        _ => Some(request),
    };
    let handler = request.map(|request| AssertUnwindSafe(service.call(request)).catch_unwind());
    async move {
        let error = match handler {
            None => Error::method_not_found(),
            Some(handler) => match handler.await {
                Ok(Ok(response)) => return response,
                _ => bug(),
            },
        };
        Some(Response::from_error(id?, error))
    }
}
