//! Cutting and drawing, on sheets that the tests draw.

mod cutting;
mod drawing;
