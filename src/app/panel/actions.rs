//! What the panel's buttons and keys do.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use winit::keyboard::{Key, NamedKey};

use super::Panel;
use super::document::{self, Edit};
use crate::app::player::Player;
use crate::app::session::Session;
use crate::{Result, Scene};

pub(super) const SPEEDS: std::ops::RangeInclusive<f64> = 0.0625..=4.0;
const NOTICE_TIME: Duration = Duration::from_secs(4);
const UNSAVED: &str = "There are unsaved changes. Do that again to discard them.";

pub(super) enum Action {
    TogglePanel,
    ToggleHelp,
    OpenBuiltIn(&'static str),
    /// So many places on in the gallery.
    Browse(isize),
    OpenFile(PathBuf),
    Edit(Edit),
    Save,
    Revert,
    ChangeSpeed(f64),
    Screenshot,
    ToggleRecording,
}

/// A line that is shown for a few seconds.
pub(super) struct Notice {
    pub text: String,
    pub is_bad: bool,
    pub until: Instant,
}

pub(super) fn is_edited(session: &Session) -> bool {
    session.draft.origin().text != session.saved.origin().text
}

impl Panel {
    pub(super) fn action_of(&self, key: &Key, is_typing: bool) -> Option<Action> {
        Some(match key.as_ref() {
            Key::Character("s" | "S") if self.has_command_key => Action::Save,
            _ if is_typing => return None,
            Key::Named(NamedKey::Tab) => Action::TogglePanel,
            Key::Named(NamedKey::Escape) if self.shows_help => Action::ToggleHelp,
            Key::Named(NamedKey::F1) | Key::Character("h" | "H" | "?") => Action::ToggleHelp,
            Key::Named(NamedKey::PageDown) => Action::Browse(1),
            Key::Named(NamedKey::PageUp) => Action::Browse(-1),
            Key::Character("+" | "=") => Action::ChangeSpeed(2.0),
            Key::Character("-") => Action::ChangeSpeed(0.5),
            Key::Character("p" | "P") => Action::Screenshot,
            Key::Character("v" | "V") => Action::ToggleRecording,
            _ => return None,
        })
    }

    /// Whether the scene may be left. With unsaved changes it takes a second try.
    pub fn may_discard(&mut self, session: &Session) -> bool {
        let is_warned = self.notice.take_if(|notice| notice.text == UNSAVED).is_some();
        let may = is_warned || !is_edited(session);
        if !may {
            self.show(UNSAVED.into(), true);
        }
        may
    }

    pub(super) fn perform(&mut self, player: &mut Player, action: Action) {
        let session = &mut player.session;
        match action {
            Action::TogglePanel => self.is_shown ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::OpenBuiltIn(_) | Action::Browse(_) | Action::OpenFile(_)
                if !self.may_discard(session) => {}
            Action::OpenBuiltIn(name) => self.open(session, Scene::built_in(name), true),
            Action::Browse(places) => {
                let name = super::gallery::neighbour(session, places);
                self.open(session, Scene::built_in(name), true);
            }
            Action::OpenFile(path) if Scene::is_particle_file(&path) => {
                self.open(session, Scene::around_particles(&path, &[]), false);
            }
            Action::OpenFile(path) => session.open_file(&path),
            Action::Edit(edit) => match document::edited(&session.draft, &edit) {
                Ok(scene) => session.edit(scene, edit.keeps_files()),
                // Its line would be one of a text that nobody has seen.
                Err(crate::Error::Input { message, .. }) => self.show(message, true),
                Err(error) => self.report(Err(error)),
            },
            Action::Save => {
                let saved = document::save(&session.draft, &session.saved, &session.name());
                self.report(saved.map(|(path, scene)| {
                    session.draft = scene;
                    session.mark_saved();
                    path
                }));
            }
            Action::Revert => session.edit(session.saved.clone(), false),
            Action::ChangeSpeed(factor) => {
                player.speed = (player.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
                self.show(format!("Speed × {:.2}", player.speed), false);
            }
            Action::Screenshot => self.captures.ask_for_screenshot(),
            Action::ToggleRecording => self.captures.toggle_recording(),
        }
    }

    /// Reports a file that was written, or a failure.
    pub(super) fn report(&mut self, outcome: Result<PathBuf>) {
        match outcome {
            Ok(path) => {
                log::info!("saved {}", path.display());
                self.show(format!("Saved {}", path.display()), false);
            }
            Err(error) => {
                log::error!("{error}");
                self.show(error.to_string(), true);
            }
        }
    }

    fn open(&mut self, session: &mut Session, scene: Result<Scene>, adapt: bool) {
        match scene {
            Ok(scene) => session.open(scene, adapt),
            Err(error) => self.report(Err(error)),
        }
    }

    fn show(&mut self, text: String, is_bad: bool) {
        let until = Instant::now() + NOTICE_TIME * (1 + u32::from(is_bad));
        self.notice = Some(Notice { text, is_bad, until });
        self.next_frame = Some(Instant::now());
    }
}
