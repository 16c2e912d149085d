//! Images in remote panes.

use oriel_protocol::viewer::{Scroll, ToHost};
use oriel_screen::Snapshot;
use oriel_test_support::{TwoMachines, Viewer, json, wait_until};

use crate::open_pane;

#[test]
fn images_cross_the_link_once_and_the_history_gets_them_after_a_new_link() {
    let Some(machines) = TwoMachines::connected() else { return };
    let TwoMachines { local, remote, sshd } = &machines;
    let large = remote.write_image("large", 600, 400);
    let small = remote.write_image("small", 20, 30);
    let mut viewer = Viewer::connect(local);
    let pane = open_pane(&mut viewer, None);
    let wait_for_pixels = |viewer: &mut Viewer, text: &str, pixels: &[u8]| {
        let shows = |screen: &Snapshot| {
            let mut images = screen.images.iter();
            screen.text().contains(text) && images.any(|it| it.image.bitmap().rgba() == pixels)
        };
        let showing = |viewer: &Viewer| viewer.screen(pane).filter(|it| shows(it)).cloned();
        showing(viewer).unwrap_or_else(|| viewer.receive(|viewer, _| showing(viewer)))
    };
    viewer.type_text(pane, "cat large.apc; echo; echo first$((1))\r");
    wait_for_pixels(&mut viewer, "first1", &large);

    // Floods are skipped with dumps, each of which names the image.
    let before = sshd.carried_bytes();
    for round in 0..4 {
        viewer.type_text(pane, &format!("yes | head -n 10000; echo round$(({round}))\r"));
        viewer.wait_for_text(pane, &format!("round{round}"));
    }
    assert!(sshd.carried_bytes() - before < 2 * large.len() as u64);

    // This one is as large as its pixels make it in the viewer's cells.
    viewer.type_text(pane, "sed s/,c=10,r=2// small.apc; echo; echo second$((2))\r");
    let screen = wait_for_pixels(&mut viewer, "second2", &small);
    assert_eq!((screen.images[0].cells.cols, screen.images[0].cells.rows), (3, 2));
    let read = local.call("read_screen", json!({ "session": pane.to_string() }));
    assert_eq!(read["images"][0]["cols"], 3);

    drop(viewer);
    local.run(&["host", "restart"]).success();
    machines.wait_for_link();
    let mut viewer = Viewer::connect(local);
    viewer.view(pane);
    wait_for_pixels(&mut viewer, "second2", &small);
    wait_until("the history has come", || {
        viewer.send(&ToHost::Scroll { session: pane, scroll: Scroll::Line(0) });
        viewer.sync();
        viewer.screen(pane).is_some_and(|screen| screen.text().contains("first1"))
    });
    wait_for_pixels(&mut viewer, "first1", &large);
}
