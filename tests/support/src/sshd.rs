//! A real `sshd` on loopback, which logs the present user in to an instance's home.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::{Instance, Running, find_program, require, run, skip};

/// The time that bytes take in each direction.
type Delay = Arc<Mutex<Duration>>;

/// The server. Its connections end when it is dropped.
pub struct Sshd {
    /// The lines of a profile that reach it. `bin/ssh` in the home must be first on the `PATH`.
    pub profile: String,
    /// A command line that logs in to it.
    pub login: String,
    connections: Arc<Mutex<Vec<(TcpStream, Running)>>>,
    delay: Delay,
}

impl Sshd {
    /// Starts one, or skips the test if it cannot.
    pub fn start(oriel: &Instance) -> Option<Self> {
        if !["sshd", "ssh", "ssh-keygen"].into_iter().all(require) {
            return None;
        }
        let home = oriel.home().display();
        for key in ["host_key", "user_key"] {
            run(oriel.program("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", key]))
                .success();
        }
        let config = oriel.write(
            "sshd_config",
            format!(
                "HostKey {home}/host_key\nAuthorizedKeysFile {home}/user_key.pub\nStrictModes no\nUsePAM no\n\
                 PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nPrintLastLog no\n\
                 SetEnv HOME={home} LANG=C.UTF-8\n"
            ),
        );
        // Run as root, sshd wants the empty directory that its service would have made.
        _ = std::fs::create_dir("/run/sshd");
        // The test listens and hands over each connection, so there is no race for a port.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut sshd = oriel.program(find_program("sshd").unwrap());
        sshd.args(["-i", "-e", "-f"]).arg(config);
        sshd.stderr(std::fs::File::create(oriel.home().join("sshd.log")).unwrap());
        let connections: Arc<Mutex<Vec<_>>> = Arc::default();
        let served = connections.clone();
        let delay = Delay::default();
        let link_delay = delay.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = OwnedFd::from(delayed(&client, &link_delay));
                let running =
                    Running::start(sshd.stdin(server.try_clone().unwrap()).stdout(server));
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
                served.lock().unwrap().push((client, running));
            }
        });

        let host_key = std::fs::read_to_string(oriel.home().join("host_key.pub")).unwrap();
        oriel.write("known_hosts", format!("[127.0.0.1]:{port} {host_key}"));
        // `ssh` finds its settings through the password database, not HOME, so it must be told to read none.
        let ssh = format!("exec {} -F none \"$@\"", find_program("ssh").unwrap().display());
        oriel.write_script("bin/ssh", &ssh);
        let options = [
            &format!("UserKnownHostsFile={home}/known_hosts"),
            "IdentitiesOnly=yes",
            "BatchMode=yes",
        ];
        let profile = format!(
            "ssh = '127.0.0.1'\nport = {port}\nidentity_file = '{home}/user_key'\nssh_options = {options:?}\n"
        );
        let login = format!(
            "{home}/bin/ssh -p {port} -i {home}/user_key -o {} 127.0.0.1",
            options.join(" -o ")
        );
        if run(oriel.program("sh").args(["-c", &format!("{login} -tt true")])).code != 0 {
            let log = std::fs::read_to_string(oriel.home().join("sshd.log")).unwrap();
            skip(&format!("plain ssh cannot get a terminal as this user: {log}"));
            return None;
        }
        Some(Self { profile, login, connections, delay })
    }

    /// Makes every connection take this long there and back.
    pub fn set_round_trip(&self, round_trip: Duration) {
        *self.delay.lock().unwrap() = round_trip / 2;
    }

    /// Cuts every connection, as a network that fails does.
    pub fn disconnect(&self) {
        for (client, _server) in self.connections.lock().unwrap().drain(..) {
            _ = client.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.disconnect();
    }
}

/// A socket that is joined to `client`, with `delay` in each direction.
fn delayed(client: &TcpStream, delay: &Delay) -> UnixStream {
    client.set_nodelay(true).unwrap();
    let (near, far) = UnixStream::pair().unwrap();
    copy_late(client.try_clone().unwrap(), near.try_clone().unwrap(), delay.clone());
    copy_late(near, client.try_clone().unwrap(), delay.clone());
    far
}

fn copy_late(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    delay: Delay,
) {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            _ = sender.send((Instant::now() + *delay.lock().unwrap(), buffer[..length].to_vec()));
        }
    });
    std::thread::spawn(move || {
        for (due, bytes) in receiver {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            _ = to.write_all(&bytes);
        }
    });
}
