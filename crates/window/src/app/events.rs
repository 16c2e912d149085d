//! Hands each of winit's window events to the part of the [`Ui`](crate::ui::Ui) that wants it.

use oriel_render::Point;
use oriel_screen::{Key, KeyAction, MouseButton};
use winit::event::{Ime, MouseScrollDelta, WindowEvent};

use super::App;
use crate::input::keyboard::{self, RawKey};
use crate::input::pointer::Notches;
use crate::ui::{Pointed, Typed};

impl App {
    pub(super) fn handle(&mut self, event: WindowEvent) {
        let Some(native) = &mut self.native else { return };
        let ui = &mut self.ui;
        let same_drop = self.dropped_at.take();
        #[cfg(all(unix, not(target_os = "macos")))]
        if !ui.view.focused
            && matches!(event, WindowEvent::Occluded(false) | WindowEvent::MouseInput { .. })
        {
            crate::desktop::x11::focus_if_unmanaged(&native.window);
        }
        match event {
            // Synthetic events stand for keys that were pressed in another window.
            WindowEvent::KeyboardInput { event, is_synthetic, .. }
                if !(is_synthetic && event.state.is_pressed()) =>
            {
                let raw = RawKey::from(event);
                let mods = native.typing_mods(ui, &raw);
                if let Some(chord) = raw.dead_chord(mods) {
                    // X11's input method keeps the press to itself, so there the release must do.
                    let was_down = std::mem::replace(&mut self.dead_key_down, !raw.is_release());
                    if !(raw.is_release() && was_down) {
                        native.forget_accent();
                        ui.typed(Typed::Key(chord));
                    }
                    return;
                }
                let key = raw.translate(mods);
                if let Some(accent) = raw.dead() {
                    ui.set_preedit(accent.into());
                } else if let Some(key) = &key
                    && key.action == KeyAction::Press
                    && !matches!(key.key, Key::Modifier(_))
                {
                    ui.set_preedit(String::new());
                }
                if let Some(key) = key {
                    ui.typed(Typed::Key(key));
                }
            }
            WindowEvent::Ime(Ime::Preedit(text, _)) => ui.set_preedit(text),
            WindowEvent::Ime(Ime::Disabled) => ui.set_preedit(String::new()),
            WindowEvent::Ime(Ime::Commit(text)) => {
                ui.set_preedit(String::new());
                ui.typed(Typed::Text(text));
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                native.modifiers = modifiers;
                ui.pointed(Pointed::Mods(keyboard::mods(modifiers.state())));
            }

            WindowEvent::CursorMoved { position, .. } => {
                let position = position.cast::<i32>();
                ui.pointed(Pointed::Moved(Point::new(position.x, position.y)));
            }
            WindowEvent::CursorLeft { .. } => ui.pointed(Pointed::Left),
            WindowEvent::MouseInput { state, button, .. } => match mouse_button(button) {
                Some(button) if state.is_pressed() => ui.pointed(Pointed::Pressed(button)),
                Some(button) => ui.pointed(Pointed::Released(button)),
                None => {}
            },
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.wheel_released) => {}
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(x, y), .. } => {
                ui.pointed(Pointed::Wheel(Notches { left: x, up: y }))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                // A notch scrolls three rows by default, so the text then keeps up with the fingers.
                let notch = 3.0 * ui.view.measures.cell.height as f32;
                let notches =
                    Notches { left: pixels.x as f32 / notch, up: pixels.y as f32 / notch };
                ui.pointed(Pointed::Wheel(notches));
            }
            WindowEvent::DroppedFile(path) => {
                self.dropped_at = same_drop.or_else(|| crate::desktop::pointer_in(&native.window));
                ui.dropped(&path, self.dropped_at);
            }

            WindowEvent::Focused(focused) => {
                native.window.request_user_attention(None);
                ui.set_focused(focused);
            }
            WindowEvent::ThemeChanged(theme) => ui.set_desktop_theme(theme),
            WindowEvent::Resized(size) => native.resized(size),
            WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Moved(_) => native.moved(),
            WindowEvent::Occluded(occluded) => native.occluded = occluded,
            WindowEvent::RedrawRequested => native.redraw_requested(ui),
            WindowEvent::CloseRequested => ui.close(),
            WindowEvent::Destroyed => self.finish(Ok(0)),
            _ => {}
        }
    }
}

fn mouse_button(button: winit::event::MouseButton) -> Option<MouseButton> {
    use winit::event::MouseButton as Winit;
    Some(match button {
        Winit::Left => MouseButton::Left,
        Winit::Middle => MouseButton::Middle,
        Winit::Right => MouseButton::Right,
        Winit::Back => MouseButton::Back,
        Winit::Forward => MouseButton::Forward,
        Winit::Other(_) => return None,
    })
}
