//! From a gesture of the mouse to the events that make it.

use oriel_protocol::tools::{Button, Gesture, Mouse};
use oriel_screen::{Input, MouseAction, MouseButton, MouseEvent};

/// The events of one gesture, such as the press and the release of a click.
pub fn mouse_gesture(mouse: &Mouse) -> Result<Vec<Input>, String> {
    let mods = mouse.modifiers.as_deref().unwrap_or_default().parse()?;
    let button = match mouse.button.unwrap_or_default() {
        Button::Left => MouseButton::Left,
        Button::Middle => MouseButton::Middle,
        Button::Right => MouseButton::Right,
        Button::WheelUp => MouseButton::WheelUp,
        Button::WheelDown => MouseButton::WheelDown,
    };
    let actions = match mouse.action.unwrap_or_default() {
        _ if matches!(button, MouseButton::WheelUp | MouseButton::WheelDown) => {
            vec![MouseAction::Press(button)]
        }
        Gesture::Click => vec![MouseAction::Press(button), MouseAction::Release(button)],
        Gesture::Press => vec![MouseAction::Press(button)],
        Gesture::Release => vec![MouseAction::Release(button)],
        Gesture::Move => vec![MouseAction::Move(None)],
        Gesture::Drag => vec![MouseAction::Move(Some(button))],
    };
    let event = |action| {
        Input::Mouse(MouseEvent { action, row: mouse.row, col: mouse.col, pixel: None, mods })
    };
    Ok(actions.into_iter().map(event).collect())
}
