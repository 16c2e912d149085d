//! A real `sshd` on loopback, which logs the present user in to an instance's home.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::{Instance, Running, find_program, require, run, skip};

/// How long bytes may wait for a narrow link before the sender is held up, as in a router's buffer.
const BUFFERED: Duration = Duration::from_millis(100);

/// What the network between client and server does, in each direction.
#[derive(Clone, Copy, Default)]
struct Conditions {
    delay: Duration,
    bytes_per_second: Option<u64>,
    /// Nothing gets through, and nobody is told.
    is_silent: bool,
    /// The bytes that it has carried, in both directions together.
    carried: u64,
}

type Network = Arc<Mutex<Conditions>>;

/// One login: the network's two ends, and its `sshd`.
struct Connection {
    to_client: TcpStream,
    to_server: UnixStream,
    _server: Running,
}

/// The server. Its connections end when it is dropped.
pub struct Sshd {
    /// The lines of a profile that reach it. `bin/ssh` in the home must be first on the `PATH`.
    pub profile: String,
    /// A command line that logs in to it.
    pub login: String,
    connections: Arc<Mutex<Vec<Connection>>>,
    network: Network,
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
        let network = Network::default();
        let link_network = network.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (to_server, server) = UnixStream::pair().unwrap();
                join(&client, &to_server, &link_network);
                let server = OwnedFd::from(server);
                let running =
                    Running::start(sshd.stdin(server.try_clone().unwrap()).stdout(server));
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
                served.lock().unwrap().push(Connection {
                    to_client: client,
                    to_server,
                    _server: running,
                });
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
        Some(Self { profile, login, connections, network })
    }

    /// Makes every connection take this long there and back.
    pub fn set_round_trip(&self, round_trip: Duration) {
        self.network.lock().unwrap().delay = round_trip / 2;
    }

    /// Makes every connection carry at most this much in each direction.
    pub fn set_rate(&self, bytes_per_second: Option<u64>) {
        self.network.lock().unwrap().bytes_per_second = bytes_per_second;
    }

    /// Holds up all bytes and closes nothing, as a network does that a laptop has left.
    pub fn set_silent(&self, is_silent: bool) {
        self.network.lock().unwrap().is_silent = is_silent;
    }

    /// The bytes that have gone either way so far.
    pub fn carried_bytes(&self) -> u64 {
        self.network.lock().unwrap().carried
    }

    /// How many connections have been made since the last [`Sshd::disconnect`].
    pub fn connection_count(&self) -> usize {
        self.connections.lock().unwrap().len()
    }

    /// Cuts every connection, as a network that fails does.
    pub fn disconnect(&self) {
        for connection in self.connections.lock().unwrap().drain(..) {
            _ = connection.to_client.shutdown(Shutdown::Both);
            _ = connection.to_server.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.set_silent(false);
        self.disconnect();
    }
}

/// Joins the two through `network`.
fn join(client: &TcpStream, server: &UnixStream, network: &Network) {
    client.set_nodelay(true).unwrap();
    copy_late(client.try_clone().unwrap(), server.try_clone().unwrap(), network.clone());
    copy_late(server.try_clone().unwrap(), client.try_clone().unwrap(), network.clone());
}

fn copy_late(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    network: Network,
) {
    let (sender, receiver) = mpsc::channel();
    let reading_network = network.clone();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 8 << 10];
        let mut free_at = Instant::now();
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let mut conditions = reading_network.lock().unwrap();
            conditions.carried += length as u64;
            let Conditions { delay, bytes_per_second, .. } = *conditions;
            drop(conditions);
            let seconds = bytes_per_second.map_or(0.0, |rate| length as f64 / rate as f64);
            free_at = free_at.max(Instant::now()) + Duration::from_secs_f64(seconds);
            _ = sender.send((free_at + delay, buffer[..length].to_vec()));
            std::thread::sleep(free_at.saturating_duration_since(Instant::now() + BUFFERED));
        }
    });
    std::thread::spawn(move || {
        for (due, bytes) in receiver {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            while network.lock().unwrap().is_silent {
                std::thread::sleep(Duration::from_millis(10));
            }
            _ = to.write_all(&bytes);
        }
    });
}
