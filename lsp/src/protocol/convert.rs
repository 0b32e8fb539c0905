//! Converts answers to the protocol's types.

use spoor_dsl::Severity;
use tower_lsp::lsp_types::*;

use super::locator::{Locator, viewed_line};
use super::positions::{Encoding, LineIndex};
use super::preferences::Preferences;
use crate::answers::{self, Class, Completion, Entry, Highlight, Page};

pub(super) const TOKEN_TYPES: [(Class, SemanticTokenType); 12] = [
    (Class::Comment, SemanticTokenType::COMMENT),
    (Class::Keyword, SemanticTokenType::KEYWORD),
    (Class::Operator, SemanticTokenType::OPERATOR),
    (Class::Number, SemanticTokenType::NUMBER),
    (Class::String, SemanticTokenType::STRING),
    (Class::Data, SemanticTokenType::TYPE),
    (Class::Formula, SemanticTokenType::MACRO),
    (Class::Function, SemanticTokenType::FUNCTION),
    (Class::Parameter, SemanticTokenType::PARAMETER),
    (Class::Proposition, SemanticTokenType::VARIABLE),
    (Class::Attribute, SemanticTokenType::PROPERTY),
    (Class::Member, SemanticTokenType::ENUM_MEMBER),
];

pub(super) const TOKEN_MODIFIERS: [SemanticTokenModifier; 2] =
    [SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY];

pub(super) fn with_hint(message: &str, hint: Option<&str>) -> String {
    hint.map_or(message.into(), |hint| format!("{message}\n{hint}"))
}

