//! The window: input, chrome and the wgpu painter.
