//! Runs a spec, and reads its pages.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::ZlibDecoder;
use serde_json::Value;
use spoor_dsl::{Location, check, parse};
use spoor_engine::{Disk, Engine, Inline, Run, builtins};
use spoor_model::Budget;
use spoor_render::{Link, panel};

pub(crate) fn run(spec: &str) -> Run {
    let program = check(Path::new("spec.spoor"), parse(Arc::from(spec)), &Disk, builtins());
    Engine::default().run(Arc::new(program), &mut Inline(Budget::default()))
}

/// The panel for the statement that contains `text`.
pub(crate) fn panel_at(run: &Run, text: &str) -> String {
    let file = &run.program.root().file;
    let link = |location: &Location| {
        let Location::Spec(_, span) = location else { return None };
        let (line, column) = file.position(span.start);
        Some(Link {
            uri: "file:///spec.spoor".into(),
            line: line as u32 - 1,
            character: column as u32 - 1,
        })
    };
    let id = run.program.statement_at(file.text.find(text).unwrap()).unwrap();
    panel(run, id, &link).unwrap().html
}

/// Each element of this name, from its start tag to before its end tag.
pub(crate) fn elements<'a>(html: &'a str, name: &str) -> Vec<&'a str> {
    let element = |(start, _)| html[start..].split(&format!("</{name}>")).next().unwrap();
    html.match_indices(&format!("<{name}")).map(element).collect()
}

/// What a reader sees, without the pictures.
pub(crate) fn words(html: &str) -> String {
    let mut html = html.to_owned();
    for name in ["style", "script", "template", "svg", "pre", "nav"] {
        while let Some(start) = html.find(&format!("<{name}")) {
            let end = start + html[start..].find(&format!("</{name}>")).unwrap();
            html.replace_range(start..end, "");
        }
    }
    let piece = |piece: &str| {
        let (tag, text) = piece.split_once('>').unwrap_or_default();
        match tag.split(' ').next().unwrap() {
            "section" => format!("\n────{text}"),
            "p" | "h1" | "h2" | "li" | "tr" | "dt" | "summary" | "figcaption" | "footer"
            | "div" => format!("\n{text}"),
            "td" | "th" | "dd" | "/span" | "/code" | "/button" | "/option" => format!(" {text}"),
            _ => text.into(),
        }
    };
    let text: String = html.split('<').map(piece).collect();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    unescaped(&text)
}

/// The data that a page has packed in its elements of this class, such as `index` or `chunk`.
pub(crate) fn unpacked(page: &str, class: &str) -> Vec<Value> {
    let unpack = |script: &str| {
        let (_, text) =
            script.strip_prefix(&format!("<script class=\"{class}\""))?.split_once('>')?;
        let bytes = BASE64_STANDARD.decode(text).unwrap();
        Some(serde_json::from_reader(ZlibDecoder::new(&bytes[..])).unwrap())
    };
    elements(page, "script").into_iter().filter_map(unpack).collect()
}

/// The data of each timeline that is directly in the HTML of a page or a panel, not in a chunk.
pub(crate) fn timelines(html: &str) -> Vec<Value> {
    let data = |rest: &str| serde_json::from_str(&unescaped(rest.split('"').next().unwrap()));
    html.split("data-timeline=\"").skip(1).map(|rest| data(rest).unwrap()).collect()
}

fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}
