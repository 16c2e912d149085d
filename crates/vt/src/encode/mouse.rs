//! Mouse reports, in every tracking mode and encoding.

use oriel_screen::{Mods, MouseAction, MouseButton, MouseEncoding, MouseEvent, MouseTracking};

use super::InputModes;

const NO_BUTTON: u32 = 3;
const MOTION: u32 = 32;

fn number_of(button: MouseButton) -> u32 {
    match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
        MouseButton::WheelUp => 64,
        MouseButton::WheelDown => 65,
        MouseButton::WheelLeft => 66,
        MouseButton::WheelRight => 67,
        MouseButton::Back => 128,
        MouseButton::Forward => 129,
    }
}

/// The arrow key that a step of the wheel becomes in mode 1007.
fn alternate_scroll(action: MouseAction, modes: &InputModes) -> Option<Vec<u8>> {
    let last = match action {
        MouseAction::Press(MouseButton::WheelUp) => b'A',
        MouseAction::Press(MouseButton::WheelDown) => b'B',
        _ => return None,
    };
    let introducer = if modes.public.application_cursor { b'O' } else { b'[' };
    (modes.public.alternate_screen && modes.public.alternate_scroll)
        .then(|| vec![0x1b, introducer, last])
}

pub fn encode(event: &MouseEvent, modes: &InputModes) -> Option<Vec<u8>> {
    use MouseTracking::{Drag, Motion, Off, Press};
    let tracking = modes.public.mouse;
    let encoding = modes.public.mouse_encoding;
    let sgr = matches!(encoding, MouseEncoding::Sgr | MouseEncoding::SgrPixels);
    let mut code = match (event.action, tracking) {
        (_, Off) => return alternate_scroll(event.action, modes),
        (MouseAction::Press(button), _) => number_of(button),
        (_, Press) => return None,
        (MouseAction::Release(button), _) => match number_of(button) {
            64..128 => return None,
            number if sgr => number,
            _ => NO_BUTTON,
        },
        (MouseAction::Move(Some(button)), Drag | Motion) => MOTION + number_of(button),
        (MouseAction::Move(None), Motion) => MOTION + NO_BUTTON,
        _ => return None,
    };
    for (modifier, bit) in [(Mods::SHIFT, 4), (Mods::ALT, 8), (Mods::CTRL, 16)] {
        if event.mods.contains(modifier) && tracking != Press {
            code |= bit;
        }
    }

    let col = u32::from(event.col.min(modes.size.cols - 1));
    let row = u32::from(event.row.min(modes.size.rows - 1));
    let (x, y) = if encoding == MouseEncoding::SgrPixels {
        let (width, height) = modes.cell_pixels;
        let [width, height] = [width, height].map(u32::from);
        event.pixel.unwrap_or((col * width + width / 2, row * height + height / 2))
    } else {
        (col, row)
    };
    let x = x.saturating_add(1);
    let y = y.saturating_add(1);
    let numbers = [code, x, y].into_iter().map(|number| number.saturating_add(32));
    let report: Vec<u8> = match encoding {
        MouseEncoding::Sgr | MouseEncoding::SgrPixels => {
            let last = if matches!(event.action, MouseAction::Release(_)) { 'm' } else { 'M' };
            format!("<{code};{x};{y}{last}").into()
        }
        MouseEncoding::Urxvt => format!("{};{x};{y}M", code + 32).into(),
        MouseEncoding::Utf8 => {
            format!("M{}", numbers.map(char::from_u32).collect::<Option<String>>()?).into()
        }
        // A place that does not fit in a byte is not reported: a wrong one would be worse.
        MouseEncoding::Default => {
            let bytes = numbers.map(|number| u8::try_from(number).ok());
            [Some(b'M')].into_iter().chain(bytes).collect::<Option<_>>()?
        }
    };
    Some([b"\x1b[", &report[..]].concat())
}
