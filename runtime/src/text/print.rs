//! From symbols to text.

use super::{Symbol, Tables};
use crate::Password;

impl Tables<'_> {
    /// Prints symbols, handing the UTF-8 to `write` piece by piece.
    #[inline]
    pub fn print_with<S: Symbol>(&self, symbols: &[S], mut write: impl FnMut(&[u8])) {
        write(self.string(0));
        let mut gaps = self.gaps.iter().cycle().skip(1);
        let mut gap = |i: usize| match if i == 0 { None } else { gaps.next() } {
            Some(&string) => self.string(string.into()),
            None => &[],
        };
        if self.columns == 0 {
            for (i, &symbol) in symbols.iter().enumerate() {
                write(gap(i));
                write(self.spelling(i, symbol.into()));
            }
        } else {
            let columns = usize::from(self.columns);
            let set = (0..symbols.len()).filter(|&cell| symbols[cell].into() != 0);
            for (i, cell) in set.enumerate() {
                write(gap(i));
                write(self.spelling(0, (cell / columns) as u16));
                write(self.spelling(1, (cell % columns) as u16));
            }
        }
        write(self.string(1));
    }

    /// Prints symbols into a buffer, and gives the number of bytes written. Pieces that do not
    /// fit are left out.
    #[inline]
    pub fn print_into<S: Symbol>(&self, symbols: &[S], buffer: &mut [u8]) -> usize {
        let mut len = 0;
        self.print_with(symbols, |piece| {
            // The usual sizes have their own arms, so that they do not cost a call to `memcpy`.
            match (piece, &mut buffer[len..]) {
                ([], _) => {}
                (&[a], [x, ..]) => *x = a,
                (&[a, b, c], [x, y, z, ..]) => [*x, *y, *z] = [a, b, c],
                (_, room) if piece.len() <= room.len() => {
                    room[..piece.len()].copy_from_slice(piece);
                }
                _ => return,
            }
            len += piece.len();
        });
        len
    }

    /// Prints symbols as a password of at most `N` bytes.
    #[inline]
    pub fn print<const N: usize, S: Symbol>(&self, symbols: &[S]) -> Password<N> {
        let mut bytes = [0; N];
        let len = self.print_into(symbols, &mut bytes);
        Password::from_parts(bytes, len)
    }
}
