//! The dialogs. At most one is open, and it has the keyboard and the pointer.

use std::path::Path;
use std::time::Duration;

use egui::{Button, Context, Id, Modal, ProgressBar, RichText, ScrollArea, Ui, vec2};

use super::action::{Action, Asset, Departure, Request};
use super::document;
use super::export::{Export, Settings};
use super::file_dialog::{Choice, FileDialog};
use super::previews::Kind;
use super::recovery::Orphan;
use super::theme::{self, ACCENT};
use super::{Panel, gallery, library};
use crate::app::player::Player;
use crate::app::session::Session;
use crate::files::PARTICLE_EXTENSIONS;

pub(super) enum Dialog {
    File(Purpose, Box<FileDialog>),
    /// With the index of the entry whose systems are listed.
    Library(Vec<library::Entry>, usize),
    ExportSettings,
    Exporting(Export),
    Unsaved(Departure),
    Recover(Orphan),
    /// Another program has saved the scene, which has unsaved changes here.
    Conflict,
}

/// What a file is chosen for.
pub(super) enum Purpose {
    Open,
    /// With what was waiting for the scene to be saved.
    Save(Option<Departure>),
    Export,
    Asset(Asset),
}

impl Dialog {
    pub fn of(request: Request, session: &Session) -> Self {
        let folder = document::folder_of(&session.draft);
        let (purpose, files) = match request {
            Request::Library => return Self::Library(library::entries(), 0),
            Request::Export => return Self::ExportSettings,
            Request::SaveAs => return Self::save_as(session, None),
            Request::Open => (
                Purpose::Open,
                FileDialog::to_read(folder, &[&["toml"][..], &PARTICLE_EXTENSIONS].concat()),
            ),
            Request::Asset(asset) => {
                let files = asset_files(folder, &asset.description);
                (Purpose::Asset(asset), files)
            }
        };
        Self::File(purpose, files.into())
    }

    fn save_as(session: &Session, then: Option<Departure>) -> Self {
        let files =
            FileDialog::to_write(document::folder_of(&session.draft), &session.name(), "toml");
        Self::File(Purpose::Save(then), files.into())
    }

    /// Its title, and its width.
    fn heading(&self) -> (&'static str, f32) {
        match self {
            Self::File(Purpose::Open, _) => ("Open", 520.0),
            Self::File(Purpose::Save(_), _) => ("Save as", 520.0),
            Self::File(Purpose::Export, _) => ("Export to", 520.0),
            Self::File(Purpose::Asset(_), _) => ("Choose a file", 520.0),
            Self::Library(..) => ("Add a system", 520.0),
            Self::ExportSettings => ("Export", 380.0),
            Self::Exporting(_) => ("Exporting", 380.0),
            Self::Unsaved(_) => ("Save the changes?", 380.0),
            Self::Recover(_) => ("Recover unsaved work?", 380.0),
            Self::Conflict => ("The file has changed", 380.0),
        }
    }
}

/// The schema's `description` of a key says which files it takes, and lists any `builtin:` names.
fn asset_files(folder: &Path, description: &str) -> FileDialog {
    let text = description.to_lowercase().replace("an image", "a png");
    let is_named = |word: &str| words(&text).any(|it| it == word);
    let kinds: [(&[_], _); 7] = [
        (&["png", "jpg", "jpeg"], Some(Kind::Texture)),
        (&["obj", "gltf", "glb"], Some(Kind::Mesh)),
        (&PARTICLE_EXTENSIONS, None),
        (&["fga", "vf"], None),
        (&["hdr", "exr"], None),
        (&["glsl"], None),
        (&["cl"], None),
    ];
    let mut named =
        kinds.into_iter().filter(|(extensions, _)| extensions.iter().any(|it| is_named(it)));
    // Where a key takes more than one kind, every file is listed.
    let found = named.next().filter(|_| named.next().is_none());
    let (extensions, preview) = found.unwrap_or_default();
    FileDialog::to_read(folder, extensions).with_built_ins(built_in_names(&text), preview)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}

/// Those in a sentence such as "or `builtin:` and cube, rock or torus.", and any that stand whole.
fn built_in_names(description: &str) -> Vec<String> {
    let names = description.split("`builtin:").skip(1).flat_map(|rest| {
        let list = match rest.strip_prefix("` and") {
            Some(list) => list.split('.').next().and_then(|list| list.rsplit("such as").next()),
            None => rest.split('`').next(),
        };
        words(list.unwrap_or("")).filter(|word| *word != "or")
    });
    names.map(|name| format!("builtin:{name}")).collect()
}

