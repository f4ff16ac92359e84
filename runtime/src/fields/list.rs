//! A list with a fixed capacity.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::{Deref, DerefMut};

/// Up to `N` elements, held inline: a scheme's `[T; ..=N]`. It dereferences to a slice.
///
/// ```
/// let mut items = pws_runtime::List::<u8, 3>::from([7, 9]);
/// items.push(4)?;
/// assert_eq!(items, [7, 9, 4]);
/// assert!(items.push(1).is_err());
/// # Ok::<(), pws_runtime::CapacityError>(())
/// ```
#[derive(Clone, Copy)]
pub struct List<T, const N: usize> {
    /// Those from `len` on mean nothing.
    slots: [T; N],
    /// At most `N`.
    len: u32,
}

/// There was no room for more elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapacityError {
    /// How many fit.
    pub capacity: usize,
}

impl<T, const N: usize> List<T, N> {
    /// How many elements fit.
    pub const CAPACITY: usize = N;

    /// The list of the first `len` slots, or of all if there are fewer.
    #[inline]
    pub const fn from_slots(slots: [T; N], len: usize) -> Self {
        List { slots, len: if len < N { len } else { N } as u32 }
    }

    /// The elements.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.slots[..N.min(self.len as usize)]
    }

    /// The elements, for changing.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.slots[..N.min(self.len as usize)]
    }

    /// Whether there is no room for another element.
    pub const fn is_full(&self) -> bool {
        self.len as usize == N
    }

    /// Adds an element at the end.
    #[inline]
    pub fn push(&mut self, element: T) -> Result<(), CapacityError> {
        *self.slots.get_mut(self.len as usize).ok_or(CapacityError { capacity: N })? = element;
        self.len += 1;
        Ok(())
    }

    /// Adds an element at `index`, moving the later ones up.
    ///
    /// # Panics
    /// If `index` is greater than the length.
    pub fn insert(&mut self, index: usize, element: T) -> Result<(), CapacityError> {
        assert!(index <= self.len(), "index {index} is past the end of the list");
        self.push(element)?;
        self[index..].rotate_right(1);
        Ok(())
    }

    /// Keeps at most the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len().min(len) as u32;
    }

    /// Removes every element.
    pub const fn clear(&mut self) {
        self.len = 0;
    }

    /// Every slot, live or not, for generated code.
    #[doc(hidden)]
    #[inline]
    pub const fn slots(&self) -> &[T; N] {
        &self.slots
    }

    /// Every slot, for generated code that fills the list in place.
    #[doc(hidden)]
    #[inline]
    pub const fn slots_mut(&mut self) -> &mut [T; N] {
        &mut self.slots
    }

    /// Makes the first `len` slots the elements, whatever they hold.
    #[doc(hidden)]
    #[inline]
    pub fn set_len(&mut self, len: usize) {
        self.len = len.min(N) as u32;
    }
}

impl<T: Copy, const N: usize> List<T, N> {
    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    /// Removes the element at `index`, moving the later ones down.
    ///
    /// # Panics
    /// If there is no such element.
    pub fn remove(&mut self, index: usize) -> T {
        let element = self[index];
        self.copy_within(index + 1.., index);
        self.len -= 1;
        element
    }

    /// Keeps only the elements that pass the test, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut kept = 0;
        for index in 0..self.len() {
            if keep(&self.slots[index]) {
                self.slots[kept] = self.slots[index];
                kept += 1;
            }
        }
        self.truncate(kept);
    }
}

impl<T: Copy + Default, const N: usize> List<T, N> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        List { slots: [T::default(); N], len: 0 }
    }

    /// A list of these elements, if they fit.
    pub fn try_from_iter(elements: impl IntoIterator<Item = T>) -> Result<Self, CapacityError> {
        let mut list = Self::new();
        elements.into_iter().try_for_each(|element| list.push(element))?;
        Ok(list)
    }
}

impl<T: Copy + Default, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

/// An array that is too long does not compile.
impl<T: Copy + Default, const N: usize, const M: usize> From<[T; M]> for List<T, N> {
    fn from(elements: [T; M]) -> Self {
        const { assert!(M <= N, "the array is longer than the list's capacity") };
        let mut slots = [T::default(); N];
        slots[..M].copy_from_slice(&elements);
        Self::from_slots(slots, M)
    }
}

impl<T: Copy + Default, const N: usize> TryFrom<&[T]> for List<T, N> {
    type Error = CapacityError;

    fn try_from(elements: &[T]) -> Result<Self, CapacityError> {
        Self::try_from_iter(elements.iter().copied())
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T, const N: usize> DerefMut for List<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T, const N: usize> AsRef<[T]> for List<T, N> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> IntoIterator for List<T, N> {
    type Item = T;
    type IntoIter = core::iter::Take<core::array::IntoIter<T, N>>;

    fn into_iter(self) -> Self::IntoIter {
        self.slots.into_iter().take(self.len as usize)
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a List<T, N> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a mut List<T, N> {
    type Item = &'a mut T;
    type IntoIter = core::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for List<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

/// Compares with another list, an array, a slice or a `Vec`.
impl<T: PartialEq, const N: usize, S: AsRef<[T]> + ?Sized> PartialEq<S> for List<T, N> {
    fn eq(&self, other: &S) -> bool {
        self.as_slice() == other.as_ref()
    }
}

impl<T: Eq, const N: usize> Eq for List<T, N> {}

impl<T: PartialOrd, const N: usize> PartialOrd for List<T, N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_slice().partial_cmp(other)
    }
}

impl<T: Ord, const N: usize> Ord for List<T, N> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_slice().cmp(other)
    }
}

impl<T: Hash, const N: usize> Hash for List<T, N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}

impl fmt::Display for CapacityError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the list has room for only {}", self.capacity)
    }
}

impl core::error::Error for CapacityError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_keep_order_and_capacity() {
        let mut list = List::<u8, 4>::from([1, 2, 4]);
        list.insert(2, 3).unwrap();
        assert_eq!(list, [1, 2, 3, 4]);
        assert_eq!(list.insert(0, 9), Err(CapacityError { capacity: 4 }));
        assert_eq!(list.remove(1), 2);
        list.retain(|&n| n != 3);
        assert_eq!(list, [1, 4]);
        assert_eq!((list.pop(), list.pop(), list.pop()), (Some(4), Some(1), None));
    }

    #[test]
    fn dead_slots_do_not_count() {
        let (a, b) = (List::from_slots([1, 2, 3], 1), List::from_slots([1, 0, 0], 1));
        assert_eq!(a, b);
        assert_eq!(a.cmp(&b), Ordering::Equal);
        assert_eq!(a.into_iter().count(), 1);
    }
}