pub(super) fn diagnostic(
    found: &spoor_dsl::Diagnostic,
    locator: &Locator<'_>,
    preferences: &Preferences,
) -> Diagnostic {
    let related = found.related.iter().filter_map(|related| {
        let location = locator.location(&related.location)?;
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let mut related: Vec<_> = related.collect();
    // A failure's message ends with its first trace. That trace is removed if the list of traces is
    // shown right after the message.
    let lists_related = preferences.diagnostics_in_hover || !preferences.related_information;
    let repeated = related.first().filter(|_| lists_related).map(|it| format!(". {}", it.message));
    let headline = repeated.and_then(|end| found.message.strip_suffix(&end));
    let mut message = with_hint(headline.unwrap_or(&found.message), found.hint.as_deref());
    if !preferences.related_information {
        message.extend(related.drain(..).map(related_line));
    }
    Diagnostic {
        range: locator.lines().range(found.span),
        severity: Some(match found.severity {
            Severity::Error | Severity::Failure => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        source: Some("spoor".into()),
        message,
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}

/// Formats a related location as a line of the message, for an editor that cannot link to it.
fn related_line(related: DiagnosticRelatedInformation) -> String {
    let Location { uri, range } = related.location;
    let path = uri.to_file_path().unwrap_or_else(|()| uri.path().into());
    let line = viewed_line(&uri).map_or(range.start.line + 1, |(_, line)| line);
    let name = answers::file_name(&path);
    format!("\n{name}:{}: {}", line, related.message)
}

pub(super) fn hint(position: Position, text: String) -> InlayHint {
    InlayHint {
        position,
        label: text.into(),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    }
}

pub(super) fn markup(page: &Page, format: &MarkupKind) -> MarkupContent {
    let value = match format {
        MarkupKind::Markdown => page.markdown(),
        MarkupKind::PlainText => page.plain(),
    };
    MarkupContent { kind: format.clone(), value }
}

fn documentation(page: &Page, format: Option<&MarkupKind>) -> Option<Documentation> {
    (!page.is_empty()).then(|| match format {
        Some(format) => Documentation::MarkupContent(markup(page, format)),
        None => Documentation::String(page.plain()),
    })
}

pub(super) fn completion(
    rank: usize,
    entry: Completion,
    range: Range,
    preferences: &Preferences,
) -> CompletionItem {
    let newer = preferences.newer_completion_kinds;
    let kind = match entry.class {
        _ if entry.snippet.is_some() => CompletionItemKind::SNIPPET,
        None if newer && entry.text.ends_with('/') => CompletionItemKind::FOLDER,
        None => CompletionItemKind::FILE,
        Some(Class::Data) if newer => CompletionItemKind::STRUCT,
        Some(Class::Data) => CompletionItemKind::CLASS,
        Some(Class::Formula) if newer => CompletionItemKind::CONSTANT,
        Some(Class::Proposition) if newer => CompletionItemKind::EVENT,
        Some(Class::Member) if newer => CompletionItemKind::ENUM_MEMBER,
        Some(Class::Formula | Class::Proposition | Class::Member) => CompletionItemKind::VALUE,
        Some(Class::Function) => CompletionItemKind::FUNCTION,
        Some(Class::Parameter) => CompletionItemKind::VARIABLE,
        Some(Class::Attribute) => CompletionItemKind::PROPERTY,
        Some(_) => CompletionItemKind::KEYWORD,
    };
    let is_call = preferences.snippets && kind == CompletionItemKind::FUNCTION;
    let call = || is_call.then(|| format!("{}($0)", entry.text));
    let snippet = entry.snippet.map(String::from).or_else(call);
    let insert_text_format = snippet.is_some().then_some(InsertTextFormat::SNIPPET);
    let new_text = snippet.unwrap_or_else(|| entry.text.clone());
    CompletionItem {
        label: entry.text.trim_end().into(),
        label_details: preferences.label_details.then(|| CompletionItemLabelDetails {
            detail: None,
            description: entry.detail.clone(),
        }),
        kind: Some(kind),
        detail: entry.detail,
        documentation: documentation(&entry.documentation, preferences.completion_format.as_ref()),
        sort_text: Some(format!("{rank:04}")),
        filter_text: Some(entry.key),
        text_edit: Some(TextEdit { range, new_text }.into()),
        insert_text_format,
        ..CompletionItem::default()
    }
}

pub(super) fn signature(
    signature: &answers::Signature,
    preferences: &Preferences,
) -> SignatureHelp {
    let length = |text: &str| match preferences.encoding {
        Encoding::Utf8 => text.len() as u32,
        Encoding::Utf16 => text.encode_utf16().count() as u32,
    };
    let format = preferences.signature_format.as_ref();
    let (mut label, mut parameters) = (format!("{}(", signature.name), Vec::new());
    for (name, page) in &signature.parameters {
        label += if parameters.is_empty() { "" } else { ", " };
        let place = match preferences.label_offsets {
            true => ParameterLabel::LabelOffsets([length(&label), length(&label) + length(name)]),
            false => ParameterLabel::Simple(name.clone()),
        };
        parameters.push(ParameterInformation {
            label: place,
            documentation: documentation(page, format),
        });
        label += name;
    }
    // An absent index would mean the first parameter. With an index past the end, editors highlight
    // no parameter.
    let active_parameter = Some(signature.active.unwrap_or(parameters.len()) as u32);
    let only = SignatureInformation {
        label: label + ")",
        documentation: documentation(&signature.documentation, format),
        parameters: Some(parameters),
        active_parameter: active_parameter.filter(|_| preferences.active_parameter_in_signature),
    };
    SignatureHelp { signatures: vec![only], active_signature: Some(0), active_parameter }
}

pub(super) fn tokens(highlights: &[Highlight], lines: &LineIndex) -> SemanticTokens {
    let mut previous = Position::default();
    let token = |highlight: &Highlight| {
        let Range { start, end } = lines.range(highlight.span);
        let before = std::mem::replace(&mut previous, start);
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character
                - if start.line == before.line { before.character } else { 0 },
            length: end.character - start.character,
            token_type: TOKEN_TYPES
                .iter()
                .take_while(|(class, _)| *class != highlight.class)
                .count() as u32,
            token_modifiers_bitset: u32::from(highlight.is_definition)
                | u32::from(highlight.is_built_in) << 1,
        }
    };
    SemanticTokens { result_id: None, data: highlights.iter().map(token).collect() }
}

#[expect(deprecated, reason = "the `deprecated` field cannot be left out")]
pub(super) fn symbols(
    entries: Vec<Entry>,
    uri: &Url,
    lines: &LineIndex,
    preferences: &Preferences,
) -> DocumentSymbolResponse {
    let nested = entries.into_iter().map(|entry| symbol(entry, lines, preferences));
    if preferences.nested_symbols {
        return DocumentSymbolResponse::Nested(nested.collect());
    }
    let flat = nested.map(|DocumentSymbol { name, kind, range, .. }| {
        let location = Location::new(uri.clone(), range);
        SymbolInformation {
            name,
            kind,
            location,
            tags: None,
            deprecated: None,
            container_name: None,
        }
    });
    DocumentSymbolResponse::Flat(flat.collect())
}

#[expect(deprecated, reason = "the `deprecated` field cannot be left out")]
fn symbol(entry: Entry, lines: &LineIndex, preferences: &Preferences) -> DocumentSymbol {
    let newer = preferences.newer_symbol_kinds;
    DocumentSymbol {
        name: entry.name,
        detail: entry.detail.map(Into::into),
        kind: match entry.class {
            Class::Data if newer => SymbolKind::STRUCT,
            Class::Data => SymbolKind::CLASS,
            Class::Formula => SymbolKind::CONSTANT,
            Class::Function => SymbolKind::FUNCTION,
            Class::Member if newer => SymbolKind::ENUM_MEMBER,
            Class::Member => SymbolKind::FIELD,
            _ => SymbolKind::BOOLEAN,
        },
        range: lines.range(entry.span),
        selection_range: lines.range(entry.name_span),
        children: Some(
            entry.children.into_iter().map(|child| symbol(child, lines, preferences)).collect(),
        ),
        tags: None,
        deprecated: None,
    }
}
