//! Settings, themes and profiles.
