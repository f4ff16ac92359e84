//! The bytecode back end, the loader and the interpreter.

mod engine;
