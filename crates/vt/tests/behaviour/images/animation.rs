use oriel_screen::Playback;

use super::*;
use crate::fed;

/// Each frame's pixels and its gap in milliseconds.
pub fn frames(terminal: &mut Terminal) -> Vec<(Vec<[u8; 4]>, u128)> {
    let image = only_image(terminal).image;
    let frames = image.frames.iter();
    frames.map(|it| (it.bitmap.rgba().as_chunks().0.to_vec(), it.gap.as_millis())).collect()
}

#[test]
fn a_frame_is_drawn_over_a_colour_or_another_frame() {
    let mut terminal = fed(9, 3, &red("a=T,i=1", 2, 1));
    let half_blue = [0, 0, 255, 128];
    let output = [
        command("a=f,i=1,s=2,v=1", &[GREEN, BLUE].concat()),
        command("a=f,i=1,s=1,v=1,x=1,c=1,z=70", &half_blue),
        command("a=f,i=1,s=1,v=1,Y=16711935,X=1,z=-1", &half_blue),
        command("a=f,i=1,s=1,v=1,r=2", &RED),
    ];
    assert_eq!(ask(&mut terminal, &output.concat()), "i=1,r=2;OK|i=1,r=3;OK|i=1,r=4;OK|i=1,r=2;OK");
    let expected = [
        (vec![RED, RED], 0),
        (vec![RED, BLUE], 40),
        (vec![RED, [127, 0, 128, 255]], 70),
        (vec![half_blue, GREEN], 0),
    ];
    assert_eq!(frames(&mut terminal), expected);
    assert_eq!(ask(&mut terminal, &red("a=f,i=1,c=9", 1, 1)), "i=1;ENOENT");
    assert_eq!(ask(&mut terminal, &red("a=f,i=1", 3, 1)), "i=1;EINVAL");
}

#[test]
fn frames_are_composed_run_and_deleted() {
    let output = red("a=T,i=1", 2, 1) + &command("a=f,i=1,s=2,v=1", &[GREEN, BLUE].concat());
    let mut terminal = fed(9, 3, &output);
    for (keys, reply) in [
        ("r=2,c=1,w=1,X=1", "i=1;OK"),
        ("r=2,c=2", "i=1;EINVAL"),
        ("r=2,c=1,x=1", "i=1;EINVAL"),
        ("r=3,c=1", "i=1;ENOENT"),
    ] {
        assert_eq!(ask(&mut terminal, &command(&format!("a=c,i=1,{keys}"), b"")), reply, "{keys}");
    }
    for (keys, current, playback) in [
        ("c=2,r=1,z=25", 1, Playback::Stopped),
        ("s=2", 1, Playback::Times(1)),
        ("s=3,c=1", 0, Playback::Forever),
        ("v=4", 0, Playback::Times(3)),
        ("s=1", 0, Playback::Stopped),
    ] {
        assert_eq!(ask(&mut terminal, &command(&format!("a=a,i=1,{keys}"), b"")), "");
        let image = only_image(&mut terminal).image;
        assert_eq!((image.current, image.playback), (current, playback), "{keys}");
    }
    assert_eq!(frames(&mut terminal), [(vec![BLUE, RED], 25), (vec![GREEN, BLUE], 40)]);
    terminal.feed(&command("a=d,d=f,i=1,r=1", b"").repeat(2));
    assert_eq!(frames(&mut terminal), [(vec![GREEN, BLUE], 40)]);
    terminal.feed(&command("a=d,d=F,i=1", b""));
    assert_eq!((places(&mut terminal), terminal.image_bytes()), (String::new(), 0));
}
