//! What runs inside another terminal: attach, record and the stepping player.
