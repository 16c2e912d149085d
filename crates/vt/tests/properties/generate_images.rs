//! Random commands for images.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;

use super::pick;

pub fn png(rng: &mut Rng) -> Vec<u8> {
    let (width, height) = (rng.u32(1..20), rng.u32(1..40));
    let mut bytes = Vec::new();
    let samples = vec![rng.u8(..); (width * height) as usize];
    let encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

fn kitty(rng: &mut Rng) -> String {
    let actions = "a=T|a=T|a=T,i=1|a=T,i=2,p=1|a=T,U=1,i=1|a=t,I=1|a=p,i=1|a=p,i=2,P=1|a=f,i=1|a=f,i=2\
        |a=a,i=1,s=3|a=c,i=1,r=1,c=2|a=d|a=q,i=3|m=0";
    let keys = "c=2|c=4294967295|r=1|r=2|r=9|C=1|C=1|z=-1|z=7|x=1|y=1|w=1|X=1|Y=9|p=1|p=2|P=2|H=-1|V=1\
        |V=-2147483648|m=1|q=2|d=A|d=c|d=I|d=f|d=y|d=R|v=2|o=z|t=f|U=1|=|é=1";
    let (format, data) = match rng.bool() {
        true => ("f=100", png(rng)),
        false => ("s=2,v=1", [rng.u8(..3), 0, 0, 255, 9, 9, 9, rng.u8(254..)].into()),
    };
    let mut control = vec![format, pick(rng, actions)];
    control.extend((0..rng.usize(..3)).map(|_| pick(rng, keys)));
    format!("\x1b_G{};{}\x1b\\", control.join(","), BASE64_STANDARD.encode(data))
}

fn sixel(rng: &mut Rng) -> String {
    let pieces =
        "~|~|@|?|!9~|!20N|-|-|$|#1|#2;2;9;50;200|#7;1;400;30;90|\"1;1;9;20|\"3;1|!|#;;;;;;|é";
    let data: String = (0..rng.usize(..12)).map(|_| pick(rng, pieces)).collect();
    format!("\x1bP{}q{data}\x1b\\", pick(rng, "|0;1|9;1|9;0;0"))
}

fn iterm(rng: &mut Rng) -> String {
    let arguments = "|width=3|height=2|width=200%|width=4294967295px|height=4;width=1|doNotMoveCursor=1\
        |preserveAspectRatio=0;width=2";
    let arguments = format!("inline=1;{}", pick(rng, arguments));
    let data = BASE64_STANDARD.encode(png(rng));
    let (first, last) = data.split_at(rng.usize(..9));
    match rng.bool() {
        true => format!("\x1b]1337;File={arguments}:{data}\x07"),
        false => [&format!("MultipartFile={arguments}"), &format!("FilePart={first}")]
            .into_iter()
            .chain([&format!("FilePart={last}"), &"FileEnd".to_owned()])
            .map(|part| format!("\x1b]1337;{part}\x07"))
            .collect(),
    }
}

/// The start of an image, and then text.
fn cut_off(rng: &mut Rng) -> String {
    let mut output = [kitty, sixel, iterm][rng.usize(..3)](rng);
    output.truncate(output.floor_char_boundary(rng.usize(output.len() / 2..output.len())));
    for _ in 0..rng.usize(..6) {
        output += pick(rng, "\r\n|\n|\n| |word|12|:|é|\t|0123456789012345678901234567890123456789");
    }
    output
}

pub fn token(rng: &mut Rng) -> String {
    match rng.u8(..11) {
        10 => cut_off(rng),
        0..5 => kitty(rng),
        5 | 6 => sixel(rng),
        7 => iterm(rng),
        8 => "\x1b[31m\u{10eeee}\u{305}\u{10eeee}\u{10eeee}\u{30d}\u{305}".into(),
        _ => pick(rng, "\x1b[?80h|\x1b[?80l|\x1b[?8452h|\x1b]7799;trim-images;20\x07").into(),
    }
}