/// Returns what `contents` does, and whether the user has waved the dialog away.
fn modal<T>(
    context: &Context,
    (title, width): (&str, f32),
    contents: impl FnOnce(&mut Ui) -> T,
) -> (T, bool) {
    let frame = theme::card().fill(theme::SURFACE).inner_margin(12);
    let shown = Modal::new(Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 44.0).max(200.0));
        ui.label(RichText::new(title).size(16.0).color(ACCENT));
        contents(ui)
    });
    let is_dismissed = shown.should_close();
    (shown.inner, is_dismissed)
}

impl Panel {
    pub(super) fn show_dialogs(
        &mut self,
        context: &Context,
        player: &mut Player,
        actions: &mut Vec<Action>,
    ) {
        let session = &mut player.session;
        let Some(dialog) = self.dialog.take() else { return };
        // These wait for a button.
        let is_firm =
            matches!(dialog, Dialog::Exporting(_) | Dialog::Recover(_) | Dialog::Conflict);
        let heading = dialog.heading();
        let (next, is_dismissed) =
            modal(context, heading, |ui| self.show_dialog(ui, dialog, session, actions));
        self.dialog = next.filter(|_| is_firm || !is_dismissed);
        if self.dialog.as_ref().map(Dialog::heading) != Some(heading) {
            context.request_repaint();
        }
        player.is_paused |= matches!(self.dialog, Some(Dialog::Exporting(_)));
    }

    /// Returns the dialog for the next frame.
    fn show_dialog(
        &mut self,
        ui: &mut Ui,
        mut dialog: Dialog,
        session: &mut Session,
        actions: &mut Vec<Action>,
    ) -> Option<Dialog> {
        match dialog {
            Dialog::File(purpose, mut files) => {
                let verb = match purpose {
                    Purpose::Open => "Open",
                    Purpose::Save(_) => "Save",
                    Purpose::Export => "Export",
                    Purpose::Asset(_) => "Choose",
                };
                return match files.show(ui, verb) {
                    None => Some(Dialog::File(purpose, files)),
                    Some(Choice::Cancelled) => None,
                    Some(Choice::File(path)) => self.use_file(purpose, &path, session, actions),
                };
            }
            Dialog::Library(ref entries, ref mut chosen) => {
                let added = self.show_library(ui, entries, chosen);
                let [is_cancelled, is_plain] =
                    theme::buttons(ui, ["Cancel", "Plain emitter"], |_| {});
                let plain = is_plain
                    .then(|| Action::AddSystems { text: library::PLAIN_EMITTER, indices: vec![0] });
                let count = actions.len();
                actions.extend(added.or(plain));
                if is_cancelled || actions.len() > count {
                    return None;
                }
            }
            Dialog::ExportSettings => {
                self.export_settings.show(ui, session.world.chosen_camera().is_some());
                match theme::buttons(ui, ["Cancel", "Export…"], |_| {}) {
                    [true, _] => return None,
                    [_, true] => return Some(export_files(&self.export_settings, session)),
                    _ => {}
                }
            }
            Dialog::Exporting(ref mut export) => {
                ui.ctx().request_repaint_after(Duration::from_millis(100));
                ui.weak(export.path.to_string_lossy());
                ui.add(ProgressBar::new(export.share_done()).show_percentage());
                if theme::buttons(ui, ["Cancel"], |_| {}) == [true] {
                    export.cancel();
                }
                match export.take_outcome() {
                    None => return Some(dialog),
                    Some(Ok(false)) => self.notify("The export was cancelled".into(), false),
                    Some(outcome) => self.report(outcome.map(|_| export.path.clone())),
                }
                return None;
            }
            Dialog::Unsaved(departure) => {
                ui.label(format!("{} has changes that are not saved.", session.name()));
                match theme::buttons(ui, ["Cancel", "Discard", "Save"], |_| {}) {
                    [false, false, false] => return Some(Dialog::Unsaved(departure)),
                    [true, ..] => {}
                    [_, true, _] => actions.push(Action::Discard(departure)),
                    _ if session.draft.source().file.is_none() => {
                        return Some(Dialog::save_as(session, Some(departure)));
                    }
                    _ => actions.extend([Action::Save, Action::Leave(departure)]),
                }
                return None;
            }
            Dialog::Recover(orphan) => {
                let name = &orphan.draft.name;
                ui.label(format!("Emberglow ended before the changes to {name} were saved."));
                match theme::buttons(ui, ["Later", "Discard", "Recover"], |_| {}) {
                    [false, false, false] => return Some(Dialog::Recover(orphan)),
                    [true, ..] => {}
                    [_, true, _] => orphan.discard(),
                    _ => self.recover(orphan, session),
                }
                return None;
            }
            Dialog::Conflict => {
                ask_about_conflict(ui, session);
                session.conflict.as_ref()?;
            }
        }
        Some(dialog)
    }

