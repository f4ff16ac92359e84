//! The module's one array of words, `M`, in which programs and the JSON functions meet.

use std::collections::HashMap;

use pws_compiler::Scheme;
use pws_runtime::schema::{Type, bit_length};

/// A group of ports. Inputs and outputs are apart, because a failed run may leave anything in
/// its outputs, while even the dead cells of an input must stay within their bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bank {
    /// The state that is to be encoded.
    State,
    /// The salt as the caller gave it.
    Salt,
    /// For each field of the salt, whether the caller gave it.
    Given,
    /// The salt that the chooser hands to the encoder.
    Chosen,
    Key,
    /// The symbols that are to be decoded.
    Typed,
    /// The symbols that the encoder made.
    Printed,
    DecodedState,
    DecodedSalt,
}

/// Where each array lies. The words of a wide leaf are arrays of their own, one after another.
pub(super) struct Memory {
    /// The start and the number of cells of each leaf.
    leaves: HashMap<Bank, Vec<(usize, usize)>>,
    size: usize,
}

/// How many words hold a scalar, or the number of any other type.
pub(super) fn words(ty: &Type) -> usize {
    bit_length(ty.bounds().1).div_ceil(32).max(1) as usize
}

impl Memory {
    pub(super) fn new(scheme: &Scheme) -> Memory {
        let shapes = |ty: Type| -> Vec<_> {
            ty.leaves().iter().map(|leaf| (leaf.len as usize, words(&leaf.ty))).collect()
        };
        let [state, salt, key] = scheme.types().map(shapes);
        let symbols = vec![(scheme.length.1 as usize, 1)];
        let given = vec![(1, 1); scheme.salt.fields.len()];
        let mut memory = Memory { leaves: HashMap::new(), size: 0 };
        for (bank, shapes) in [
            (Bank::State, &state),
            (Bank::Salt, &salt),
            (Bank::Given, &given),
            (Bank::Chosen, &salt),
            (Bank::Key, &key),
            (Bank::Typed, &symbols),
            (Bank::Printed, &symbols),
            (Bank::DecodedState, &state),
            (Bank::DecodedSalt, &salt),
        ] {
            let leaves = shapes.iter().map(|&(len, words)| (memory.reserve(len * words), len));
            let leaves = leaves.collect();
            memory.leaves.insert(bank, leaves);
        }
        memory
    }

    /// Sets cells aside, and gives the first.
    pub(super) fn reserve(&mut self, cells: usize) -> usize {
        self.size += cells;
        self.size - cells
    }

    /// The first cell of one word of a leaf.
    pub(super) fn place(&self, bank: Bank, leaf: usize, word: usize) -> usize {
        let (start, len) = self.leaves[&bank][leaf];
        start + word * len
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }
}
