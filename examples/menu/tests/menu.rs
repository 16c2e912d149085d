//! The test of `menu.steps`, in Rust. `ORIEL_UPDATE=1 cargo test -p menu` rewrites its goldens.

use oriel_testing::{Error, Launch};

#[test]
fn the_third_target_is_staging() -> Result<(), Error> {
    let mut menu = Launch::new(env!("CARGO_BIN_EXE_menu")).size(40, 6).spawn()?;
    menu.mask(r"pid +\d+ up +[\d.]+s")?;
    menu.wait("Choose a target")?;
    menu.keys("down*2")?;
    menu.check("tests/selected.png")?;
    menu.keys("enter")?;
    menu.check("tests/deployed.txt")?;
    menu.keys("q")?;
    menu.exit_code(0)
}
