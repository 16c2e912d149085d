//! Fonts, the scene, the CPU painter, PNG and GIF.
