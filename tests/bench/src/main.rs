//! Measures Oriel beside the peers that are installed. `docs/performance.md` has the results.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod workload;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    return linux::main();
    #[cfg(not(target_os = "linux"))]
    {
        eprintln!("oriel-bench reads /proc and draws under Xvfb, so it runs only on Linux");
        2.into()
    }
}
