//! Random output that is dense in everything the emulator knows.

#[path = "generate_images.rs"]
pub mod images;

use fastrand::Rng;
use oriel_screen::Size;

pub fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap()
}

pub fn size(rng: &mut Rng) -> Size {
    Size { cols: rng.u16(2..14), rows: rng.u16(1..8) }
}

/// Text of every class: narrow, wide, marks, and pieces of emoji, flags and syllables.
pub fn text(rng: &mut Rng) -> String {
    let pieces = "a|bc|hello| |   |q_#|é|Пр|→|日本|語|😀|e\u{301}|\u{301}\u{302}|\u{200d}|👨‍👩‍👧|🇩|🇪|❤|\u{fe0f}|⌚\u{fe0e}\
        |👍|🏽|क्ष|ि|\u{9be}|ᄀ|ᅡ|각|\u{600}|\u{ad}|\u{200b}|\u{200f}|\u{9b}|\u{e0067}|0123456789abcdefghij";
    (0..rng.usize(1..5)).map(|_| pick(rng, pieces)).collect()
}

pub fn sgr(rng: &mut Rng) -> String {
    let styles = "|0|0|1|2|3|4|4:3|21|5|7|8|9|53|22|24|27|31|97|39|42|104|49|38;5;208|48;5;0\
        |38;2;1;2;3|48:2::255:0:9|58:5:7|58;2;9;8;7|59|38;5|38:2:1";
    format!("\x1b[{}m", pick(rng, styles))
}

fn numbers(rng: &mut Rng, most: usize) -> String {
    let all = (0..rng.usize(..=most)).map(|_| pick(rng, "|0|1|1|2|2|3|4|5|7|9|13|65535|99999999"));
    all.collect::<Vec<_>>().join(";")
}

pub fn token(rng: &mut Rng) -> String {
    match rng.u8(..44) {
        40.. => images::token(rng),
        0..13 => text(rng),
        13..17 => "\r\n".into(),
        17..20 => {
            pick(rng, "\r|\r\u{200f}|\n|\t|\x08|\x08|\x0b|\x0e|\x0f|\x07|\x18|\x7f|\0").into()
        }
        20..23 => sgr(rng),
        23..29 => {
            let last = "@|A|B|C|D|E|F|G|H|H|I|J|K|K|L|M|P|S|T|X|Z|a|b|d|e|g|h|l|n|r|s|u| @| A| q|\"q|'}|'~|*x";
            format!("\x1b[{}{}", numbers(rng, 2), pick(rng, last))
        }
        29 => format!("\x1b[{}{}", numbers(rng, 8), pick(rng, "$r|$t|$v|$z|${")),
        30 => format!("\x1b[{};{}$x", pick(rng, "88|32|233|10|769"), numbers(rng, 4)),
        31..34 => {
            let modes = "1|3|5|6|7|7|8|9|12|25|40|41|45|47|66|67|69|69|1002|1004|1006|1016|1035|1045|1047\
                |1048|1049|2004|2026|2027|2031|2048|2026;25";
            format!("\x1b[?{}{}", pick(rng, modes), pick(rng, "h|h|h|l|l|l|s|r|$p"))
        }
        34 | 35 => {
            format!(
                "\x1b{}",
                pick(rng, "6|7|7|8|8|9|=|>|D|E|H|M|M|N|O|V|W|W|n|o|(0|(B|(B|)0|*A|+0|#8")
            )
        }
        36 => {
            let bodies =
                "?J|?2J|?K|?1K|>1u|>31u|<u|=5;2u|?u|>4;2m|8l|8h|22t|23t|!p|3;5s|2;4r|18t|?5W";
            format!("\x1b[{}", pick(rng, bodies))
        }
        37 | 38 => {
            let bodies = "2;title|0;|8;;http://a|8;id=x;http://b|8;;|8;;|133;A|133;L|133;B|133;C|133;D;0\
                |133;B;redraw=last|133;B;redraw=all|133;B;widths=fish\
                |4;1;#102030|104|10;rgb:1/2/3|110|11;?|9;4;1;50|9;4;0|99;i=1:d=0;hi|99;i=1:p=body;there\
                |7799;wrap;3|7799;cell;2;ab|7799;cursor;1,1,1|7799;mark;1,40|7799;printed;1;日";
            format!("\x1b]{}{}", pick(rng, bodies), pick(rng, "\x07|\x1b\\"))
        }
        _ if rng.u8(..20) == 0 => "\x1bc".into(),
        _ => pick(
            rng,
            "\x1b|\x1b[|\x1b[1;|\x1b[?|\x1b[1?|\x1b((|\x1b_x\x1b\\|\x1bP$qm\x1b\\|\x1b]2;",
        )
        .into(),
    }
}

pub fn stream(rng: &mut Rng, most_tokens: usize) -> String {
    (0..rng.usize(..=most_tokens)).map(|_| token(rng)).collect()
}

/// `text` in pieces of random lengths.
pub fn chunks<'a>(rng: &mut Rng, mut text: &'a str) -> Vec<&'a str> {
    let mut chunks = Vec::new();
    let longest = rng.usize(1..40);
    while !text.is_empty() {
        let chunk;
        (chunk, text) = text.split_at(text.ceil_char_boundary(rng.usize(1..=longest)));
        chunks.push(chunk);
    }
    chunks
}
