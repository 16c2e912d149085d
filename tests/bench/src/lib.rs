//! Measures Oriel beside the peers that are installed.
