//! Cuts sprite sheets and draws passwords.
