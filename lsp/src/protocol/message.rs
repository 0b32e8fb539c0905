//! Parses the body of a message as JSON-RPC, or returns the error that the protocol requires.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::{Map, Value};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// Replaces a byte that is not UTF-8. Like that byte, it takes one column in either encoding.
const SUBSTITUTE: &str = "\\u001a";

pub(super) enum Message {
    /// A request, or a notification if it has no id.
    Request(Request),
    /// The editor's response to a request from the server.
    Response(Response),
    /// The error to send back for a message that is neither.
    Invalid(Response),
}

impl Message {
    pub(super) fn parse(body: &[u8]) -> Self {
        let body = replace_lone_surrogates(body);
        let text =
            str::from_utf8(&body).map_or_else(|_| replace_bad_bytes(&body).into(), Cow::from);
        let is_utf8 = matches!(text, Cow::Borrowed(_));
        match serde_json::from_str(&text) {
            Ok(Value::Object(fields)) => Self::from_fields(fields, is_utf8),
            Ok(Value::Array(_)) => invalid(None, "the protocol does not allow batches of messages"),
            Ok(_) => invalid(None, "a message must be a JSON object"),
            Err(error) => Self::unreadable(format!("the message is not valid JSON: {error}")),
        }
    }

    pub(super) fn unreadable(reason: String) -> Self {
        parse_error(Id::Null, reason)
    }

    fn from_fields(mut fields: Map<String, Value>, is_utf8: bool) -> Self {
        let has = |key| fields.contains_key(key);
        let (has_id, is_response) = (has("id"), !has("method") && (has("result") || has("error")));
        let mut take = |key| fields.remove(key).unwrap_or_default();
        let id = serde_json::from_value(take("id")).ok().filter(|id| *id != Id::Null);
        // A response is never answered, however malformed it is, as that could go on for ever.
        if is_response {
            let result = match take("error") {
                Value::Null => Ok(take("result")),
                error => Err(serde_json::from_value(error).unwrap_or(Error::internal_error())),
            };
            return Self::Response(Response::from_parts(id.unwrap_or_default(), result));
        }
        if has_id && id.is_none() {
            return invalid(None, "the `id` must be an integer or a string");
        }
        if take("jsonrpc") != "2.0" {
            return invalid(id, "the message must have `\"jsonrpc\": \"2.0\"`");
        }
        let Value::String(method) = take("method") else {
            return invalid(id, "the message must have a `method` that is a string");
        };
        let request = match take("params") {
            Value::Null => Request::build(method),
            params @ (Value::Object(_) | Value::Array(_)) => Request::build(method).params(params),
            _ => return invalid(id, "the `params` must be an object or an array"),
        };
        match id {
            // A notification is accepted even with bad bytes. It may be an edit, and dropping that
            // would leave the server checking the wrong text.
            None => Self::Request(request.finish()),
            Some(id) if is_utf8 => Self::Request(request.id(id).finish()),
            Some(id) => parse_error(id, "the message is not valid UTF-8".into()),
        }
    }
}

fn parse_error(id: Id, reason: String) -> Message {
    let error = Error { message: reason.into(), ..Error::parse_error() };
    Message::Invalid(Response::from_error(id, error))
}

fn invalid(id: Option<Id>, reason: &'static str) -> Message {
    let error = Error { message: reason.into(), ..Error::invalid_request() };
    Message::Invalid(Response::from_error(id.unwrap_or_default(), error))
}

/// An editor's buffer can hold half of a surrogate pair, which JSON allows and a Rust string does
/// not. U+FFFD takes the same number of columns, so later positions stay right.
fn replace_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    static SURROGATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u)
            \\\\                                            # an escaped backslash
            | \\u (?i: d[89ab][0-9a-f]{2} ) \\u (?i: d[c-f][0-9a-f]{2} )  # a whole pair
            | ( \\u (?i: d[89a-f][0-9a-f]{2} )              # a half, escaped
              | \xED [\xA0-\xBF] [\x80-\xBF] )              # a half, encoded as if it were UTF-8";
        Regex::new(pattern).expect("the pattern is valid")
    });
    SURROGATE.replace_all(json, |found: &Captures<'_>| match found.get(1) {
        Some(_) => "\u{fffd}".into(),
        None => found[0].to_vec(),
    })
}

fn replace_bad_bytes(json: &[u8]) -> String {
    let chunks = json.utf8_chunks();
    chunks.map(|it| it.valid().to_owned() + &SUBSTITUTE.repeat(it.invalid().len())).collect()
}
