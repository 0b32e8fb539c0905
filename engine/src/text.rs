//! Makes users' text fit to quote in a message.

use spoor_model::spelling;

/// `text` on one line, safe to print, and cut after `width` characters.
pub fn one_line(text: &str, width: usize) -> String {
    let joined =
        text.lines().map(str::trim).flat_map(|line| [" ", line]).skip(1).flat_map(str::chars);
    let mut chars = joined.map(|c| if c == '\t' { ' ' } else { c });
    let kept: String = chars.by_ref().take(width).collect();
    spelling::visible(&kept) + if chars.next().is_some() { "…" } else { "" }
}
