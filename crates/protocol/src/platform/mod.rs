//! The one seam for what differs between systems: private files, endpoint names, peers, detaching.

#[cfg(unix)]
mod inheritance;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

#[cfg(unix)]
pub(crate) use inheritance::{assume, inheritance};
#[cfg(unix)]
pub use system::continue_peer;
#[cfg(windows)]
pub(crate) use system::inheritance;
pub(crate) use system::{
    Socket, address, boot_id, detach, dir_for_socket, end_process, is_in_place, is_listening,
    keeper_sockets, kill_process, listen, peer, permission_bits, private_dir, private_file,
    shut_down, start, stop_reading, user_runtime_dir,
};
