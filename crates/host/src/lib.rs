//! The background process: sessions, status, events, the gate, the journal and the layout.
