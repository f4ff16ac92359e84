//! Checks that a routine's code is well formed, and bounds its running time.

use alloc::vec;
use alloc::vec::Vec;

use crate::bytecode::{Instruction, LoadError, Routine, ensure};

/// What is known of a well-formed routine.
pub struct Outline {
    /// The most instructions that one call can run.
    pub steps: u64,
    /// At the position of each instruction that starts a block, that of the one that ends it.
    pub ends: Vec<u32>,
    /// How each variable is used.
    pub uses: Vec<Uses>,
}

/// The instructions that read a variable, and those that write it.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub reads: Places,
    pub writes: Places,
}

/// Some positions in the code.
#[derive(Clone, Copy, Default)]
pub struct Places {
    pub count: u32,
    pub first: usize,
    pub last: usize,
}

impl Places {
    fn add(&mut self, at: usize) {
        let first = if self.count == 0 { at } else { self.first };
        *self = Places { count: self.count + 1, first, last: at };
    }
}

/// Checks a routine that may use `tables` tables, and stop at the sites that `is_site` allows.
pub fn verify(
    routine: &Routine,
    tables: usize,
    is_site: impl Fn(u32) -> bool,
) -> Result<Outline, LoadError> {
    use Instruction::*;
    let Routine { variables, code, .. } = routine;
    ensure(variables.iter().all(|variable| variable.bits <= 64), "a variable is too wide")?;
    let mut outline = Outline {
        steps: 0,
        ends: vec![0; code.len()],
        uses: vec![Uses::default(); variables.len()],
    };
    // Each open block, with how often the code around it can run.
    let mut open: Vec<(usize, u64)> = Vec::new();
    let (mut depth, mut rounds) = (0_usize, 1_u64);
    for (at, &instruction) in code.iter().enumerate() {
        outline.steps = outline.steps.saturating_add(rounds);
        let left = depth.checked_sub(instruction.operands());
        depth = left.ok_or(LoadError::Invalid("an instruction lacks an operand"))?;
        let unknown = LoadError::Invalid("an instruction names no variable");
        match instruction {
            Get(variable) | Load(variable) => {
                outline.uses.get_mut(variable as usize).ok_or(unknown)?.reads.add(at);
            }
            Set(variable) | Store(variable) | For(variable, _) => {
                outline.uses.get_mut(variable as usize).ok_or(unknown)?.writes.add(at);
            }
            Lookup(table) => ensure((table as usize) < tables, "an instruction names no table")?,
            Fail(site) => ensure(is_site(site), "an instruction names no check")?,
            _ => {}
        }
        if !instruction.is_statement() {
            depth += 1;
            continue;
        }
        ensure(depth == 0, "a statement leaves an operand unused")?;
        let closes = match (open.last().map(|block| code[block.0]), instruction) {
            (Some(Unless), Fail(_)) | (Some(If), Else) | (Some(If | Else | For(..)), End) => true,
            (Some(Unless), _) | (_, Fail(_) | Else | End) => {
                return Err(LoadError::Invalid("its blocks do not nest"));
            }
            _ => false,
        };
        if let Some((start, outer)) = open.pop_if(|_| closes) {
            (outline.ends[start], rounds) = (at as u32, outer);
        }
        if matches!(instruction, If | Else | For(..) | Unless) {
            open.push((at, rounds));
        }
        if let For(_, limit) = instruction {
            rounds = rounds.saturating_mul(limit.max(1).into());
        }
    }
    ensure(open.is_empty() && depth == 0, "a routine ends within a statement or a block")?;
    Ok(outline)
}
