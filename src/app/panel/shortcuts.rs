//! The panel's keys.

use winit::keyboard::{Key, NamedKey};

use super::action::{Action, Departure, Request};
use super::gizmos::Mode;
use super::{Panel, gallery};
use crate::app::player::Player;

impl Panel {
    /// Acts on a key that was pressed. Returns whether it was one of the panel's.
    pub(super) fn press(&mut self, player: &mut Player, key: &Key, is_repeat: bool) -> bool {
        let letter = key.to_text().unwrap_or("").to_lowercase();
        let has_command = self.modifiers.control_key() || self.modifiers.super_key();
        let is_editing = player.playhead.is_some();
        let action = match key {
            _ if self.dialog.is_some() => None,
            _ if self.is_typing() && !(has_command && letter == "s") => None,
            _ if has_command => self.command(&letter, player),
            Key::Named(NamedKey::Escape) if self.shows_help => Some(Action::ToggleHelp),
            _ if is_editing && self.is_editor_key(key, &letter, player) => return true,
            Key::Named(key) => self.named_key(*key, player),
            _ => plain_key(&letter),
        };
        let Some(action) = action else { return false };
        if !is_repeat || matches!(action, Action::Step(_) | Action::Undo | Action::Redo) {
            self.perform(player, action);
        }
        true
    }

    fn command(&self, letter: &str, player: &Player) -> Option<Action> {
        let has_shift = self.modifiers.shift_key();
        Some(match letter {
            "s" if has_shift => Action::Show(Request::SaveAs),
            "s" => Action::Save,
            "z" if has_shift => Action::Redo,
            "z" => Action::Undo,
            "y" => Action::Redo,
            "o" => Action::Show(Request::Open),
            "q" => Action::Leave(Departure::Quit),
            _ if player.playhead.is_none() => return None,
            "n" => Action::Leave(Departure::New),
            "e" => Action::Show(Request::Export),
            "d" => Action::DuplicateSystem(self.editor.selected_system(&player.session.draft)?),
            _ => return None,
        })
    }

    fn named_key(&self, key: NamedKey, player: &Player) -> Option<Action> {
        let browse = |places| Departure::OpenBuiltIn(gallery::neighbour(&player.session, places));
        let frames = if self.modifiers.shift_key() { 10 } else { 1 };
        Some(match (key, player.playhead.is_some()) {
            (NamedKey::Tab, _) => Action::TogglePanel,
            (NamedKey::F1, _) => Action::ToggleHelp,
            (NamedKey::PageDown, false) => Action::Leave(browse(1)),
            (NamedKey::PageUp, false) => Action::Leave(browse(-1)),
            (NamedKey::ArrowLeft, true) => Action::Step(-frames),
            (NamedKey::ArrowRight, true) => Action::Step(frames),
            (NamedKey::Delete, true) => Action::DeleteSelection,
            (NamedKey::Escape, true) => Action::Select(String::new()),
            _ => return None,
        })
    }

    /// Handles those that mean something else outside the editor.
    fn is_editor_key(&mut self, key: &Key, letter: &str, player: &mut Player) -> bool {
        match (key, letter) {
            (Key::Named(NamedKey::Home), _) => player.restart(),
            (_, "w") => self.editor.gizmos.mode = Mode::Move,
            (_, "e") => self.editor.gizmos.mode = Mode::Turn,
            (_, "r") => self.editor.gizmos.mode = Mode::Size,
            (_, "g") => self.editor.shows_grid ^= true,
            (_, "a") => self.perform(player, Action::Show(Request::Library)),
            (_, ",") => self.perform(player, Action::Step(-1)),
            // A slip of the finger must not quit, nor may the pointer stir the particles.
            (_, "q" | "1" | "2" | "3" | "4") => {}
            _ => return false,
        }
        true
    }
}

fn plain_key(letter: &str) -> Option<Action> {
    Some(match letter {
        "h" | "?" => Action::ToggleHelp,
        "e" => Action::ToggleEditor,
        "+" | "=" => Action::ChangeSpeed(2.0),
        "-" => Action::ChangeSpeed(0.5),
        "p" => Action::Screenshot,
        "v" => Action::ToggleRecording,
        _ => return None,
    })
}
