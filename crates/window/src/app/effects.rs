//! Does what the [`Ui`](crate::ui::Ui) has asked for.

use oriel_protocol::viewer::{Answer, ToHost};
use oriel_screen::Input;
use winit::window::{Fullscreen, UserAttentionType};

use super::{App, Wake};
use crate::desktop::launch;
use crate::desktop::notifications::Notifier;
use crate::ui::Effect;

impl App {
    pub(super) fn carry_out_effects(&mut self) {
        for effect in std::mem::take(&mut self.ui.effects) {
            if let Err(why) = self.carry_out(effect) {
                self.ui.tell(why);
            }
        }
    }

    fn notifier(&mut self) -> &Notifier {
        self.notifier.get_or_insert_with(|| {
            let proxy = self.proxy.clone();
            Notifier::start(move |why| drop(proxy.send_event(Wake::NotificationFailed(why))))
        })
    }

    fn carry_out(&mut self, effect: Effect) -> Result<(), String> {
        let (ui, Some(surface)) = (&mut self.ui, &mut self.surface) else { return Ok(()) };
        match effect {
            Effect::Send(message) => {
                if matches!(
                    message,
                    ToHost::Input { input: Input::Key(_) | Input::Text(_), .. } | ToHost::Edit(_)
                ) {
                    self.pace.hurry(ui.now);
                }
                self.send(&message);
            }
            Effect::Copy(board, text) => surface.clipboard.store(board, text),
            Effect::Paste(board, session) => {
                let proxy = self.proxy.clone();
                surface
                    .clipboard
                    .load(board, move |text| drop(proxy.send_event(Wake::Pasted(session, text))));
            }
            Effect::AnswerClipboard(call, board) => {
                let proxy = self.proxy.clone();
                surface
                    .clipboard
                    .load(board, move |text| drop(proxy.send_event(Wake::Clipboard(call, text))));
            }
            Effect::AnswerCapture(call, session) => {
                let answer = surface.capture(ui, session);
                self.send(&ToHost::Answer { id: call, answer });
            }
            Effect::AnswerResize(call, size) => {
                let answer = surface.resize(size).map(|()| Answer::Done);
                self.send(&ToHost::Answer { id: call, answer });
            }
            Effect::Open(destination) => launch::open(&destination, &ui.settings.window.opener)?,
            Effect::NewWindow(cwd) => launch::window(cwd.as_deref())?,
            Effect::Notify { title, body } => self.notifier().notify(&title, &body)?,
            Effect::RequestAttention => {
                surface.window.request_user_attention(Some(UserAttentionType::Informational));
            }
            Effect::ToggleFullscreen => {
                let window = &surface.window;
                window.set_fullscreen(
                    window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                );
            }
            Effect::DragWindow => {
                surface.window.drag_window().map_err(|error| error.to_string())?
            }
            Effect::Exit(outcome) => self.finish(outcome),
        }
        Ok(())
    }
}
