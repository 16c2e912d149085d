//! The terminal emulator, its history and its input encoder.