    fn use_file(
        &mut self,
        purpose: Purpose,
        path: &Path,
        session: &Session,
        actions: &mut Vec<Action>,
    ) -> Option<Dialog> {
        match purpose {
            Purpose::Open => actions.push(Action::Leave(Departure::OpenFile(path.into()))),
            Purpose::Save(then) => {
                actions.extend(
                    [Action::SaveAs(path.into())].into_iter().chain(then.map(Action::Leave)),
                );
            }
            Purpose::Asset(asset) if path.is_relative() => {
                actions.push(asset.chosen(&path.to_string_lossy()))
            }
            Purpose::Asset(asset) => {
                let name = document::relative_path(path, document::folder_of(&session.draft));
                actions.push(asset.chosen(&name));
            }
            Purpose::Export => return self.start_export(path, session).map(Dialog::Exporting),
        }
        None
    }

    fn show_library(
        &mut self,
        ui: &mut Ui,
        entries: &[library::Entry],
        chosen: &mut usize,
    ) -> Option<Action> {
        let height = (ui.ctx().content_rect().height() - 130.0).clamp(80.0, 420.0);
        let list = |salt| {
            ScrollArea::vertical()
                .id_salt(salt)
                .max_height(height)
                .min_scrolled_height(height)
                .auto_shrink(false)
        };
        let mut added = None;
        ui.columns_const(|[scenes, systems]| {
            list("scenes").show(scenes, |ui| {
                for (index, entry) in entries.iter().enumerate() {
                    let scene = (entry.name, entry.description);
                    if gallery::card(ui, &mut self.thumbnails, scene, index == *chosen).clicked() {
                        *chosen = index;
                    }
                }
            });
            let Some(library::Entry { name, text, systems: names, .. }) = entries.get(*chosen)
            else {
                return;
            };
            list("systems").show(systems, |ui| {
                let all = (format!("All of {name}"), Vec::from_iter(0..names.len()));
                let each =
                    names.iter().enumerate().map(|(index, name)| (name.clone(), vec![index]));
                for (label, indices) in [all].into_iter().chain(each) {
                    let button = Button::new(format!("+  {label}"))
                        .min_size(vec2(ui.available_width(), 24.0));
                    if ui.add(button).clicked() {
                        added = Some(Action::AddSystems { text, indices });
                    }
                }
            });
        });
        added
    }
}

fn export_files(settings: &Settings, session: &Session) -> Dialog {
    let folder = document::folder_of(&session.draft);
    Dialog::File(
        Purpose::Export,
        FileDialog::to_write(folder, &session.name(), settings.extension()).into(),
    )
}

fn ask_about_conflict(ui: &mut Ui, session: &mut Session) {
    let name = session.name();
    ui.label(format!("Another program has saved {name}, and you have unsaved changes here."));
    ui.weak("If you load the file, Undo brings your changes back.");
    let [loads, keeps] = theme::buttons(ui, ["Load the file", "Keep mine"], |_| {});
    if keeps || loads {
        session.resolve_conflict(loads);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::panel::{previews, schema};

    #[test]
    fn the_built_in_textures_and_meshes_on_offer_exist() {
        for (table, key, kind) in [
            ("Draw", "texture", Kind::Texture),
            ("Draw", "mesh", Kind::Mesh),
            ("Model", "file", Kind::Mesh),
            ("TextureLayer", "texture", Kind::Texture),
        ] {
            let description =
                &schema::root()["definitions"][table]["properties"][key]["description"];
            let names = built_in_names(description.as_str().unwrap());
            assert!(names.len() >= 3, "{description}");
            // Those before it may take long to make.
            let last = &names[names.len() - 1];
            if table == "Model" {
                let text = format!("version = 1\nmodel = [{{ file = '{last}' }}]");
                crate::Scene::parse(&text).unwrap().load_assets().unwrap();
            } else {
                previews::image_of(kind, last.into()).unwrap();
            }
        }
    }
}
