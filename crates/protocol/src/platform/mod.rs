//! The one seam for what differs between systems: private files, endpoint names, peers, detaching.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use system::{
    Socket, address, detach, end_process, listen, peer, permission_bits, private_dir, private_file,
    start,
};
