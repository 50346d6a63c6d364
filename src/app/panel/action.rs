//! What the panel's buttons and keys ask for.

use std::path::PathBuf;

use serde_json::Value;

use super::document::Edit;
use super::schema;
use crate::scene::Trigger;

#[derive(Clone)]
pub(super) enum Action {
    TogglePanel,
    ToggleHelp,
    ToggleEditor,
    /// Leaves the scene, once any unsaved changes are dealt with.
    Leave(Departure),
    /// Leaves it, whatever is lost.
    Discard(Departure),
    Edit(Vec<Edit>),
    /// Gives `key` its first value. A new entry of a list is selected.
    Add {
        key: String,
        value: Value,
    },
    /// Adds or removes a keyframe of this key, at the playhead.
    ToggleKeyframe(String),
    RemoveKeyframe {
        track: usize,
        index: usize,
    },
    /// These systems of a scene's text, with their parents.
    AddSystems {
        text: &'static str,
        indices: Vec<usize>,
    },
    AddSubEmitter {
        parent: usize,
        on: Trigger,
    },
    DuplicateSystem(usize),
    MoveSystem {
        from: usize,
        to: usize,
    },
    /// A key such as `system.0.force.1`. With none, the scene itself.
    Select(String),
    DeleteSelection,
    /// Writes the view into the scene's `[camera]`.
    KeepCamera,
    Undo,
    Redo,
    Save,
    SaveAs(PathBuf),
    Revert,
    Show(Request),
    ChangeSpeed(f64),
    /// Pauses, and moves the playhead by so many frames.
    Step(i64),
    Screenshot,
    ToggleRecording,
}

#[derive(Clone)]
pub(super) enum Departure {
    Quit,
    New,
    OpenBuiltIn(&'static str),
    OpenFile(PathBuf),
}

/// A dialog that is asked for.
#[derive(Clone)]
pub(super) enum Request {
    Open,
    SaveAs,
    Library,
    Export,
    Asset(Asset),
}

/// A file that the scene is to name.
#[derive(Clone)]
pub(super) struct Asset {
    pub key: String,
    /// The schema's, which says what kind of file it is.
    pub description: String,
    /// The table that is to be added at `key`, if the file is its `file`.
    pub table: Option<Value>,
}

impl Asset {
    pub fn chosen(self, file: &str) -> Action {
        let Some(mut table) = self.table else { return Edit::new(&self.key, file).into() };
        table["file"] = file.into();
        Action::Add { key: self.key, value: table }
    }
}

impl Action {
    /// Gives `key`, of this `schema`, a new `value`. A table that needs a file first asks for one.
    pub fn adding(key: String, value: Value, schema: &Value) -> Self {
        match schema::needed_file(schema, &value).map(String::from) {
            Some(description) => {
                Self::Show(Request::Asset(Asset { key, description, table: Some(value) }))
            }
            None => Self::Add { key, value },
        }
    }
}

impl From<Edit> for Action {
    fn from(edit: Edit) -> Self {
        Self::Edit(vec![edit])
    }
}
