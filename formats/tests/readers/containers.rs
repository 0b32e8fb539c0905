//! Compressed files, archives and workbooks.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{describe, lines, load, sample};

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let stored = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
        archive.start_file(*name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Builds a workbook from each sheet's name and XML. Cell style 1 is a date.
pub(crate) fn workbook(sheets: &[(&str, &[u8])]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    let (mut names, mut links, mut paths) = (String::new(), String::new(), Vec::new());
    for (name, _) in sheets {
        names += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
        paths.push(format!("xl/worksheets/{name}.xml"));
    }
    let root = link("book", "officeDocument", "xl/workbook.xml");
    let parts = [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{names}</sheets></workbook>"#),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#
                .into(),
        ),
    ];
    let parts = parts.iter().map(|(name, text)| (*name, text.as_bytes()));
    let sheets = paths.iter().zip(sheets).map(|(path, sheet)| (path.as_str(), sheet.1));
    zip(&parts.chain(sheets).collect::<Vec<_>>())
}

#[test]
fn a_container_reads_as_its_content_does() {
    for bytes in [sample("orders.csv"), sample("orders.xes"), crate::parquet::files()[0].clone()] {
        let expected = lines(&load("log", &bytes, &[]).unwrap());
        let archive = zip(&[("log", &gzip(&bytes)), ("__MACOSX/._log", b"\0")]);
        for packed in [gzip(&bytes), zstd(&bytes), zip(&[("log", &bytes)]), archive] {
            assert_eq!(lines(&load("log", packed, &[]).unwrap()), expected);
        }
    }
}

#[test]
fn an_archive_reads_as_a_folder_does() {
    let archive = zip(&[("runs/b.csv", b"activity\nstop\n"), ("runs/a.csv", b"activity\ngo\n")]);
    assert_eq!(lines(&load("runs.zip", archive, &[]).unwrap()), ["a: go", "b: stop"]);

    let nested = (0..4).fold(sample("orders.csv"), |bytes, _| gzip(&bytes));
    assert!(load("log", nested, &[]).unwrap_err().message.contains("nested past the limit"));
}

#[test]
fn a_container_that_is_cut_short_or_damaged_is_refused() {
    let text = sample("orders.csv");
    for bytes in [gzip(&text), zstd(&text), zip(&[("log", &text)])] {
        for length in 4..bytes.len() {
            assert!(load("log", &bytes[..length], &[]).is_err(), "{length} bytes");
        }
    }
    let mut bytes = gzip(&text);
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(load("log", bytes, &[]).is_err());
}

#[test]
fn workbooks() {
    let log = sample("sheet.xml");
    let notes =
        r#"<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row></sheetData></worksheet>"#;
    let read = |sheets: &[(&str, &[u8])], settings| {
        describe(&load("book.xlsx", workbook(sheets), settings))
    };
    let two_logs = [("March", log.as_slice()), ("April", &log)];
    let outcomes = [
        read(&[("Notes", notes.as_bytes()), ("March", &log)], &[]),
        read(&two_logs, &[]),
        read(&two_logs, &["sheet=april"]),
        read(&two_logs, &["sheet=May"]),
        read(&[("March", &log[..log.len() / 2])], &[]),
    ];
    insta::assert_snapshot!(outcomes.join("\n"));
}
