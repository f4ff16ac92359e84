//! Markdown tables.

/// Starts a section with a table.
pub fn begin(title: &str, about: &str, columns: &[&str]) {
    println!("\n## {title}\n\n{about}\n");
    println!("| {} |", columns.join(" | "));
    println!("| --- |{}", " ---: |".repeat(columns.len() - 1));
}

/// Adds a row.
pub fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// A measurement, with a decimal only where it tells something.
pub fn figure(number: f64) -> String {
    match number {
        ..100.0 => format!("{number:.1}"),
        100.0.. => format!("{number:.0}"),
        _ => "-".to_owned(),
    }
}

/// A measurement, and in brackets a ratio.
pub fn with_ratio(number: f64, ratio: f64) -> String {
    match ratio {
        ..10.0 => format!("{} ({ratio:.2}x)", figure(number)),
        10.0.. => format!("{} ({}x)", figure(number), figure(ratio)),
        _ => figure(number),
    }
}
