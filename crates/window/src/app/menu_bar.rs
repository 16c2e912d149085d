//! The menu bar of macOS.
//!
//! Our own items have no key equivalents, because the menu would take those keys ahead of the settings.

use std::sync::Arc;

use muda::{Menu, MenuEvent, MenuItem, PredefinedMenuItem as Standard, Submenu};
use oriel_config::appearance::Action;
use winit::event_loop::EventLoopProxy;

use super::application::Delivery;

const FILE: &[Action] = &[
    Action::NewWindow,
    Action::NewTab,
    Action::SplitRight,
    Action::SplitDown,
    Action::ClosePane,
    Action::CloseWindow,
];
const EDIT: &[Action] = &[Action::Copy, Action::Paste, Action::SelectAll, Action::Search];
const WINDOW: &[Action] =
    &[Action::NextTab, Action::PreviousTab, Action::Sessions, Action::Palette];

/// Replaces winit's menu, which has only the application's own items.
pub fn install(proxy: EventLoopProxy<Delivery>) -> muda::Result<()> {
    let application = submenu("Oriel", &[Action::OpenSettings])?;
    application.append_items(&[
        &Standard::services(None),
        &Standard::separator(),
        &Standard::hide(None),
        &Standard::hide_others(None),
        &Standard::show_all(None),
        &Standard::separator(),
        &Standard::quit(None),
    ])?;
    let window = submenu("Window", WINDOW)?;
    let separator = Standard::separator();
    window.prepend_items(&[&Standard::minimize(None), &Standard::zoom(None), &separator])?;
    let bar = Menu::with_items(&[
        &application,
        &submenu("File", FILE)?,
        &submenu("Edit", EDIT)?,
        &window,
    ])?;
    bar.init_for_nsapp();
    window.set_as_windows_menu_for_nsapp();
    // The system's menu points into this one for as long as the process runs.
    std::mem::forget(bar);
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Some(&action) = Action::ALL.iter().find(|action| event.id == action.name()) {
            proxy.send_event(Delivery::MenuBar(action)).ok();
        }
    })));
    Ok(())
}

fn submenu(title: &str, actions: &[Action]) -> muda::Result<Submenu> {
    let menu = Submenu::new(title, true);
    for action in actions {
        menu.append(&MenuItem::with_id(action.name(), action.title(), true, None))?;
    }
    Ok(menu)
}
