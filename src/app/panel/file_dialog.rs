//! Chooses a file, to read or to write, within the window.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Key, Label, Layout, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};

use super::previews::{Kind, Previews};
use super::theme::{self, ACCENT, BAD};

/// Of a fuller folder, the rest can be typed.
const MOST_ENTRIES: usize = 20_000;
const ROW_HEIGHT: f32 = 20.0;
const TILE: f32 = 44.0;

pub(super) enum Choice {
    Cancelled,
    /// A file, or a `builtin:` name.
    File(PathBuf),
}

pub(super) struct FileDialog {
    /// The files that are listed, in lower case. With none, all are.
    extensions: Vec<&'static str>,
    is_for_writing: bool,
    folder: PathBuf,
    /// Folders first: whether each is a file, and its name.
    entries: Vec<(bool, String)>,
    name: String,
    problem: Option<String>,
    /// The file that the user has been told exists.
    to_replace: Option<PathBuf>,
    wants_focus: bool,
    built_ins: Vec<String>,
    preview: Option<(Kind, Previews)>,
}

impl FileDialog {
    pub fn to_read(folder: &Path, extensions: &[&'static str]) -> Self {
        let mut dialog = Self {
            extensions: extensions.into(),
            is_for_writing: false,
            folder: PathBuf::new(),
            entries: Vec::new(),
            name: String::new(),
            problem: None,
            to_replace: None,
            wants_focus: true,
            built_ins: Vec::new(),
            preview: None,
        };
        dialog.enter(&Path::new(".").join(folder));
        dialog
    }

    pub fn to_write(folder: &Path, stem: &str, extension: &'static str) -> Self {
        let name = format!("{stem}.{extension}");
        Self { is_for_writing: true, name, ..Self::to_read(folder, &[extension]) }
    }

    /// Also offers these `builtin:` names, and shows what is of a `kind` that has previews.
    pub fn with_built_ins(self, built_ins: Vec<String>, kind: Option<Kind>) -> Self {
        Self { preview: kind.map(|kind| (kind, Previews::default())), built_ins, ..self }
    }

    fn enter(&mut self, folder: &Path) {
        let listed =
            folder.canonicalize().and_then(|folder| Ok((std::fs::read_dir(&folder)?, folder)));
        let (entries, folder) = match listed {
            Ok(listed) => listed,
            Err(cause) => {
                return self.problem = Some(format!("cannot open {}: {cause}", folder.display()));
            }
        };
        let entry = |entry: std::fs::DirEntry| {
            let (name, is_file) = (entry.file_name().into_string().ok()?, !entry.path().is_dir());
            let is_wanted = !is_file || self.extensions.is_empty() || self.suits(Path::new(&name));
            (is_wanted && !name.starts_with('.')).then_some((is_file, name))
        };
        let mut entries = Vec::from_iter(entries.flatten().take(MOST_ENTRIES).filter_map(entry));
        entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        (self.folder, self.entries, self.problem, self.to_replace) = (folder, entries, None, None);
    }

    fn suits(&self, path: &Path) -> bool {
        let is_its = |it: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
        self.extensions.iter().any(is_its)
    }

    /// What has been typed or clicked.
    fn path(&self) -> PathBuf {
        let name = self.name.trim();
        match (name.strip_prefix("~/"), dirs::home_dir()) {
            _ if self.built_ins.iter().any(|built_in| built_in == name) => name.into(),
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(name),
        }
    }

    /// The file that is meant, unless there is first a folder to enter or something to say.
    fn confirm(&mut self) -> Option<PathBuf> {
        let mut path = self.path();
        self.wants_focus = true;
        if path.is_dir() {
            self.name.clear();
            self.enter(&path);
            return None;
        }
        if self.is_for_writing && !self.suits(&path) {
            path.as_mut_os_string().push(format!(".{}", self.extensions[0]));
        }
        let name = path.file_name().unwrap_or_default().display().to_string();
        self.problem = match self.is_for_writing {
            false if path.is_file() || path.is_relative() => None,
            false => Some(format!("There is no file {name} here.")),
            true if !path.parent().is_some_and(Path::is_dir) => {
                Some("That folder does not exist.".into())
            }
            true if path.exists()
                && self.to_replace.replace(path.clone()) != Some(path.clone()) =>
            {
                Some(format!("{name} exists. Replace it?"))
            }
            true => None,
        };
        self.problem.is_none().then_some(path)
    }

    /// `verb` is what the main button says.
    pub fn show(&mut self, ui: &mut Ui, verb: &str) -> Option<Choice> {
        let top = ui.cursor().top();
        let mut is_confirmed = self.show_built_ins(ui);
        let taken = 190.0 + ui.cursor().top() - top;
        ui.horizontal(|ui| {
            let places = [("Up", self.folder.parent().map(Into::into)), ("Home", dirs::home_dir())];
            for (text, place) in places {
                if ui.add_enabled(place.is_some(), Button::new(text)).clicked() {
                    self.enter(&place.unwrap_or_default());
                }
            }
            ui.add(Label::new(RichText::new(self.folder.to_string_lossy()).weak()).truncate());
        });
        let height = (ui.ctx().content_rect().height() - taken).clamp(40.0, 300.0);
        ui.horizontal_top(|ui| {
            let side = if self.preview.is_some() { height.min(128.0) } else { 0.0 };
            let size = vec2(ui.available_width() - side - 4.0, height);
            ui.allocate_ui_with_layout(size, Layout::top_down_justified(Align::Min), |ui| {
                ui.painter().rect_filled(ui.max_rect(), 4, theme::WELL);
                is_confirmed |= self.show_entries(ui);
            });
            let path = self.path();
            if let Some((kind, previews)) = &mut self.preview {
                let (_, rect) = ui.allocate_space(vec2(side, side));
                if (path.is_file() || path.is_relative())
                    && let Some(problem) = previews.paint(ui, rect, *kind, &path)
                {
                    self.problem = Some(problem.into());
                }
            }
        });
        is_confirmed |= self.show_name(ui);
        let verb = if self.to_replace.is_some() { "Replace" } else { verb };
        let [is_cancelled, is_pressed] = theme::buttons(ui, ["Cancel", verb], |ui| {
            let problem = self.problem.as_deref().unwrap_or("");
            ui.add(Label::new(RichText::new(problem).color(BAD)).truncate());
        });
        match is_cancelled {
            true => Some(Choice::Cancelled),
            false => {
                (is_confirmed || is_pressed).then(|| self.confirm()).flatten().map(Choice::File)
            }
        }
    }

    /// These return whether the choice was confirmed.
    fn show_built_ins(&mut self, ui: &mut Ui) -> bool {
        if self.built_ins.is_empty() {
            return false;
        }
        let tiles = ui.horizontal_wrapped(|ui| {
            let mut is_confirmed = false;
            for name in &self.built_ins {
                let tile = match &mut self.preview {
                    Some((kind, previews)) => {
                        let tile = ui.allocate_response(vec2(TILE, TILE), Sense::CLICK);
                        previews.paint(ui, tile.rect, *kind, Path::new(name));
                        tile
                    }
                    None => ui.button(name.trim_start_matches("builtin:")),
                };
                if *name == self.name || tile.hovered() {
                    ui.painter().rect_stroke(tile.rect, 4, (1.5, ACCENT), egui::StrokeKind::Inside);
                }
                if tile.clicked() {
                    is_confirmed = *name == self.name;
                    (self.name, self.problem) = (name.clone(), None);
                }
                tile.on_hover_text(name);
            }
            is_confirmed
        });
        tiles.inner
    }

    /// A second click on a file confirms it.
    fn show_entries(&mut self, ui: &mut Ui) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
        if self.entries.is_empty() {
            let kinds = String::from_iter(self.extensions.iter().map(|it| format!(" .{it}")));
            let (text, font) = (format!("No{kinds} files here"), egui::FontId::proportional(12.0));
            let middle = ui.max_rect().center();
            ui.painter_at(ui.max_rect()).text(
                middle,
                egui::Align2::CENTER_CENTER,
                text,
                font,
                theme::DIM,
            );
        }
        let mut clicked = None;
        let list = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, self.entries.len(), |ui, rows| {
            for (is_file, name) in &self.entries[rows] {
                let text = if *is_file {
                    RichText::new(name)
                } else {
                    RichText::new(format!("{name}/")).color(ACCENT)
                };
                if ui.add(Button::selectable(*name == self.name, text).truncate()).clicked() {
                    clicked = Some((*is_file, name.clone()));
                }
            }
        });
        match clicked {
            Some((true, name)) if name == self.name => return true,
            Some((true, name)) => (self.name, self.problem, self.to_replace) = (name, None, None),
            Some((false, name)) => self.enter(&self.folder.join(name)),
            None => {}
        }
        false
    }

    fn show_name(&mut self, ui: &mut Ui) -> bool {
        let field = TextEdit::singleline(&mut self.name).hint_text("A name, or a whole path");
        let field = ui.add(field.desired_width(f32::INFINITY));
        if field.changed() {
            (self.problem, self.to_replace) = (None, None);
        }
        // A dialog's first frame only finds its size.
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            theme::focus_and_select(ui, &field, &self.name);
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gets_its_extension_and_a_file_is_replaced_only_after_a_warning() {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().canonicalize().unwrap().join("in");
        std::fs::create_dir(&inner).unwrap();
        for name in ["old.toml", "B.TOML", "c.png", ".hidden.toml"] {
            std::fs::write(inner.join(name), "").unwrap();
        }
        let mut dialog = FileDialog::to_write(folder.path(), "a", "toml");
        let mut enter = |name: &str| {
            dialog.name = name.into();
            dialog.confirm()
        };
        assert_eq!([enter("in"), enter("no/a"), enter("old")], [None, None, None]);
        assert_eq!(
            [enter("old"), enter("v1.2")],
            ["old.toml", "v1.2.toml"].map(|it| Some(inner.join(it)))
        );
        assert_eq!(dialog.entries, [(true, "B.TOML".into()), (true, "old.toml".into())]);
    }
}
