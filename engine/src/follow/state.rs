//! The state file, in which `follow` saves its position in each log and its pending obligations.
//!
//! The file has a line with the version, a checksum of the rest, a hash of the rules and the logs,
//! and then each log's state in postcard's encoding. That encoding has no field names, so any
//! change to a saved type needs a new version, and code that reads the old version.

use spoor_formats::live::Position;
use xxhash_rust::xxh3::xxh3_128;

use super::log::Progress;
use crate::fault::Fault;

const HEADING: &str = "spoor follow state, version ";
const VERSION: &str = "1";
const START_AGAIN: &str = "name another file, or delete this one to read the logs from their start";

/// Encodes the state. `spec` describes the logs and rules that are followed.
pub(super) fn encode(spec: &str, logs: &[(Position, &Progress)]) -> Result<Vec<u8>, Fault> {
    let body = postcard::to_stdvec(&(xxh3_128(spec.as_bytes()), logs)).map_err(|_| Fault::bug())?;
    Ok([format!("{HEADING}{VERSION}\n").as_bytes(), &xxh3_128(&body).to_le_bytes(), &body].concat())
}

pub(super) fn decode(spec: &str, bytes: &[u8]) -> Result<Vec<(Position, Progress)>, Fault> {
    let foreign = || {
        Fault::new("this is not a state that `spoor follow` has saved").hint("name another file")
    };
    let rest = bytes.strip_prefix(HEADING.as_bytes()).ok_or_else(foreign)?;
    let damaged = || Fault::new("this state is damaged").hint(START_AGAIN);
    let (version, rest) =
        rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)?);
    match str::from_utf8(version) {
        Ok(VERSION) => {}
        Ok(other) if other.parse::<u32>().is_ok() => {
            let message = format!("this state has version {other}, which is from a later release");
            return Err(Fault::new(message).hint("update Spoor"));
        }
        _ => return Err(damaged()),
    }
    let (checksum, body) = rest[1..].split_first_chunk().ok_or_else(damaged)?;
    if u128::from_le_bytes(*checksum) != xxh3_128(body) {
        return Err(damaged());
    }
    match postcard::take_from_bytes::<u128>(body).map_err(|_| damaged())? {
        (hash, logs) if hash == xxh3_128(spec.as_bytes()) => {
            postcard::from_bytes(logs).map_err(|_| damaged())
        }
        _ => Err(Fault::new("this state is from another spec: its rules or its logs differ")
            .hint(START_AGAIN)),
    }
}
