//! Runs a spec, and reads its pages.

use std::path::Path;
use std::sync::Arc;

use spoor_dsl::{Location, check, parse};
use spoor_engine::{Disk, Engine, Inline, Run, builtins};
use spoor_model::Budget;
use spoor_render::{Link, panel};

pub(crate) fn run(spec: &str) -> Run {
    let program = check(Path::new("spec.spoor"), parse(Arc::from(spec)), &Disk, builtins());
    Engine::default().run(Arc::new(program), &mut Inline(Budget::default()))
}

/// The panel for the statement that holds `text`.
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
    for name in ["style", "script", "template", "svg", "nav"] {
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
            "td" | "th" | "dd" | "/span" | "/code" | "/button" => format!(" {text}"),
            _ => text.into(),
        }
    };
    let text: String = html.split('<').map(piece).collect();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

pub(crate) fn listings(page: &str) -> Vec<serde_json::Value> {
    let data = elements(page, "script")
        .into_iter()
        .filter_map(|it| it.strip_prefix(r#"<script type="application/json">"#));
    data.map(|json| serde_json::from_str(json).unwrap()).collect()
}
