//! Hands each of winit's window events to the part of the [`Ui`](crate::ui::Ui) that wants it.

use oriel_screen::{KeyAction, MouseButton};
use winit::event::{Ime, MouseScrollDelta, WindowEvent};

use super::App;
use crate::input::keyboard::{self, RawKey};
use crate::ui::Typed;

impl App {
    pub(super) fn handle(&mut self, event: WindowEvent) {
        let (ui, Some(surface)) = (&mut self.ui, &mut self.surface) else { return };
        #[cfg(all(unix, not(target_os = "macos")))]
        if !ui.focused
            && matches!(event, WindowEvent::Occluded(false) | WindowEvent::MouseInput { .. })
        {
            crate::desktop::x11::focus_if_unmanaged(&surface.window);
        }
        match event {
            // Synthetic events stand for keys that were pressed in another window.
            WindowEvent::KeyboardInput { event, is_synthetic, .. }
                if !(is_synthetic && event.state.is_pressed()) =>
            {
                let raw = RawKey::from(event);
                let key = raw.translate(surface.typing_mods(ui));
                if let Some(accent) = raw.dead() {
                    ui.set_preedit(accent.into());
                } else if key.as_ref().is_some_and(|key| {
                    key.action == KeyAction::Press
                        && !matches!(key.key, oriel_screen::Key::Modifier(_))
                }) {
                    ui.set_preedit(String::new());
                }
                key.into_iter().for_each(|key| ui.typed(Typed::Key(key)));
            }
            WindowEvent::Ime(Ime::Preedit(text, _)) => ui.set_preedit(text),
            WindowEvent::Ime(Ime::Disabled) => ui.set_preedit(String::new()),
            WindowEvent::Ime(Ime::Commit(text)) => {
                ui.set_preedit(String::new());
                ui.typed(Typed::Text(text));
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                surface.modifiers = modifiers;
                ui.set_mods(keyboard::mods(modifiers.state()));
            }

            WindowEvent::CursorMoved { position, .. } => ui.pointer_moved(Some(position.into())),
            WindowEvent::CursorLeft { .. } => ui.pointer_moved(None),
            WindowEvent::MouseInput { state, button, .. } => match mouse_button(button) {
                Some(button) if state.is_pressed() => ui.press(button),
                Some(button) => ui.release(button),
                None => {}
            },
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.wheel_released) => {}
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(x, y), .. } => {
                ui.wheel((x, y))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                // With the default setting, text then follows the fingers.
                let notch = 3.0 * ui.measures.cell.1 as f32;
                ui.wheel((pixels.x as f32 / notch, pixels.y as f32 / notch));
            }
            WindowEvent::DroppedFile(path) => ui.dropped(&path),

            WindowEvent::Focused(focused) => {
                surface.window.request_user_attention(None);
                ui.set_focused(focused);
            }
            WindowEvent::ThemeChanged(theme) => ui.set_desktop_theme(theme),
            WindowEvent::Resized(size) => surface.resized(size),
            WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Moved(_) => surface.moved(),
            WindowEvent::Occluded(occluded) => surface.occluded = occluded,
            WindowEvent::RedrawRequested => surface.redraw_requested(ui),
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
