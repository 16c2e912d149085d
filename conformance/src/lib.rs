//! Checks the emulator and the status judge against outside corpora.
