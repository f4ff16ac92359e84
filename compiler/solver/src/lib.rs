//! Proves, counts, searches and repairs the passwords of a scheme.
