//! Chooses an output's format from its file extension.

use std::path::Path;

use spoor_engine::Fault;

/// The formats that a command writes, each listed under its file extensions.
pub(crate) type Endings<F> = [(&'static str, F)];

/// Extensions that imply a format. A file with any other, such as `.out`, can hold anything.
const KNOWN: &str = "\
    spoor decl ltl ltlf trace words \
    csv tsv json jsonl ndjson xml yaml yml toml ini parquet arrow feather avro orc pb db sqlite sql \
    xes mxml ocel jsonocel xmlocel pnml apnml bpmn ptml dfg epml tpn \
    dot gv gml graphml gexf mmd puml tikz hoa aut smv pml prism jani scxml mona tlsf \
    svg svgz png jpg jpeg gif bmp tif tiff webp eps ps pdf \
    html htm xhtml md markdown rst adoc tex rtf doc docx odt xls xlsx ods ppt pptx \
    junit sarif tap trx ipynb py pkl pickle npy npz h5 onnx mat rds \
    gz zip tar tgz bz2 xz zst lz4 br 7z rar";

/// The extension for plain text, which is allowed for every format.
const PLAIN: &str = "txt";

pub(super) fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}

/// The format that the extension implies, or else the format `chosen` with a flag. It is an error
/// if the command cannot write that format, or if the two disagree.
pub(super) fn format<F: Copy + PartialEq>(
    path: &Path,
    endings: &Endings<F>,
    chosen: Option<F>,
) -> Result<Option<F>, Fault> {
    let name = if is_gzip(path) { path.with_extension("") } else { path.into() };
    let ending = name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_own = endings.iter().any(|&(own, _)| own == ending);
    if ending == PLAIN || !(is_own || KNOWN.split(' ').any(|known| known == ending)) {
        return Ok(chosen);
    }
    let fitting = endings.iter().filter(|(_, format)| chosen.is_none_or(|it| it == *format));
    if let Some(&(_, format)) = fitting.clone().find(|&&(own, _)| own == ending) {
        return Ok(Some(format));
    }
    let message = match is_own {
        true => format!("the ending `.{ending}` does not fit the format that was asked for"),
        false => format!("this command cannot write a `.{ending}` file"),
    };
    let mut names: Vec<_> = fitting.map(|(own, _)| format!("`.{own}`")).collect();
    names.dedup();
    let list = match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    };
    Err(Fault::new(message).in_file(path).hint(format!("end the name with {list}")))
}
