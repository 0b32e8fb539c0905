//! Checks that the tree-sitter grammar gives the same nodes as this parser, for specs that this
//! parser accepts. `.ci/grammars` generates the tree-sitter parser and runs this test.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spoor_dsl::syntax::{AutomatonLineKind, Body, ExprKind, File};
use spoor_dsl::{Span, parse};
use spoor_model::rng::Rng;
use spoor_model::spelling::RESERVED;

/// Tree-sitter's names for nodes, with their first and last bytes.
type Pieces = BTreeSet<(usize, usize, String)>;

/// The nodes that only tree-sitter has, or that are not always expressions.
const UNCOMPARED: &str = "source_file traces_block automaton_block parameters arguments option \
    group bound label end propositions attributes attribute identifier string escape number \
    boolean wildcard wait comment";

#[test]
#[ignore = "needs the tree-sitter program"]
fn tree_sitter_agrees_on_examples_docs_and_their_mutations() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut specs: Vec<_> = written_specs(&root).into_iter().map(parse).collect();
    specs.retain(|file| file.diagnostics.is_empty());
    assert!(specs.len() > 15, "found only {} specs", specs.len());
    specs.extend(mutations(&specs, 3000));

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tree-sitter");
    fs::create_dir_all(&folder).unwrap();
    let mut command = Command::new("tree-sitter");
    command.arg("parse").current_dir(root.join("grammar/tree-sitter"));
    for (index, file) in specs.iter().enumerate() {
        let path = folder.join(format!("{index}.spoor"));
        fs::write(&path, &*file.text).unwrap();
        command.arg(path);
    }
    let output = command.output().expect("tree-sitter is on the PATH");
    let printed = format!("\n{}", String::from_utf8(output.stdout).unwrap());
    let trees: Vec<_> = printed.split("\n(").skip(1).collect();
    assert_eq!(trees.len(), specs.len(), "{}", String::from_utf8_lossy(&output.stderr));
    for (file, tree) in specs.iter().zip(trees) {
        assert_eq!(theirs(&file.text, tree), ours(file), "in this spec:\n{}", file.text);
    }
    assert!(output.status.success());
}

/// Every spec in the repository: in files, in the manual and in the grammar's corpus.
fn written_specs(root: &Path) -> Vec<String> {
    let listed = Command::new("git").args(["ls-files", "-z"]).current_dir(root).output().unwrap();
    let mut specs = Vec::new();
    for path in String::from_utf8(listed.stdout).unwrap().split('\0').map(PathBuf::from) {
        let read = || fs::read_to_string(root.join(&path)).unwrap();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("spoor") => specs.push(read()),
            Some("md") => specs.extend(read().split("```spoor").skip(1).map(|block| {
                block.split_once('\n').unwrap().1.split_once("```").unwrap().0.to_owned()
            })),
            Some("txt") if path.starts_with("grammar") => {
                for case in read().split("=\n\n").skip(1) {
                    // A case that must fail has no tree.
                    let (spec, tree) = case.split_once("\n---").unwrap();
                    let has_tree = tree.trim_start().starts_with('(');
                    assert_eq!(parse(spec).diagnostics.is_empty(), has_tree, "{spec}");
                    specs.push(spec.to_owned());
                }
            }
            _ => {}
        }
    }
    specs
}

/// Statements with a few tokens replaced or added. Only the results that still parse are kept.
fn mutations(specs: &[File], count: usize) -> Vec<File> {
    let statements: Vec<&str> = specs
        .iter()
        .flat_map(|file| file.statements.iter().map(|statement| file.slice(statement.span)))
        .filter(|text| text.len() < 400)
        .collect();
    let tokens = specs.iter().flat_map(|file| file.tokens().iter().map(|&(_, at)| file.slice(at)));
    let tokens = tokens.filter(|token| token.len() < 8).chain(RESERVED.iter().copied());
    let tokens = Vec::from_iter(tokens.chain(["\r\n", "\u{A0}"]).collect::<BTreeSet<_>>());
    let mut rng = Rng::new(1);
    let mutate = || {
        let mut file = parse(rng.pick(&statements));
        for _ in 0..=rng.below(3) {
            let Span { start, end } = rng.pick(file.tokens()).1;
            let new = if rng.chance(0.2) { "\n" } else { rng.pick(&tokens) };
            let (gap, rest) = (rng.pick(&["", " "]), rng.pick(&[start, end]));
            file = parse([&file.text[..start], gap, new, gap, &file.text[rest..]].concat());
        }
        file
    };
    std::iter::repeat_with(mutate).filter(|file| file.diagnostics.is_empty()).take(count).collect()
}

fn ours(file: &File) -> Pieces {
    let mut pieces = Pieces::new();
    let mut add = |span: Span, kind: &str| _ = pieces.insert((span.start, span.end, kind.into()));
    for statement in &file.statements {
        let class = if statement.keyword.declares() { "declaration" } else { "statement" };
        add(statement.span, &format!("{}_{class}", statement.keyword.word()));
        match &statement.body {
            Body::Traces(block) => block.lines().iter().for_each(|line| {
                add(line.span, "trace");
                line.steps.iter().for_each(|step| add(step.span, "step"));
            }),
            Body::Automaton(lines) => lines.iter().for_each(|line| match line.kind {
                AutomatonLineKind::Start(_) => add(line.span, "start"),
                AutomatonLineKind::Clock(_) => add(line.span, "clock"),
                AutomatonLineKind::Symbols(_) => add(line.span, "symbols"),
                AutomatonLineKind::Count { .. } => add(line.span, "count"),
                AutomatonLineKind::Edge { .. } => add(line.span, "edge"),
            }),
            _ => {}
        }
        for expr in &statement.exprs {
            let kind = match expr.kind {
                ExprKind::Last => "last",
                ExprKind::Unary(..) => "unary",
                ExprKind::Binary(..) => "binary",
                ExprKind::Compare(..) => "comparison",
                ExprKind::Where(..) | ExprKind::Without(..) | ExprKind::By(..) => "filter",
                ExprKind::Arithmetic(..) => "arithmetic",
                ExprKind::Field(..) => "field",
                ExprKind::As(..) => "named_step",
                ExprKind::Call(..) => "call",
                ExprKind::List(_) => "list",
                ExprKind::Labelled(..) => "named_item",
                _ => continue,
            };
            add(expr.span, kind);
        }
    }
    pieces
}

/// Reads lines such as `left: (unary [0, 5] - [0, 8]`, whose columns count bytes.
fn theirs(text: &str, tree: &str) -> Pieces {
    let starts: Vec<_> =
        [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let piece = |line: &str| {
        let (kind, range) = line.split_once('(')?.1.split_once(" [")?;
        let numbers = range.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        let [row, column, end_row, end_column] = numbers.collect::<Vec<usize>>()[..] else {
            return None;
        };
        Some((starts[row] + column, starts[end_row] + end_column, kind.to_owned()))
    };
    let compared = |kind: &str| !UNCOMPARED.split(' ').any(|other| other == kind);
    tree.lines().filter_map(piece).filter(|(.., kind)| compared(kind)).collect()
}
