//! Runs every example, and every snippet of the manual.
//!
//! A page's snippets run in order, in a copy of `examples/`:
//! - a `spoor` block is a spec, saved under the name in its first line if that is `# NAME.spoor`;
//! - in an `sh` block, each line that starts with `spoor ` is a command;
//! - `fails` after either word expects status 1;
//! - a `text output` block is an excerpt of what the last of them printed, with `…` for any text.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::sandbox::{CommandOutput, PROJECT, Sandbox, files_under};

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&Path::new(PROJECT).join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(Path::new(PROJECT).join("README.md"));
    pages
}

/// Each fenced block's info string and text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let (mut blocks, mut events) = (Vec::new(), Parser::new(page));
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let lines = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.to_string()),
                _ => None,
            });
            blocks.push((info.to_string(), lines.collect()));
        }
    }
    blocks
}

fn is_excerpt(excerpt: &str, ran: &CommandOutput) -> bool {
    let printed = format!("{}{}", ran.stdout, ran.stderr);
    let mut rest = printed.as_str();
    excerpt
        .split(['\n', '…'])
        .map(str::trim)
        .all(|piece| rest.find(piece).map(|start| rest = &rest[start + piece.len()..]).is_some())
}

/// Runs a page's snippets, and returns how many there were and what went wrong.
fn run_page(page: &Path) -> (usize, Vec<String>) {
    let (sandbox, mut ran, mut faults) = (Sandbox::with_examples(), Vec::new(), Vec::new());
    for (info, text) in blocks(&fs::read_to_string(page).unwrap()) {
        let status = i32::from(info.ends_with(" fails"));
        let commands = match info.trim_end_matches(" fails") {
            "spoor" => {
                let name = text.lines().next().and_then(|line| line.strip_prefix("# "));
                let name = name.filter(|name| name.ends_with(".spoor") && !name.contains(' '));
                let name = name.unwrap_or("snippet.spoor");
                sandbox.write(name, &text);
                vec![format!("spoor run {name}")]
            }
            "sh" => {
                let text = text.replace("\\\n", " ");
                text.lines().filter(|line| line.starts_with("spoor ")).map(Into::into).collect()
            }
            "text output" if !is_excerpt(&text, ran.last().unwrap()) => {
                let last = ran.last().unwrap();
                faults.push(format!("{}: this\n{text}is not in\n{last}", page.display()));
                continue;
            }
            _ => continue,
        };
        for command in commands {
            let result = sandbox.run(&command);
            if result.status != status {
                faults.push(format!("{}: `{command}` of\n{text}gave\n{result}", page.display()));
            }
            ran.push(result);
        }
    }
    (ran.len(), faults)
}

#[test]
fn every_snippet_runs() {
    let (counts, faults): (Vec<_>, Vec<_>) = pages().iter().map(|page| run_page(page)).unzip();
    assert!(counts.iter().sum::<usize>() > 30, "the snippets were not found");
    assert!(faults.concat().is_empty(), "{}", faults.concat().join("\n"));
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        let words: String = heading.trim_start_matches('#').trim().chars().filter(kept).collect();
        words.to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for page in pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, section) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            if !(file.contains("://") || target.exists() && (section.is_empty() || has_section())) {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_example_passes_without_a_warning_and_is_formatted() {
    let sandbox = Sandbox::with_examples();
    let ran = sandbox.run("spoor run examples").ends_with(0).says("assertions passed");
    assert_eq!(ran.stderr, "");
    sandbox.run("spoor fmt --check examples").ends_with(0);
}
