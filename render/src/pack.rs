//! Compresses data for a page. `unpack` in `assets/listing.js` reads it back.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{Markup, PreEscaped, html};
use serde::Serialize;

/// Makes a `<script>` element of this `class` that holds `data` as deflated JSON in Base64. Base64
/// has no characters that are special in HTML, so the text needs no escaping.
pub(crate) fn pack(class: &str, data: &impl Serialize) -> Markup {
    let json = serde_json::to_vec(data).expect("the data has no map with keys other than strings");
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let bytes = encoder.write_all(&json).and_then(|()| encoder.finish());
    let text = BASE64_STANDARD.encode(bytes.expect("writing to memory does not fail"));
    html! { script class=(class) type="application/octet-stream" { (PreEscaped(text)) } }
}
