//! Generated source text.

/// Declarations, and the statements of `encode`. Neither is indented: the formatter does that.
#[derive(Default)]
pub(super) struct Code {
    pub items: String,
    pub body: String,
}

impl Code {
    pub fn declare(&mut self, text: impl AsRef<str>) {
        self.items.extend([text.as_ref().trim_end(), "\n\n"]);
    }

    pub fn state(&mut self, text: impl AsRef<str>) {
        self.body.extend([text.as_ref(), "\n"]);
    }
}

/// How many digits there are before the check symbol.
pub(super) struct Digits {
    pub least: u32,
    pub most: u32,
}

impl Digits {
    pub fn varies(&self) -> bool {
        self.least < self.most
    }

    /// Their number, as an expression.
    pub fn size(&self) -> String {
        if self.varies() { "$size".into() } else { self.most.to_string() }
    }

    /// The type of that number.
    pub fn range(&self) -> String {
        format!("{}..={}", self.least, self.most)
    }

    /// The type of the array that holds them, least significant first.
    pub fn array(&self) -> String {
        format!("[$Digit; {}]", self.most)
    }
}

/// `expression + offset`, without a needless term.
pub(super) fn offset(expression: &str, offset: i64) -> String {
    match (expression.parse::<i64>(), offset) {
        (Ok(number), _) => (number + offset).to_string(),
        (_, 0) => expression.into(),
        (_, ..0) => format!("{expression} - {}", -offset),
        _ => format!("{expression} + {offset}"),
    }
}
