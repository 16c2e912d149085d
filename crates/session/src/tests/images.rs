//! Images in the model.

use oriel_replay::{Header, Player, Reader};

use super::TestShell;

#[test]
fn a_session_that_is_short_of_memory_forgets_its_oldest_images_and_so_does_its_replay() {
    let mut shell = TestShell::new();
    let show = |shell: &mut TestShell, pixel: &str| {
        shell.print(&format!("\x1b_Ga=T,f=24,s=100,v=1,c=1;{}\x1b\\", pixel.repeat(100)));
        shell.model.snapshot().images.len()
    };
    assert_eq!(["AAAA", "BBBB", "CCCC"].map(|pixel| show(&mut shell, pixel)), [1, 2, 3]);
    shell.model.allow_images(2 * 600);
    assert_eq!(show(&mut shell, "DDDD"), 2);

    let mut file = Vec::new();
    let tape = shell.model.tape(shell.now);
    tape.export(Default::default(), shell.now, &Header::default(), &mut file).unwrap();
    let mut reader = Reader::new(&file[..]).unwrap();
    let mut player = Player::new(reader.size());
    while let Some((time, entry)) = reader.next_entry().unwrap() {
        player.apply(time, entry);
    }
    assert_eq!(player.snapshot().images, shell.model.snapshot().images);
}
