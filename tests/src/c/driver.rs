//! Writes the C program that puts queries to generated codecs, through their public interface.

use pws_compiler::Scheme;
use pws_compiler::ir::Role;
use pws_runtime::schema::{Struct, Type};
use pws_targets::c::{Scalar, field_names, head, prefix, variant_names};

use crate::trial::Trial;

/// The driver for these schemes.
pub fn source(trials: &[Trial]) -> String {
    let names: Vec<_> = trials.iter().map(|trial| prefix(&trial.scheme)).collect();
    let includes: String = names.iter().map(|name| format!("#include \"{name}.h\"\n")).collect();
    let servers: String = trials.iter().map(|trial| server(&trial.scheme)).collect();
    let cases =
        names.iter().enumerate().map(|(i, name)| format!("case {i}: Serve_{name}(call); break;\n"));
    format!(
        "#include \"driver.h\"\n{includes}{servers}
        int main(void) {{
            int call;
            (void)read_text, (void)word;
            while (writing = 0, (call = (int)pass(0)) != STOP) {{
                switch (pass(0)) {{ {} }}
            }}
            return 0;
        }}\n",
        cases.collect::<String>(),
    )
}

fn server(scheme: &Scheme) -> String {
    let name = prefix(scheme);
    let when = |holds: bool, code: &str| if holds { code.to_owned() } else { String::new() };
    let (salted, keyed) = (!scheme.salt.fields.is_empty(), !scheme.key.fields.is_empty());
    let textual = scheme.text.is_some();
    let mut code = String::new();
    let mut junk = String::new();
    for (block, record) in [("state", &scheme.state), ("salt", &scheme.salt), ("key", &scheme.key)]
    {
        if block == "state" || !record.fields.is_empty() {
            let passes = fields(record, &format!("$_{block}_."), 0);
            code += &format!(
                "static $_{block} $_{block}_;\nstatic void Pass_$_{block}(void) {{\n{passes}}}\n"
            );
            junk += &format!("memset(&$_{block}_, JUNK, sizeof $_{block}_);\n");
        }
    }
    let (key, salt) = (when(keyed, "&$_key_, "), when(salted, "&$_salt_, "));
    let length = when(scheme.length.0 != scheme.length.1, "&length, ");
    let encode = |call: &str, suffix: &str, choice: &str| {
        let (suffix, choice) = (when(salted, suffix), when(salted, choice));
        let text =
            format!("if ($_encode{suffix}(&$_state_, {choice}{key}text, 0) != error) abort();");
        format!(
            "if (call == {call}) {{
                error = $_encode_symbols{suffix}(&$_state_, {choice}{key}symbols, {length}&report);
                {}
            }}\n",
            when(textual, &text),
        )
    };
    let encoders = encode("GIVEN", "_salted", &salt)
        + &encode("LOWEST", "", "")
        + &encode("SEEDED", "_seeded", "word, ");
    let read = when(
        textual,
        &format!(
            "if (call == READ) {{ free(text); text = read_text(); error = $_decode(text, {key}&$_state_, {salt}&report); }}"
        ),
    );
    let (pass_salt, pass_key) = (when(salted, "Pass_$_salt();"), when(keyed, "Pass_$_key();"));
    let warnings = if scheme.warnings.is_empty() { "0" } else { "report.warnings" };
    let alias = if scheme.decode.output(Role::Alias).is_some() { "report.alias" } else { "0" };
    let text_size = if textual { "#_TEXT_SIZE" } else { "1" };
    let no_salt = when(salted, "0, ");
    code += &format!(
        "static void Serve_$(int call) {{
            $_report report;
            $_error error = 0;
            unsigned i, length = #_MAX_LENGTH;
            $_symbol *symbols;
            char *text = (char *)junk({text_size}), *message = (char *)junk(#_MESSAGE_SIZE);
            {junk}
            memset(&report, JUNK, sizeof report);
            *text = 0;
            {pass_key}
            if (call <= SEEDED) {{ Pass_$_state(); {pass_salt} word = pass(0); }}
            if (call == DECODE) length = (unsigned)pass(0);
            symbols = ($_symbol *)junk(length * sizeof *symbols);
            {encoders}{read}
            if (call == DECODE) {{
                for (i = 0; i < length; ++i) PASS(symbols[i]);
                error = $_decode_symbols(symbols, length, {key}&$_state_, {salt}&report);
                if ($_decode_symbols(symbols, length, {key}&$_state_, {no_salt}0) != error) abort();
            }}
            writing = 1;
            pass(#_KIND(error));
            if (call == INIT) {{
                $_init(&$_state_);
                Pass_$_state();
            }} else if (error) {{
                if (call > SEEDED && !is_junk(&$_state_, sizeof $_state_)) abort();
                pass(report.detail);
                write_text($_message(error, &report, message));
            }} else if (call <= SEEDED) {{
                pass(length);
                for (i = 0; i < length; ++i) pass(symbols[i]);
                write_text(text);
                pass({warnings});
            }} else {{
                Pass_$_state(); {pass_salt}
                pass({warnings});
                pass({alias});
            }}
            free(symbols);
            free(message);
            free(text);
        }}\n"
    );
    code.replace('$', &name).replace('#', &name.to_ascii_uppercase())
}

fn fields(record: &Struct, path: &str, depth: usize) -> String {
    let members = record.fields.iter().zip(field_names(record));
    members.map(|(field, member)| passes(&field.ty, &format!("{path}{member}"), depth)).collect()
}

/// Statements that read or write the live numbers of a value.
fn passes(ty: &Type, path: &str, depth: usize) -> String {
    let own = format!("{path}{}", head(ty));
    let each = |element: &Type, items: &str, count: &str| {
        let body = passes(element, &format!("{items}[i{depth}]"), depth + 1);
        format!(
            "{{ unsigned i{depth}; for (i{depth} = 0; i{depth} != {count}; ++i{depth}) {{\n{body}}} }}\n"
        )
    };
    let number = match Scalar::of(ty) {
        Scalar::Plain(_) => format!("PASS({own});\n"),
        Scalar::Signed(..) => format!("PASS_SIGNED({own});\n"),
        Scalar::Words(words) => (0..words).map(|word| format!("PASS({own}[{word}]);\n")).collect(),
    };
    match ty {
        Type::Struct(record) => fields(record, &format!("{path}."), depth),
        Type::Array(element, len) => each(element, path, &len.to_string()),
        Type::List { element, max, .. } => {
            // A test may claim a length for which there is no room.
            number
                + &each(
                    element,
                    &format!("{path}.items"),
                    &format!("({own} + 1u > {max}u ? {max}u : {own} + 0u)"),
                )
        }
        Type::Optional(content) => {
            format!(
                "{number}if ({own}) {{\n{}}}\n",
                passes(content, &format!("{path}.value"), depth)
            )
        }
        Type::Enum(choice) if !ty.is_scalar() => {
            let arms =
                choice.variants.iter().zip(variant_names(choice)).map(|(variant, member)| {
                    let payload = fields(&variant.payload, &format!("{path}.as.{member}."), depth);
                    format!("if ({own} == {}ul) {{\n{payload}}}\n", variant.code)
                });
            number + &arms.collect::<String>()
        }
        _ => number,
    }
}
