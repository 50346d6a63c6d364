//! `emberglow new`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use emberglow::platform::shutdown;
use emberglow::{Error, Place, Result};
use toml::{Table, Value};

use super::{Status, console};

/// The template and the engine's sources, by their paths in the package. `build.rs` lists them.
const EMBEDDED_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));
/// Where the game keeps its copy of the engine.
const ENGINE: &str = "engine";
/// Names that Cargo, Rust or Windows keep for themselves.
const RESERVED: &str = "build deps examples incremental test std core alloc proc-macro self super \
                        crate con prn aux nul";
const LONGEST_NAME: usize = 48;

type Files = Vec<(String, Vec<u8>)>;

#[derive(Args)]
pub struct New {
    /// A new or empty folder
    dir: PathBuf,
    /// Use the engine in this checkout, in place of a copy in DIR/engine
    #[arg(long, value_name = "PATH")]
    engine_path: Option<PathBuf>,
}

impl New {
    pub fn execute(self) -> Result<Status> {
        let engine = self.engine_path.as_deref().map(checkout).transpose()?;
        let files = files(&package_name(&self.dir), engine.as_deref())?;
        self.require_empty()?;
        write(&self.dir, &files).map_err(|cause| Error::file("write", &self.dir, cause))?;
        let dir = self.dir.to_string_lossy();
        let dir = shlex::try_quote(&dir).unwrap_or_default();
        console::print(format_args!(
            "Made a game. To play it, after a first build of some minutes:\n\n    cd {dir}\n    cargo run"
        ))?;
        Ok(Status::DONE)
    }

    fn require_empty(&self) -> Result<()> {
        let problem = match fs::read_dir(&self.dir).map(|mut entries| entries.next()) {
            Ok(None) => return Ok(()),
            Ok(Some(_)) => "this folder is not empty",
            Err(_) if self.dir.is_file() => "this is a file",
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(Error::file("read", &self.dir, cause)),
        };
        Err(Error::input(Place::named(&self.dir), format!("{problem}; give a new or empty folder")))
    }
}

/// The absolute path of a folder that holds the engine.
fn checkout(path: &Path) -> Result<String> {
    let wrong = |problem: &str| Error::input(Place::named(path), problem);
    let manifest = fs::read_to_string(path.join("Cargo.toml")).unwrap_or_default().parse::<Table>();
    let name = manifest.ok().and_then(|table| table.get("package")?.get("name").cloned());
    if name != Some(env!("CARGO_PKG_NAME").into()) {
        return Err(wrong("--engine-path must be the folder that holds Emberglow's Cargo.toml"));
    }
    let path = std::path::absolute(path).map_err(|cause| Error::file("read", path, cause))?;
    path.to_str().map(String::from).ok_or_else(|| wrong("Cargo needs a path that is UTF-8"))
}

/// The folder's name, as far as Cargo allows it.
fn package_name(dir: &Path) -> String {
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.into());
    let given = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = given.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    name.truncate(LONGEST_NAME);
    let is_port = matches!(
        name.as_bytes(),
        [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    let is_taken = RESERVED.split(' ').any(|reserved| reserved == name.replace('_', "-"))
        || text("Cargo.lock").contains(&format!("name = \"{name}\""));
    match name.chars().next() {
        None => "game".into(),
        Some('a'..='z') if !is_taken && !is_port => name,
        Some(_) => format!("game-{name}"),
    }
}

fn text(path: &str) -> String {
    let bytes = EMBEDDED_FILES.iter().find(|(known, _)| *known == path).map(|(_, bytes)| *bytes);
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

fn files(name: &str, checkout: Option<&str>) -> Result<Files> {
    let file = |&(path, bytes): &(&str, &[u8])| match (path.strip_prefix("template/"), path) {
        // Cargo would leave a folder with a Cargo.toml out of the package.
        (Some("Cargo.toml.in"), _) => {
            let engine = Value::from(checkout.unwrap_or(ENGINE)).to_string();
            let manifest = text(path).replace("NAME", name).replace("ENGINE", &engine);
            Some(Ok(("Cargo.toml".into(), manifest.into())))
        }
        (Some("gitignore"), _) => Some(Ok((".gitignore".into(), bytes.into()))),
        (Some(path), _) => Some(Ok((path.into(), bytes.into()))),
        // Cargo adds the game to it, and keeps the versions that the engine was tested with.
        (None, "Cargo.lock") => Some(Ok((path.into(), bytes.into()))),
        (None, _) if checkout.is_some() => None,
        (None, "Cargo.toml") => Some(library_manifest().map(|it| (format!("{ENGINE}/{path}"), it))),
        (None, _) => Some(Ok((format!("{ENGINE}/{path}"), bytes.into()))),
    };
    EMBEDDED_FILES.iter().filter_map(file).collect()
}

/// The engine's manifest, without what names files that the copy lacks.
fn library_manifest() -> Result<Vec<u8>> {
    let broken =
        |cause: toml::de::Error| Error::input(Place::named("Cargo.toml"), cause.to_string());
    let mut manifest: Table = text("Cargo.toml").parse().map_err(broken)?;
    for key in ["bin", "example", "test", "bench", "dev-dependencies", "profile", "workspace"] {
        manifest.remove(key);
    }
    if let Some(Value::Table(package)) = manifest.get_mut("package") {
        package.retain(|key, _| !["build", "readme", "default-run"].contains(&key));
    }
    Ok(manifest.to_string().into())
}

/// Writes into a hidden folder first, so that a failure leaves `dir` empty.
fn write(dir: &Path, files: &Files) -> io::Result<()> {
    let _delay = shutdown::delay();
    fs::create_dir_all(dir)?;
    let draft = tempfile::Builder::new().prefix(".emberglow-").tempdir_in(dir)?;
    for (path, bytes) in files {
        let path = draft.path().join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)?;
    }
    let entries = fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()?;
    entries.iter().try_for_each(|entry| fs::rename(entry.path(), dir.join(entry.file_name())))
}
