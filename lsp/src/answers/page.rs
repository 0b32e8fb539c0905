//! Builds the text of a hover, as Markdown or plain text. All input is escaped for Markdown.

use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub(crate) struct Page(Vec<Block>);

enum Block {
    Prose(String),
    /// Prose in which backticks mark code.
    Documentation(String),
    Code {
        language: &'static str,
        text: String,
    },
    Rule,
}

impl Page {
    pub(super) fn documenting(text: impl Into<String>) -> Self {
        Self(vec![Block::Documentation(text.into())])
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.0.push(Block::Prose(text.into()));
    }

    pub(super) fn document(&mut self, text: impl Into<String>) {
        self.0.push(Block::Documentation(text.into()));
    }

    /// Adds a block of Spoor code.
    pub(super) fn code(&mut self, text: impl Into<String>) {
        self.0.push(Block::Code { language: "spoor", text: text.into() });
    }

    /// Adds lines in a monospaced font. Unlike Markdown tables, these display properly in both VS
    /// Code and Neovim.
    pub(super) fn lines(&mut self, lines: &[String]) {
        if !lines.is_empty() {
            self.0.push(Block::Code { language: "text", text: lines.join("\n") });
        }
    }

    /// A line with its middle part underlined.
    pub(super) fn marked(&mut self, before: &str, middle: &str, after: &str) {
        let underline =
            (!middle.is_empty()).then(|| " ".repeat(before.width()) + &"^".repeat(middle.width()));
        self.lines(
            &[[before, middle, after].concat()].into_iter().chain(underline).collect::<Vec<_>>(),
        );
    }

    pub(super) fn table<const N: usize>(&mut self, rows: impl IntoIterator<Item = [String; N]>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let widths: [_; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].width()).max().unwrap_or(0)
        });
        let line = |row: &[String; N]| {
            let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
            let padded =
                cells.map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
            padded.collect::<String>().trim_end().to_owned()
        };
        self.lines(&rows.iter().map(line).collect::<Vec<_>>());
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Adds another page below a horizontal line.
    pub(super) fn append(&mut self, other: Self) {
        if !self.is_empty() && !other.is_empty() {
            self.0.push(Block::Rule);
        }
        self.extend(other);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn markdown(&self) -> String {
        self.join(|block| match block {
            Block::Prose(text) => escape(text.trim_start()),
            Block::Documentation(text)
                if text.matches('`').count() % 2 == 1 || text.contains("``") =>
            {
                escape(text)
            }
            Block::Documentation(text) => (text.split('`').enumerate())
                .map(
                    |(index, part)| if index % 2 == 0 { escape(part) } else { format!("`{part}`") },
                )
                .collect(),
            Block::Code { language, text } => {
                let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                format!("{fence}{language}\n{text}\n{fence}")
            }
            Block::Rule => "---".into(),
        })
    }

    pub(crate) fn plain(&self) -> String {
        self.join(|block| match block {
            Block::Prose(text) | Block::Documentation(text) | Block::Code { text, .. } => {
                text.clone()
            }
            Block::Rule => "---".into(),
        })
    }

    fn join(&self, write: impl Fn(&Block) -> String) -> String {
        self.0.iter().map(write).collect::<Vec<_>>().join("\n\n")
    }
}

/// Escapes only what Markdown would act on, because Neovim shows the backslashes.
fn escape(text: &str) -> String {
    let chars: Vec<_> = text.replace(['\n', '\r'], " ").chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| chars[index]);
        let after = chars.get(index + 1).copied().unwrap_or(' ');
        let is_active = match c {
            '\\' | '`' | '*' | '~' => true,
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '<' => !matches!(chars[index + 1..], [' ', ..] | ['=', ' ', ..] | ['-', '>', ..]),
            '&' => after.is_alphanumeric() || after == '#',
            '[' if index == 0 => true,
            '(' | '[' => before == ']',
            // Bare addresses become links too.
            ':' => after == '/',
            '@' => before != ' ',
            '.' if chars[..index].ends_with(&['w'; 3]) => true,
            '#' => index == 0 && matches!(after, ' ' | '#'),
            '>' | '-' | '+' => index == 0,
            '.' | ')' => index > 0 && index == digits && after == ' ',
            _ => false,
        };
        escaped.extend(is_active.then_some('\\'));
        escaped.push(c);
    }
    escaped
}
