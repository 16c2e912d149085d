//! A child process on a pseudoterminal, and what the kernel knows about it.
