//! The Language Server Protocol, on tower-lsp.
//!
//! All handlers share one thread, and interleave wherever they await. So a handler stores an edit
//! before its first await, computation runs on other threads, and requests to the editor are sent
//! from tasks that cannot be cancelled.

mod capabilities;
mod commands;
mod convert;
mod edits;
mod framing;
mod locator;
mod message;
mod notices;
mod notifier;
mod offers;
mod perform;
mod positions;
mod preferences;
mod prelude;
mod progress;
mod repeats;
mod server;
mod session;
mod transport;

use std::io;

use server::Server;
use tower_lsp::LspService;

/// Serves an editor on standard input and output until the editor exits or disconnects. Returns
/// whether the editor asked for a shutdown first. Threads are left running, so the process should
/// then end.
pub fn serve() -> io::Result<bool> {
    let (service, socket) = LspService::build(Server::new)
        .custom_method("spoor/picture", Server::picture)
        .custom_method("spoor/timeline", Server::timeline)
        .custom_method("spoor/logView", Server::log_view)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .finish();
    transport::run(service, socket)
}
