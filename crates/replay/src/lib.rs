//! Asciicast files, the flight recorder and the player.
