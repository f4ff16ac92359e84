//! Claims that are too large to enumerate.

use pws_runtime::schema::Value;
use pws_solver::{Budget, Count, Verdict};

use crate::compile;

/// A scheme that stores two 20-bit fields, and a byte that is computed from them.
fn storing(rules: &str, byte: &str) -> String {
    format!(
        r#"scheme test;
        state {{ a: u20, b: u20 }}
        {rules}
        encode {{
            let extra: u8 = {byte};
            move msb(a, b, extra) -> msb(digits: [u4; 12]);
            emit digits;
        }}
        password {{ alphabet: "0123456789ABCDEF" }}"#
    )
}

fn fault(rules: &str, byte: &str) -> Verdict<Value> {
    let scheme = compile(&storing(rules, byte));
    let proof = pws_solver::prove(&scheme, &mut Budget::default());
    assert_eq!((proof.faults.is_empty(), &proof.total), (false, &Verdict::Proved));
    match proof
        .faults
        .into_values()
        .find(|verdict| *verdict != Verdict::Proved)
        .unwrap_or(Verdict::Proved)
    {
        Verdict::Refuted(example) => Verdict::Refuted(example.data.state),
        Verdict::Proved => Verdict::Proved,
        Verdict::Unknown => Verdict::Unknown,
    }
}

fn state(a: u128, b: u128) -> Verdict<Value> {
    Verdict::Refuted(Value::Items(vec![Value::Number(a), Value::Number(b)]))
}

#[test]
fn one_failure_in_a_trillion_is_found() {
    assert_eq!(fault("", "((a ^ 0x12345) + (b ^ 0x6789A) + 2) / 8192"), state(0xEDCBA, 0x98765));
    assert_eq!(
        fault("", "if a ^ b == 0x5A5A5 && a + 7 == 123456 { 256 } else { 0 }"),
        state(123_449, 123_449 ^ 0x5A5A5)
    );
    let crc = "crc(msb(a, b) as [u8], width: 32, poly: 0x04C11DB7)";
    let rare = format!("if {crc} == 0xDEADBEEF && a[0..8] == 7 {{ 256 }} else {{ 0 }}");
    assert_eq!(fault("", &rare), state(780_039, 572_552));
}

#[test]
fn a_rule_is_a_premise() {
    assert_eq!(
        fault(r#"require b <= a && a - b < 256, "too far apart";"#, "a - b"),
        Verdict::Proved
    );
}

#[test]
fn no_budget_gives_no_answer() {
    let scheme = compile(&storing("", "((a ^ 0x12345) + (b ^ 0x6789A) + 2) / 8192"));
    let proof = pws_solver::prove(&scheme, &mut Budget::new(0));
    assert!(proof.faults.values().eq([&Verdict::Unknown]));
    assert_eq!(
        pws_solver::census(&scheme, &scheme.initial().key, &mut Budget::new(0)).states,
        Count::Unknown
    );
}

fn salted(condition: &str) -> Verdict<pws_solver::Counterexample> {
    let scheme = compile(&format!(
        r#"scheme test;
        state {{ n: u30 }}
        salt {{ s: u2 }}
        encode {{
            require {condition}, "unlucky";
            move msb(n, s) -> msb(digits: [u4; 8]);
            emit digits;
        }}
        password {{ alphabet: "0123456789ABCDEF" }}"#
    ));
    pws_solver::prove(&scheme, &mut Budget::default()).total
}

#[test]
fn a_state_needs_only_one_salt() {
    assert_eq!(salted("n % 4 == s"), Verdict::Proved);
    let Verdict::Refuted(example) = salted("n % 4 == s && n + 4 * s != 1000005") else {
        panic!("not refuted")
    };
    assert_eq!(example.data.state, Value::Items(vec![Value::Number(1_000_001)]));
}

#[test]
fn a_large_save_block_is_counted_slot_by_slot() {
    let scheme = compile(
        r#"scheme test;
        struct Slot { id: u8, held: u8 }
        state { slots: [Slot; 2000] }
        require all([s.held <= 99 for s in slots]), "too many";
        encode {
            move lsb(slots) -> lsb(block: [u8; 4000]);
            emit block;
        }
        bytes { }"#,
    );
    let census = pws_solver::census(&scheme, &scheme.initial().key, &mut Budget::default());
    assert_eq!(census.states, Count::Proved(pws_solver::BigUint::from(25_600u32).pow(2000)));
}
