//! Carries out what the panel's buttons and keys ask for.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;

use super::action::{Action, Departure, Request};
use super::dialogs::Dialog;
use super::document::{self, Edit};
use super::export::{Export, Job};
use super::fields::rounded;
use super::history::History;
use super::recovery::Orphan;
use super::{Notice, Panel, SPEEDS, library};
use crate::app::player::Player;
use crate::app::session::Session;
use crate::{Error, Result, Scene};

const NOTICE_TIME: Duration = Duration::from_secs(4);
const UNSAVED: &str = "There are unsaved changes. Do that again to discard them.";

impl Panel {
    pub(super) fn perform(&mut self, player: &mut Player, action: Action) {
        self.next_frame = Some(Instant::now());
        self.pose(player);
        let is_editing = player.playhead.is_some();
        let session = &mut player.session;
        let draft = &session.draft;
        match action {
            Action::TogglePanel => self.is_shown ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::ToggleEditor => {
                player.set_editing(!is_editing);
                self.is_shown = true;
                self.offer_recovery(player);
            }
            Action::Leave(departure) if !session.is_edited() => self.depart(session, departure),
            Action::Leave(departure) if is_editing => {
                self.dialog = Some(Dialog::Unsaved(departure))
            }
            Action::Leave(departure) => {
                match self.notice.take_if(|notice| notice.text == UNSAVED) {
                    Some(_) => self.depart(session, departure),
                    None => self.notify(UNSAVED.into(), true),
                }
            }
            Action::Discard(departure) => self.depart(session, departure),
            Action::Edit(edits) => {
                let edits =
                    Vec::from_iter(edits.into_iter().flat_map(|it| self.posed.redirected(it)));
                self.edit(session, &edits);
            }
            Action::Add { key, value } => {
                let added = document::edited(draft, &[Edit::new(&key, value)]);
                let is_entry = key.rsplit('.').next().is_some_and(|it| it.parse::<usize>().is_ok());
                if added.is_ok() && is_entry {
                    self.editor.selection = key;
                }
                self.adopt(session, added);
            }
            Action::ToggleKeyframe(key) => {
                player.is_paused = true;
                self.edit(session, &self.posed.toggled_keyframe(&key));
            }
            Action::RemoveKeyframe { track, index } => {
                self.edit(session, &self.posed.without_keyframe(track, index));
            }
            Action::AddSystems { text, indices } => {
                let at = draft.system.len();
                let added = Scene::parse(text).and_then(|source| {
                    let indices = library::with_parents(&source, &indices);
                    document::with_systems(draft, &source, &indices, at)
                });
                let is_added = added.is_ok();
                self.restructure(session, added, at);
                // A short effect would be over before the playhead.
                if is_added {
                    player.restart();
                    player.is_paused = false;
                }
            }
            Action::AddSubEmitter { parent, on } => {
                self.restructure(
                    session,
                    document::with_sub_emitter(&session.draft, parent, on),
                    parent + 1,
                );
            }
            Action::DuplicateSystem(index) => {
                let copied = document::with_systems(draft, draft, &[index], index + 1);
                self.restructure(session, copied, index + 1);
            }
            Action::MoveSystem { from, to } => {
                self.restructure(
                    session,
                    document::with_moved_system(&session.draft, from, to),
                    to,
                );
            }
            Action::Select(key) => self.editor.selection = key,
            Action::DeleteSelection => {
                if let Some(entry) = self.editor.selected_entry() {
                    self.edit(session, &[Edit::removal(&entry)]);
                }
            }
            Action::KeepCamera => self.keep_camera(player),
            Action::Undo | Action::Redo => {
                let is_undo = matches!(action, Action::Undo);
                if let Some(scene) =
                    if is_undo { self.history.undo(draft) } else { self.history.redo(draft) }
                {
                    self.adopt(session, scene);
                }
            }
            Action::Save if is_editing && draft.source().file.is_none() => {
                self.dialog = Some(Dialog::of(Request::SaveAs, session));
            }
            Action::Save => {
                let saved = document::save(draft, &session.saved, &session.name());
                self.note_saved(session, saved);
            }
            Action::SaveAs(path) => self.save_as(session, path),
            Action::Revert => session.edit(session.saved.clone()),
            Action::Show(request) => {
                if let Some(playhead) = &player.playhead {
                    self.export_settings.range = playhead.range;
                }
                self.dialog = Some(Dialog::of(request, session));
            }
            Action::ChangeSpeed(factor) => {
                player.speed = (player.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
                self.notify(format!("Speed × {:.2}", player.speed), false);
            }
            Action::Step(frames) => {
                player.is_paused = true;
                if let Some(playhead) = &mut player.playhead {
                    playhead.go_to(playhead.frame().saturating_add_signed(frames));
                }
            }
            Action::Screenshot => self.captures.ask_for_screenshot(),
            Action::ToggleRecording => self.captures.toggle_recording(),
        }
    }

    fn edit(&mut self, session: &mut Session, edits: &[Edit]) {
        self.adopt(session, document::edited(&session.draft, edits));
    }

    /// Takes a scene with other systems, and selects one of them.
    fn restructure(&mut self, session: &mut Session, scene: Result<Scene>, selected: usize) {
        if scene.is_ok() {
            self.editor.selection = format!("system.{selected}.emit");
        }
        self.adopt(session, scene);
    }

    fn adopt(&mut self, session: &mut Session, scene: Result<Scene>) {
        match scene {
            Ok(scene) if scene.source().text == session.draft.source().text => {}
            Ok(scene) => session.edit(scene),
            // Its line would be one of a text that nobody has seen.
            Err(Error::Input { message, .. }) => self.notify(message, true),
            Err(error) => self.report(Err(error)),
        }
    }

    fn keep_camera(&mut self, player: &mut Player) {
        let camera =
            player.session.world.camera(player.controls.view_size.x / player.controls.view_size.y);
        let written = |vector: glam::Vec3| json!(vector.to_array().map(|it| rounded(it.into(), 4)));
        let height = camera.orthographic.map(|height| rounded(height.into(), 4));
        let mut edits = vec![
            Edit::new("camera.position", written(camera.position)),
            Edit::new("camera.target", written(camera.target)),
            Edit::removal("camera.key"),
        ];
        edits.extend(height.map(|height| Edit::new("camera.orthographic", height)));
        self.perform(player, Action::Edit(edits));
        player.session.set_camera(None);
    }

    fn save_as(&mut self, session: &mut Session, path: PathBuf) {
        let saved = document::save_as(&session.draft, &path);
        if let Ok(scene) = &saved {
            let (from, to) = (document::folder_of(&session.draft), document::folder_of(scene));
            self.history.rewrite(|text| document::moved_text(text, from, to));
        }
        self.note_saved(session, saved.map(|scene| (path, scene)));
    }

    fn note_saved(&mut self, session: &mut Session, saved: Result<(PathBuf, Scene)>) {
        self.report(saved.map(|(path, scene)| {
            session.draft = scene;
            session.mark_saved();
            path
        }));
    }

    fn depart(&mut self, session: &mut Session, departure: Departure) {
        let (scene, adapt) = match departure {
            Departure::Quit => {
                self.has_quit = true;
                return self.keep_unsaved(None);
            }
            Departure::New => (library::new_scene(library::NEW_NAME), false),
            Departure::OpenBuiltIn(name) => (Scene::built_in(name), true),
            Departure::OpenFile(path) if Scene::is_particle_file(&path) => {
                (Scene::around_particles(&path, &[]), false)
            }
            Departure::OpenFile(path) => return session.open_file(&path),
        };
        match scene {
            Ok(scene) => session.open(scene, adapt),
            Err(error) => self.report(Err(error)),
        }
    }

    /// Keeps the history and the copy for recovery in step with the draft.
    pub(super) fn follow_draft(&mut self, player: &Player, is_held: bool) {
        let session = &player.session;
        if self.opened != session.opened {
            self.start_afresh(session);
            if !session.draft.system.is_empty() || session.draft.source().file.is_some() {
                self.offer_recovery(player);
            }
        }
        self.history.follow(&session.draft, is_held);
        if !is_held && !self.has_quit {
            self.keep_unsaved(session.is_edited().then_some(&session.draft));
        }
    }

    pub(super) fn start_afresh(&mut self, session: &Session) {
        (self.opened, self.history) = (session.opened, History::new(&session.saved));
        self.editor.selection = "system.0.emit".into();
    }

    fn keep_unsaved(&mut self, scene: Option<&Scene>) {
        if let Err(error) = self.recovery.keep(scene) {
            self.report(Err(error));
        }
    }

    /// In the editor. A new, empty scene is offered the work on any.
    pub(super) fn offer_recovery(&mut self, player: &Player) {
        let (session, source) = (&player.session, player.session.draft.source());
        if player.playhead.is_some() && !session.is_edited() && self.dialog.is_none() {
            let is_new = source.file.is_none() && source.name == library::NEW_NAME;
            let orphan = self.recovery.orphan_of((!is_new).then_some(&session.draft));
            self.dialog = orphan.map(Dialog::Recover);
        }
    }

    /// The work comes back as an unsaved change, which can be undone.
    pub(super) fn recover(&mut self, orphan: Orphan, session: &mut Session) {
        let draft = &orphan.draft;
        let mut attempt = || {
            if !draft.is_of(&session.draft) {
                let new = || library::new_scene(&draft.name);
                let saved = match &draft.file {
                    Some(file) => Scene::load(file).or_else(|_| {
                        Scene::read(&draft.name, &new()?.source().text, Some(file), &[])
                    }),
                    None => Scene::built_in(&draft.name).or_else(|_| new()),
                };
                session.open(saved?, false);
                self.start_afresh(session);
            }
            session.edit(document::with_text(&session.draft, &draft.text, &[])?);
            self.recovery.keep(Some(&session.draft))
        };
        match attempt() {
            Ok(()) => orphan.discard(),
            Err(error) => self.report(Err(error)),
        }
    }

    pub(super) fn start_export(&mut self, path: &Path, session: &Session) -> Option<Export> {
        let (mut scene, settings) = (session.draft.clone(), self.export_settings.clone());
        scene.scale = session.scale;
        let camera = session.world.chosen_camera().filter(|_| settings.uses_view);
        let job = Job { scene, camera, settings, path: path.into(), interop: self.interop.clone() };
        Export::start(job).map_err(|error| self.report(Err(error))).ok()
    }

    /// Reports a file that was written, or a failure.
    pub(super) fn report(&mut self, outcome: Result<PathBuf>) {
        match outcome {
            Ok(path) => {
                log::info!("saved {}", path.display());
                self.notify(format!("Saved {}", path.display()), false);
            }
            Err(error) => {
                log::error!("{error}");
                self.notify(error.to_string(), true);
            }
        }
    }

    pub(super) fn notify(&mut self, text: String, is_bad: bool) {
        let until = Instant::now() + NOTICE_TIME * (1 + u32::from(is_bad));
        self.notice = Some(Notice { text, is_bad, until });
        self.next_frame = Some(Instant::now());
    }
}
