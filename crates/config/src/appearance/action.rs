//! Everything that a key or the command palette can do, defined once: its name in the settings, its
//! title, and its default keys.

use std::str::FromStr;

/// The systems whose default keys differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// macOS, where shortcuts use Command.
    MacOs,
    /// Linux and Windows.
    Other,
}

impl Platform {
    /// The one that this program was built for.
    pub const CURRENT: Self = if cfg!(target_os = "macos") { Self::MacOs } else { Self::Other };
}

macro_rules! actions {
    ($($variant:ident $name:literal $title:literal $keys:literal $mac_keys:literal)*) => {
        /// Something that the window does on request.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Action {
            $(#[doc = $title] $variant,)*
        }

        impl Action {
            /// Every action, in the palette's order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in `[keys]`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its line in the command palette.
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }

            /// Its default keys, on macOS or elsewhere.
            pub fn default_keys(self, platform: Platform) -> impl Iterator<Item = &'static str> {
                let (keys, mac_keys) = match self { $(Self::$variant => ($keys, $mac_keys),)* };
                match platform {
                    Platform::MacOs => mac_keys.split_whitespace(),
                    Platform::Other => keys.split_whitespace(),
                }
            }
        }
    };
}

actions! {
    NewWindow "new_window" "New window" "ctrl+shift+n" "cmd+n"
    NewTab "new_tab" "New tab" "ctrl+shift+t" "cmd+t"
    ClosePane "close_pane" "Close pane" "ctrl+shift+w" "cmd+w"
    CloseTab "close_tab" "Close tab" "" "cmd+alt+w"
    CloseWindow "close_window" "Close window" "ctrl+shift+q" "cmd+shift+w"
    HidePane "hide_pane" "Hide pane and keep it running" "" ""
    NextTab "next_tab" "Next tab" "ctrl+tab ctrl+pagedown" "ctrl+tab cmd+shift+]"
    PreviousTab "previous_tab" "Previous tab" "ctrl+shift+tab ctrl+pageup" "ctrl+shift+tab cmd+shift+["
    MoveTabLeft "move_tab_left" "Move tab left" "ctrl+shift+pageup" "cmd+shift+pageup"
    MoveTabRight "move_tab_right" "Move tab right" "ctrl+shift+pagedown" "cmd+shift+pagedown"
    Tab1 "tab_1" "Go to tab 1" "alt+1" "cmd+1"
    Tab2 "tab_2" "Go to tab 2" "alt+2" "cmd+2"
    Tab3 "tab_3" "Go to tab 3" "alt+3" "cmd+3"
    Tab4 "tab_4" "Go to tab 4" "alt+4" "cmd+4"
    Tab5 "tab_5" "Go to tab 5" "alt+5" "cmd+5"
    Tab6 "tab_6" "Go to tab 6" "alt+6" "cmd+6"
    Tab7 "tab_7" "Go to tab 7" "alt+7" "cmd+7"
    Tab8 "tab_8" "Go to tab 8" "alt+8" "cmd+8"
    LastTab "last_tab" "Go to the last tab" "alt+9" "cmd+9"
    RenameTab "rename_tab" "Rename tab" "ctrl+shift+r" "cmd+shift+r"
    SplitRight "split_right" "Split right" "ctrl+shift+d" "cmd+d"
    SplitDown "split_down" "Split down" "ctrl+shift+e" "cmd+shift+d"
    FocusLeft "focus_left" "Focus the pane to the left" "ctrl+shift+left" "cmd+alt+left"
    FocusRight "focus_right" "Focus the pane to the right" "ctrl+shift+right" "cmd+alt+right"
    FocusUp "focus_up" "Focus the pane above" "ctrl+shift+up" "cmd+alt+up"
    FocusDown "focus_down" "Focus the pane below" "ctrl+shift+down" "cmd+alt+down"
    NextPane "next_pane" "Focus the next pane" "ctrl+shift+]" "cmd+]"
    PreviousPane "previous_pane" "Focus the previous pane" "ctrl+shift+[" "cmd+["
    ResizeLeft "resize_left" "Move the divider left" "ctrl+alt+shift+left" "cmd+ctrl+left"
    ResizeRight "resize_right" "Move the divider right" "ctrl+alt+shift+right" "cmd+ctrl+right"
    ResizeUp "resize_up" "Move the divider up" "ctrl+alt+shift+up" "cmd+ctrl+up"
    ResizeDown "resize_down" "Move the divider down" "ctrl+alt+shift+down" "cmd+ctrl+down"
    EqualizePanes "equalize_panes" "Make panes equal" "" "cmd+ctrl+="
    ZoomPane "zoom_pane" "Zoom pane" "ctrl+shift+enter" "cmd+shift+enter"
    SwapLeft "swap_left" "Swap with the pane to the left" "ctrl+alt+shift+h" "cmd+alt+shift+left"
    SwapRight "swap_right" "Swap with the pane to the right" "ctrl+alt+shift+l" "cmd+alt+shift+right"
    SwapUp "swap_up" "Swap with the pane above" "ctrl+alt+shift+k" "cmd+alt+shift+up"
    SwapDown "swap_down" "Swap with the pane below" "ctrl+alt+shift+j" "cmd+alt+shift+down"
    SwapPane "swap_pane" "Swap this pane with any session" "ctrl+alt+shift+s" "cmd+ctrl+s"
    MovePane "move_pane" "Move this pane" "ctrl+shift+m" "cmd+shift+m"
    JoinPane "join_pane" "Join a session to this tab" "ctrl+alt+shift+m" "cmd+ctrl+m"
    PaneToTab "pane_to_tab" "Break this pane out to a new tab" "ctrl+alt+shift+t" "cmd+ctrl+t"
    PaneToWindow "pane_to_window" "Break this pane out to a new window" "ctrl+alt+shift+n" "cmd+ctrl+n"
    TabToWindow "tab_to_window" "Move this tab to a new window" "" ""
    Copy "copy" "Copy" "ctrl+shift+c ctrl+insert" "cmd+c"
    Paste "paste" "Paste" "ctrl+shift+v" "cmd+v"
    PasteSelection "paste_selection" "Paste the primary selection" "shift+insert" ""
    SelectAll "select_all" "Select all" "ctrl+shift+a" "cmd+a"
    CopyLastOutput "copy_last_output" "Copy the last output" "ctrl+shift+g" "cmd+shift+g"
    CopyMode "copy_mode" "Select and copy by keyboard" "ctrl+alt+shift+c" "cmd+shift+c"
    HistoryInPager "history_in_pager" "Open the history in the pager" "ctrl+shift+h" "cmd+shift+h"
    OutputInPager "output_in_pager" "Open the last output in the pager" "ctrl+alt+shift+g" "cmd+ctrl+g"
    HistoryInEditor "history_in_editor" "Open the history in the editor" "" ""
    OutputInEditor "output_in_editor" "Open the last output in the editor" "" ""
    Search "search" "Search" "ctrl+shift+f" "cmd+f"
    OpenHint "open_hint" "Open a link or path by keyboard" "ctrl+shift+o" "cmd+shift+o"
    CopyHint "copy_hint" "Copy a link, path or hash by keyboard" "ctrl+shift+y" "cmd+shift+y"
    ScrollLineUp "scroll_line_up" "Scroll up a line" "" ""
    ScrollLineDown "scroll_line_down" "Scroll down a line" "" ""
    ScrollPageUp "scroll_page_up" "Scroll up a page" "shift+pageup" "shift+pageup"
    ScrollPageDown "scroll_page_down" "Scroll down a page" "shift+pagedown" "shift+pagedown"
    ScrollToTop "scroll_to_top" "Scroll to the top" "shift+home" "cmd+home"
    ScrollToBottom "scroll_to_bottom" "Scroll to the bottom" "shift+end" "cmd+end"
    PreviousPrompt "previous_prompt" "Previous prompt" "ctrl+shift+z" "cmd+up"
    NextPrompt "next_prompt" "Next prompt" "ctrl+shift+x" "cmd+down"
    ClearHistory "clear_history" "Clear history and recording" "ctrl+shift+k" "cmd+k"
    FontBigger "font_bigger" "Bigger text" "ctrl+= ctrl+plus" "cmd+= cmd+plus"
    FontSmaller "font_smaller" "Smaller text" "ctrl+minus" "cmd+minus"
    FontReset "font_reset" "Normal text size" "ctrl+0" "cmd+0"
    Fullscreen "fullscreen" "Full screen" "f11" "cmd+ctrl+f"
    Palette "palette" "Command palette" "ctrl+shift+p" "cmd+shift+p"
    OpenSettings "open_settings" "Open the settings file" "ctrl+," "cmd+,"
    AgentAccess "agent_access" "Set agent access" "ctrl+shift+i" "cmd+shift+i"
    SharePane "share_pane" "Share this pane with agents" "ctrl+shift+s" "cmd+shift+s"
    CutAccess "cut_access" "Cut all agent access" "ctrl+shift+backspace" "cmd+shift+backspace"
    Journal "journal" "Read the agent journal" "ctrl+shift+l" "cmd+shift+l"
    NextWaiting "next_waiting" "Go to the next session that waits" "ctrl+shift+j" "cmd+shift+j"
    Sessions "sessions" "Go to a session" "ctrl+shift+space" "cmd+shift+a"
    Sidebar "sidebar" "Go to the sidebar, or from there close it" "ctrl+shift+b" "cmd+b"
    ToggleSidebar "toggle_sidebar" "Show or hide the sidebar" "" ""
}

impl FromStr for Action {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let plain = name.trim().to_lowercase().replace('-', "_");
        Self::ALL.iter().copied().find(|action| action.name() == plain).ok_or_else(|| {
            let word = plain.split('_').next().unwrap_or_default();
            let names = Self::ALL.iter().map(|action| action.name());
            let alike: Vec<_> = names.filter(|name| name.starts_with(word)).take(6).collect();
            match alike.as_slice() {
                [] => format!("{name:?} is not an action; docs/keys.md lists them"),
                _ => format!("{name:?} is not an action; did you mean {}?", alike.join(", ")),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_action_with_its_keys() {
        let manual = include_str!("../../../../docs/keys.md");
        for action in Action::ALL.iter().filter(|action| !action.name().starts_with("tab_")) {
            let keys = |platform| {
                let quoted = action.default_keys(platform).map(|chord| format!("`{chord}`"));
                quoted.collect::<Vec<_>>().join(", ")
            };
            let name = action.name();
            let title = action.title();
            let row = format!(
                "| `{name}` | {title} | {} | {} |",
                keys(Platform::Other),
                keys(Platform::MacOs)
            );
            assert!(manual.contains(&row), "docs/keys.md lacks {row}");
        }
    }
}
