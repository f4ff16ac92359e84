//! Each rule of the checker, with its message.

use crate::{cases, compile, complete, errors};

#[test]
fn faulty_schemes_are_refused() {
    let mut all = String::new();
    for (name, body) in cases(include_str!("refused.txt")) {
        let compilation = compile(&complete(body));
        assert!(compilation.scheme.is_none(), "{name} compiles");
        all += &format!("=== {name}\n{}\n", errors(&compilation));
    }
    insta::assert_snapshot!(all);
}

#[test]
fn deep_and_long_expansions_stop() {
    let chain = |line: fn(usize) -> String| (0..600).map(line).collect::<String>();
    let deep = chain(|i| format!("fn f{i}(x) {{ f{}(x) + 1 }}\n", i + 1)) + "fn f600(x) { x }";
    let wide = chain(|i| format!("fn f{i}(x) {{ sum(f{0}(x), f{0}(x), [0; 4000]) }}\n", i + 30))
        + "fn f600(x) { x }";
    for (functions, message) in [(deep, "nest over 512 deep"), (wide, "expands to more than")] {
        let body = format!(
            "state {{ a: u5 }} {functions} encode {{ let c: u5 = f0(a) % 32; emit a, c; }}"
        );
        let compilation = compile(&complete(&body));
        assert_eq!(compilation.diagnostics.len(), 1);
        assert!(compilation.diagnostics[0].message.contains(message), "{}", errors(&compilation));
    }
}

#[test]
fn literals_that_double_and_floods_of_errors_stop() {
    let doubling: String = (0..60).map(|i| format!("const A{} = [A{i}, A{i}];", i + 1)).collect();
    let compilation = compile(&complete(&format!("const A0 = 1; {doubling} encode {{ emit 0; }}")));
    assert!(compilation.diagnostics[0].message.contains("expands to more than"));

    let unknown: String = (0..70).map(|i| format!("require x{i};")).collect();
    let compilation = compile(&complete(&format!("{unknown} encode {{ emit 0; }}")));
    assert_eq!(compilation.diagnostics.len(), 51);
    assert_eq!(compilation.diagnostics[50].message, "20 more errors are not shown");
}
