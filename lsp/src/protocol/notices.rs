//! Messages and questions that the editor shows to the user.

use std::sync::LazyLock;

use regex::Regex;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{MessageActionItem, MessageType};

const APPLY: &str = "Apply";
const CANCEL: &str = "Cancel";

pub(super) async fn show(client: &Client, level: MessageType, message: &str) {
    client.show_message(level, text(message)).await;
}

/// Asks whether to apply a change. Fails if the editor cannot ask questions.
pub(super) async fn confirm(client: &Client, question: &str) -> Result<bool> {
    let button =
        |title: &str| MessageActionItem { title: title.into(), properties: Default::default() };
    let buttons = Some([APPLY, CANCEL].map(button).into());
    let answer = client.show_message_request(MessageType::INFO, text(question), buttons).await?;
    Ok(answer.is_some_and(|button| button.title == APPLY))
}

fn text(message: &str) -> String {
    format!("Spoor: {}", without_links(message))
}

/// VS Code turns `[text](command:…)` in a notification into a link. A name from a log must not
/// become one.
pub(super) fn without_links(message: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\]\(([A-Za-z]+:)").expect("the pattern is valid"));
    LINK.replace_all(message, "] ($1").into()
}
