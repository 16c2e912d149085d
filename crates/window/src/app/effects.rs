//! Does what the [`Ui`](crate::ui::Ui) has asked for.

use oriel_protocol::viewer::{Answer, ClipboardKind, ToHost};
use oriel_screen::Input;
use winit::window::{Fullscreen, UserAttentionType};

use super::{App, UserEvent};
use crate::desktop::clipboard::Content;
use crate::desktop::launch;
use crate::ui::Effect;

impl App {
    pub(super) fn carry_out_effects(&mut self) {
        for effect in std::mem::take(&mut self.ui.effects) {
            if let Err(why) = self.carry_out(effect) {
                self.ui.show_toast(why);
            }
        }
    }

    fn carry_out(&mut self, effect: Effect) -> Result<(), String> {
        let Some(native) = &mut self.native else { return Ok(()) };
        let ui = &mut self.ui;
        match effect {
            Effect::Send(message) => {
                if matches!(
                    message,
                    ToHost::Input { input: Input::Key(_) | Input::Text(_), .. } | ToHost::Edit(_)
                ) {
                    self.throttle.refill(ui.now);
                }
                self.send(&message);
            }
            Effect::Copy(kind, text) => native.clipboard.store(kind, text),
            Effect::NoteClipboard => native.clipboard.note(),
            Effect::CopyOutput(text) => {
                let proxy = self.proxy.clone();
                let lines = text.lines().count();
                native.clipboard.store_unless_changed(text, move |is_stored| {
                    drop(proxy.send_event(UserEvent::OutputCopied(is_stored.then_some(lines))))
                });
            }
            Effect::Paste(ClipboardKind::Clipboard, session) if session.machine.is_some() => {
                let proxy = self.proxy.clone();
                native.clipboard.load_text_or_image(move |content| {
                    drop(proxy.send_event(match content {
                        Content::Text(text) => UserEvent::Pasted(session, text),
                        Content::Png(png) => UserEvent::PastedImage(session, png),
                    }))
                });
            }
            Effect::Paste(kind, session) => {
                let proxy = self.proxy.clone();
                native.clipboard.load(kind, move |text| {
                    drop(proxy.send_event(UserEvent::Pasted(session, text)))
                });
            }
            Effect::AnswerClipboard(call, kind) => {
                let proxy = self.proxy.clone();
                native.clipboard.load(kind, move |text| {
                    drop(proxy.send_event(UserEvent::Clipboard(call, text)))
                });
            }
            Effect::AnswerCapture(call, session) => {
                let answer = native.capture(ui, session);
                self.send(&ToHost::Answer { id: call, answer });
            }
            Effect::AnswerResize(call, size) => {
                let answer = native.resize(size).map(|()| Answer::Done);
                self.send(&ToHost::Answer { id: call, answer });
            }
            Effect::Open(destination) => launch::open(&destination, &ui.settings.window.opener)?,
            Effect::Run(command) => launch::run(&command)?,
            Effect::NewWindow { start, activation } => {
                self.wanted_windows.push((start, activation))
            }
            #[cfg(all(unix, not(target_os = "macos")))]
            Effect::Reveal(session) if native.is_on_wayland() => {
                let proxy = self.proxy.clone();
                native.clipboard.request_activation_token(move |token| {
                    drop(proxy.send_event(UserEvent::Token(session, token)))
                });
            }
            Effect::Reveal(session) => self.send(&ToHost::Reveal { session, activation: None }),
            Effect::Raise(activation) => native.raise(activation),
            Effect::RequestAttention => {
                native.window.request_user_attention(Some(UserAttentionType::Informational));
            }
            Effect::ToggleFullscreen => {
                let fullscreen = match native.window.fullscreen() {
                    Some(_) => None,
                    None => Some(Fullscreen::Borderless(None)),
                };
                native.window.set_fullscreen(fullscreen);
            }
            Effect::RestoreSize(size) => native.restore_size(size),
            Effect::DragWindow => native.window.drag_window().map_err(|error| error.to_string())?,
            Effect::Exit(outcome) => self.finish(outcome),
        }
        Ok(())
    }
}
