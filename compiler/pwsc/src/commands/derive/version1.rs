//! Version 1 of the derivation, as `docs/site-passwords.md` specifies it.
//!
//! People's accounts depend on every byte of it. An improvement must be a new version beside it.

use argon2::{Algorithm, Argon2, Block, Params, Version};
use blake2::{Blake2b512, Digest};
use num_bigint::BigUint;
use pws_compiler::policy::{Numbering, Policy};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

const LABEL: &str = "pws site password 1";

/// The second recommended setting of RFC 9106: 64 MiB, three passes, four lanes.
const COST: Params = match Params::new(64 * 1024, 3, 4, Some(32)) {
    Ok(params) => params,
    Err(_) => panic!("the setting is valid"),
};

/// Whose password it is.
pub struct Account<'a> {
    /// In its canonical form.
    pub site: &'a str,
    pub name: &'a str,
    pub counter: u32,
}

/// An endless series of a policy's passwords, each drawn with all of them equally likely.
pub struct Draws {
    key: Zeroizing<[u8; 32]>,
    blocks: u64,
    numbering: Numbering,
}

impl Draws {
    /// Does the slow part, and wipes the master password.
    pub fn new(master: Zeroizing<String>, account: &Account, policy: &Policy) -> Draws {
        // Composing makes text at most three times as long, so this is never moved.
        let mut composed = Zeroizing::new(String::with_capacity(3 * master.len()));
        composed.extend(master.nfc());
        let mut key = Zeroizing::new([0; 32]);
        let mut memory = Zeroizing::new(vec![Block::new(); COST.block_count()]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, COST)
            .hash_password_into_with_memory(
                composed.as_bytes(),
                &salt(account, policy),
                &mut *key,
                &mut *memory,
            )
            .expect("every length is within Argon2's limits");
        Draws { key, blocks: 0, numbering: policy.numbering() }
    }
}

/// Each input after its length, so that no two lists of inputs give the same bytes.
fn salt(account: &Account, policy: &Policy) -> Vec<u8> {
    let members =
        |class: &Vec<u16>| class.iter().map(|&at| policy.symbols[usize::from(at)]).collect();
    let inputs = [
        LABEL.to_owned(),
        account.name.trim().nfc().collect(),
        account.site.to_owned(),
        account.counter.to_string(),
        policy.length.to_string(),
        policy.symbols.iter().collect(),
    ];
    let mut salt = Vec::new();
    for input in inputs.into_iter().chain(policy.classes.iter().map(members)) {
        salt.extend((input.len() as u32).to_be_bytes());
        salt.extend(input.bytes());
    }
    salt
}

impl Iterator for Draws {
    type Item = Vec<u16>;

    fn next(&mut self) -> Option<Vec<u16>> {
        let bits = self.numbering.count().bits();
        let blocks = bits.div_ceil(512);
        // Taking the number modulo the count would favour the low ones, so a high one is redrawn.
        loop {
            let block = |n: u64| {
                Blake2b512::new().chain_update(&self.key[..]).chain_update(n.to_be_bytes())
            };
            let bytes: Vec<u8> =
                (self.blocks..self.blocks + blocks).flat_map(|n| block(n).finalize()).collect();
            self.blocks += blocks;
            let number = BigUint::from_bytes_be(&bytes) >> (512 * blocks - bits);
            if number < *self.numbering.count() {
                return Some(self.numbering.password(number));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The first password for each of many keys.
    fn sample(policy: &Policy, count: u32) -> impl Iterator<Item = Vec<u16>> {
        let mut draws =
            Draws { key: Zeroizing::default(), blocks: 0, numbering: policy.numbering() };
        (0..count).filter_map(move |n| {
            draws.key[..4].copy_from_slice(&n.to_be_bytes());
            draws.blocks = 0;
            draws.next()
        })
    }

    /// Asserts that counts are equal but for chance: χ² within five standard deviations.
    fn assert_even(counts: &[f64]) {
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        let chi: f64 = counts.iter().map(|count| (count - mean).powi(2) / mean).sum();
        let freedom = counts.len() as f64 - 1.0;
        assert!(chi < freedom + 5.0 * (2.0 * freedom).sqrt(), "χ² is {chi} for {counts:?}");
    }

    #[test]
    fn a_tight_policy_gives_each_password_equally_often() {
        let classes = vec![vec![0], vec![1, 2], vec![3, 4, 5]];
        let policy = Policy { length: 3, symbols: "abcdef".chars().collect(), classes };
        let mut counts = HashMap::new();
        sample(&policy, 7200).for_each(|password| *counts.entry(password).or_default() += 1.0);
        assert_eq!(counts.len(), 3 * 2 * (2 * 3));
        assert_even(&counts.into_values().collect::<Vec<_>>());
    }

    #[test]
    fn no_symbol_or_position_is_favoured() {
        let classes: Vec<Vec<u16>> = [0..12, 12..22, 22..48, 48..74].map(Vec::from_iter).into();
        let policy = Policy { length: 20, symbols: ('0'..).take(74).collect(), classes };
        let mut counts = [[0.0; 74]; 20];
        for password in sample(&policy, 4000) {
            assert!(policy.classes.iter().all(|class| password.iter().any(|s| class.contains(s))));
            counts.iter_mut().zip(password).for_each(|(row, s)| row[usize::from(s)] += 1.0);
        }
        for class in &policy.classes {
            let cells = counts.iter().flat_map(|row| class.iter().map(|&s| row[usize::from(s)]));
            let cells: Vec<_> = cells.collect();
            assert_even(&cells);
            let by_position = cells.chunks(class.len()).map(|row| row.iter().sum());
            assert_even(&by_position.collect::<Vec<f64>>());
        }
    }

    #[test]
    fn inputs_cannot_run_together() {
        let policy = Policy { length: 4, symbols: vec!['0', '1'], classes: Vec::new() };
        let salt = |name, site, counter| salt(&Account { site, name, counter }, &policy);
        assert_ne!(salt("ab", "c", 1), salt("a", "bc", 1));
        assert_ne!(salt("a", "b1", 1), salt("a", "b", 11));
        assert_eq!(salt("é ", "c", 1), salt("e\u{301}", "c", 1));
    }
}
