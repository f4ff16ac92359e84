//! The functions on text: the runtime's reader and printer in C, and the messages.
//!
//! The tables are those of [`pws_runtime::text`], which describes them.

use pws_compiler::codec::Goal;
use pws_runtime::SiteKind;
use pws_runtime::text::{NONE, SKIP, Tables};

use super::Unit;
use super::api::Function;
use super::code::{Code, Width, put};
use super::support::Part;

impl Unit<'_> {
    /// Writes them all, unless the scheme is a save block.
    pub(super) fn text_functions(&mut self) {
        let Some(form) = &self.scheme.text else { return };
        self.part(Part::Print, |unit| unit.print(&form.tables()));
        self.part(Part::Read, |unit| unit.read(&form.tables()));
        self.part(Part::Text, Self::text_codec);
    }

    /// One column of the alphabets' rows, for a position.
    fn column(&mut self, tables: &Tables, column: usize, position: &str) -> String {
        let values: Vec<u16> = tables.alphabets.iter().skip(column).step_by(4).copied().collect();
        match position.parse::<usize>() {
            Ok(row) => format!("{}u", values[row]),
            _ if values.iter().all(|&value| value == values[0]) => format!("{}u", values[0]),
            _ => format!("{}[{position} % {}]", self.support.numbers(values.clone()), values.len()),
        }
    }

    /// A function that copies string number `string` of a pool, and gives the end of the copy.
    fn copier(&mut self, name: &str, starts: impl IntoIterator<Item = u128>, pool: &[u8]) {
        let starts = self.support.numbers(starts);
        let pool = self.support.numbers(pool.iter().copied().chain([0]));
        put!(
            self.functions,
            "static char *{name}(char *text, unsigned string) {{
                unsigned at;
                for (at = {starts}[string]; at != {starts}[string + 1]; ++at) *text++ = (char){pool}[at];
                *text = 0;
                return text;
            }}
            "
        );
    }

    fn print(&mut self, tables: &Tables) {
        self.copier("Put", tables.starts.iter().map(|&start| start.into()), tables.pool);
        let grid = tables.columns > 0;
        let nth = if grid { "named" } else { "i" };
        let mut body = Code::default();
        put!(
            body,
            "unsigned i{};\nchar *end = Put(text, 0);",
            if grid { ", named = 0" } else { "" }
        );
        put!(body, "for (i = 0; i < length && i < {}_MAX_LENGTH; ++i) {{", self.upper);
        if grid {
            body.line("if (!symbols[i]) continue;");
        }
        if !tables.gaps.is_empty() {
            let gaps = self.support.numbers(tables.gaps.iter().copied());
            put!(body, "if ({nth}) end = Put(end, {gaps}[{nth} % {}]);", tables.gaps.len());
        }
        if grid {
            let [row, column] = ["0", "1"].map(|row| self.column(tables, 1, row));
            let columns = tables.columns;
            put!(
                body,
                "end = Put(Put(end, {row} + i / {columns}), {column} + i % {columns});\n++named;"
            );
        } else {
            let [first, codes] = [1, 2].map(|column| self.column(tables, column, "i"));
            put!(
                body,
                "if (symbols[i] + 1u <= {codes}) end = Put(end, {first} + (unsigned)symbols[i]);"
            );
        }
        body.line("}\nreturn (unsigned)(Put(end, 1) - text);");
        let (prefix, upper) = (&self.prefix, &self.upper);
        let head = format!(
            "unsigned {prefix}_print(const {prefix}_symbol *symbols, unsigned length, char *text)"
        );
        let doc = format!(
            "Prints symbol numbers as UTF-8 with a zero after it, and gives its length in bytes.\n\
             `text` has room for {upper}_TEXT_SIZE."
        );
        self.export(&head, &doc, &body);
    }

    fn read(&mut self, tables: &Tables) {
        // Each search ends at a row that nothing is greater than. The fold has a row after it.
        let mut table = |name: &str, rows: &[u16], end: &[u16]| {
            let table = self.support.numbers(rows.iter().chain(end).copied());
            put!(self.functions, "#define {name} {table}");
        };
        table("FOLDS", tables.folds, &[NONE, NONE, NONE, 0, 0, 0]);
        table("EDGES", tables.edges, &[NONE; 5]);
        let (fold, edge) = if self.goal == Goal::Speed {
            self.functions.line(include_str!("seek.c"));
            (
                format!("Seek(FOLDS, {}u, 3, 0, unit)", tables.folds.len() / 3),
                format!("Seek(EDGES, {}u, 5, node, unit)", tables.edges.len() / 5),
            )
        } else {
            ("FOLDS".to_owned(), "EDGES".to_owned())
        };
        put!(self.functions, "#define FIRST_FOLD(unit) {fold}");
        put!(self.functions, "#define FIRST_EDGE(node, unit) {edge}");
        self.functions.line(include_str!("reader.c"));

        let (prefix, upper) = (self.prefix.clone(), self.upper.clone());
        let mut body = Code::default();
        body.line("LOCAL Reader reader;\nunsigned count = 0, symbol;");
        if tables.columns == 0 {
            let root = self.column(tables, 0, "count");
            let rest = if self.goal == Goal::Speed {
                self.read_quickly(tables, &mut body)
            } else {
                "Start(&reader, text);"
            };
            put!(
                body,
                "{rest}
                while (reader.unit) {{
                    symbol = Symbol(&reader, {root});
                    ++count;
                    if (symbol == NONE) {}
                    if (count <= {upper}_MAX_LENGTH) symbols[count - 1] = ({prefix}_symbol)symbol;
                }}",
                self.unknown_symbol("count"),
            );
            self.check_length(&mut body, "count");
            body.line("*length = count;");
        } else {
            let [rows, columns] = ["0", "1"].map(|row| self.column(tables, 0, row));
            let message = "the cell at position {} is named twice";
            let twice = self.errors.host(&mut self.types, SiteKind::Symbol, "twice", message);
            put!(
                body,
                "for (symbol = 0; symbol < {upper}_MAX_LENGTH; ++symbol) symbols[symbol] = 0;
                Start(&reader, text);
                while (reader.unit) {{
                    unsigned row = Symbol(&reader, {rows});
                    symbol = Symbol(&reader, {columns});
                    ++count;
                    if (row == NONE || symbol == NONE) {}
                    symbol += row * {};
                    if (symbols[symbol]) {}
                    symbols[symbol] = 1;
                }}
                *length = {upper}_MAX_LENGTH;",
                self.unknown_symbol("count"),
                tables.columns,
                self.fail(&twice, "count"),
            );
        }
        put!(body, "return {upper}_OK;");
        let doc = format!(
            "Reads UTF-8, as people type it, into symbol numbers.\n\
             `symbols` has room for {upper}_MAX_LENGTH."
        );
        let parameters = "text symbols_out count_out report";
        self.function(&Function { name: "read", doc: &doc, parameters }, &body);
    }

    /// Writes a loop over plain ASCII, and gives the statement that prepares the general one.
    fn read_quickly(&mut self, tables: &Tables, body: &mut Code) -> &'static str {
        let (Some(ascii), 4) = (tables.quick.get(..128), tables.alphabets.len()) else {
            return "Start(&reader, text);";
        };
        if tables.window_len > 0 {
            return self.read_window(tables, body);
        }
        let quick = self.support.numbers(ascii.iter().copied());
        put!(
            body,
            "const u8 *at = (const u8 *)text;
            for (; *at && *at < 128 && {quick}[*at] + 0u != NONE; ++at) {{
                symbol = {quick}[*at];
                if (symbol == {SKIP}u) continue;
                if (count == {}_MAX_LENGTH) break;
                symbols[count++] = ({}_symbol)symbol;
            }}
            if (*at) count = 0;",
            self.upper,
            self.prefix,
        );
        "Start(&reader, *at ? text : \"\");"
    }

    /// The same short cut, for an alphabet that has characters past ASCII.
    fn read_window(&mut self, tables: &Tables, body: &mut Code) -> &'static str {
        let quick = self.support.numbers(tables.quick.iter().copied());
        let Tables { window, window_len, .. } = tables;
        let (prefix, upper) = (&self.prefix, &self.upper);
        put!(
            body,
            "u16 unit;
            reader.rest = (const u8 *)text;
            reader.low = 0;
            while ((unit = Unit(&reader)) != 0) {{
                if (unit >= 128 && (u16)(unit - {window}u) >= {window_len}u) break;
                symbol = {quick}[unit < 128 ? unit + 0u : unit - {window}u + 128u];
                if (symbol == {SKIP}u) continue;
                if (symbol == NONE || count == {upper}_MAX_LENGTH) break;
                symbols[count++] = ({prefix}_symbol)symbol;
            }}
            if (unit) count = 0;"
        );
        "Start(&reader, unit ? text : \"\");"
    }

    fn text_codec(&mut self) {
        let (prefix, upper) = (self.prefix.clone(), self.upper.clone());
        let room = self.scheme.length.1.max(1);
        let locals = format!(
            "LOCAL {prefix}_symbol symbols[{room}];\nunsigned length = {upper}_MAX_LENGTH;"
        );
        for (suffix, choice, how) in self.encoders() {
            let arguments =
                self.arguments(&format!("state {choice} key symbols length_out=&length report"));
            let mut body = Code::default();
            put!(
                body,
                "{locals}
                {prefix}_error error = {prefix}_encode_symbols{suffix}({arguments});
                if (!error) {prefix}_print(symbols, length, text);
                return error;"
            );
            let function = Function {
                name: &format!("encode{suffix}"),
                doc: &format!(
                    "Encodes a state as UTF-8{how}.\n`text` has room for {upper}_TEXT_SIZE."
                ),
                parameters: &format!("state {choice} key text_out report"),
            };
            self.function(&function, &body);
        }
        let mut body = Code::default();
        put!(
            body,
            "{locals}
            {prefix}_error error = {prefix}_read(text, symbols, &length, report);
            if (!error) error = {prefix}_decode_symbols({});
            return error;",
            self.arguments("symbols length key state salt report"),
        );
        let doc = format!("Decodes UTF-8, as people type it. {}", self.decoder_doc());
        let parameters = "text key state_out salt_out report";
        self.function(&Function { name: "decode", doc: &doc, parameters }, &body);
    }

    /// Writes the functions that put errors and warnings in words. All errors must be known.
    pub(super) fn messages(&mut self) {
        self.part(Part::Messages, |unit| {
            // A message is two strings, with its number between them if it has one.
            let errors = unit.errors.messages();
            let halves = errors.iter().flat_map(|message| {
                let (before, after) = message.split_once("{}").unwrap_or((message, ""));
                [before, after]
            });
            let strings: Vec<&str> =
                halves.chain(unit.scheme.warnings.iter().map(String::as_str)).collect();
            let ends = strings.iter().scan(0, |end, string| {
                *end += string.len() as u128;
                Some(*end)
            });
            unit.copier("Say", [0].into_iter().chain(ends), strings.concat().as_bytes());
            unit.message(&errors);
            if unit.has("warnings") {
                unit.warning_message(2 * errors.len());
            }
        });
    }

    fn message(&mut self, errors: &[String]) {
        let numbered = self.support.numbers(errors.iter().map(|message| message.contains("{}")));
        let (prefix, upper, ty) = (&self.prefix, &self.upper, self.detail_type());
        let mut body = Code::default();
        put!(
            body,
            "{ty} power = 1;
            char *end = text;
            *end = 0;
            if (error >= {}) return text;
            end = Say(end, 2u * error);
            if ({numbered}[error] && report) {{
                while (report->detail / power >= 10) power *= 10;
                for (; power; power /= 10) *end++ = (char)(48 + report->detail / power % 10);
            }} else if ({numbered}[error]) {{
                *end++ = 63;
            }}
            Say(end, 2u * error + 1);
            return text;",
            errors.len(),
        );
        let head = format!(
            "char *{prefix}_message({prefix}_error error, const {prefix}_report *report, char *text)"
        );
        let doc = format!(
            "Puts an error in words, as UTF-8, and gives `text`, which has room for {upper}_MESSAGE_SIZE."
        );
        self.export(&head, &doc, &body);
    }

    fn warning_message(&mut self, first: usize) {
        let count = self.scheme.warnings.len();
        let mut body = Code::default();
        put!(
            body,
            "u8 bit = 0;
            while (bit < {count} && !((warnings >> bit) & 1)) ++bit;
            *text = 0;
            if (bit < {count}) Say(text, {first}u + bit);
            return text;"
        );
        let ty = self.types.unsigned(Width::of(count as u32));
        let head = format!("char *{}_warning_message({ty} warnings, char *text)", self.prefix);
        self.export(&head, "Likewise for the first of some warnings.", &body);
    }
}
