//! `emberglow package`

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;
use emberglow::{Error, Place, Result};
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::engine_copy::embedded_text;
use crate::cli::{Status, console, draft};

const FOR_PLAYERS: &str = "\
Unpack this folder, and start the program in it. The first start takes longer, while the game
compiles its kernels for your machine.

It needs a graphics driver with OpenGL 3.3 and OpenCL 1.2. Those of NVIDIA, AMD and Intel for Windows
have both, and so does macOS. On Linux, OpenCL is often a package of its own. Where something is
missing, the game says what to install.
";

#[derive(Args)]
pub struct Package {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Package {
    pub fn execute(self) -> Result<Status> {
        if !self.dir.join("Cargo.toml").is_file() {
            return Err(self.wrong("there is no Cargo.toml here; give a game's folder"));
        }
        let messages =
            self.cargo(&["build", "--release", "--message-format=json-render-diagnostics"])?;
        let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let programs =
            Vec::from_iter(messages.filter_map(|it| it["executable"].as_str().map(PathBuf::from)));
        if programs.is_empty() {
            return Err(self.wrong("this package has no program; give a game's folder"));
        }
        let crates =
            self.cargo(&["tree", "--edges=normal", "--prefix=none", "--format={p}\t{l}\t{r}"])?;
        let name =
            crates.split_whitespace().take(2).chain([OS, ARCH]).collect::<Vec<_>>().join("-");

        let path = self.dir.join("dist").join(format!("{name}.zip"));
        let texts = [("README.txt", FOR_PLAYERS.into()), ("THIRD-PARTY.txt", notices(&crates))];
        let mut files = Vec::from_iter(
            programs.iter().map(|it| (it.clone(), it.file_name().unwrap_or_default().into())),
        );
        files.extend(self.assets()?);
        draft::replace(&path, |draft| write(draft, &name, &files, &texts))?;
        console::print(format_args!("{}", path.display()))?;
        Ok(Status::DONE)
    }

    /// Each file of `assets`, with its path from the game's folder.
    fn assets(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let (folder, mut files) = (self.dir.join("assets"), Vec::new());
        let entries =
            walkdir::WalkDir::new(&folder).follow_links(true).sort_by_file_name().into_iter();
        let is_shown =
            |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in entries.filter_entry(is_shown).filter(|_| folder.exists()) {
            let path =
                entry.map_err(|cause| Error::file("read", &folder, cause.into()))?.into_path();
            let within = path.strip_prefix(&self.dir).unwrap_or(&path).to_owned();
            files.extend(path.is_file().then_some((path, within)));
        }
        Ok(files)
    }

    /// What Cargo prints. Its progress and its errors go to the terminal.
    fn cargo(&self, arguments: &[&str]) -> Result<String> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        let output = cargo.args(arguments).current_dir(&self.dir).stderr(Stdio::inherit()).output();
        let output = output.map_err(|cause| Error::file("run", "cargo", cause))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.wrong(&format!("`cargo {}` failed, as it says above", arguments[0]))),
        }
    }

    fn wrong(&self, problem: &str) -> Error {
        Error::input(Place::named(&self.dir), problem)
    }
}

/// From `cargo tree`, whose first line is the game. A crate's folder is left out, since it is on the maker's disk.
fn notices(crates: &str) -> String {
    let notice = |line: &str| {
        let (package, rest) = line.trim_end_matches(" (*)").split_once('\t')?;
        Some(format!("{}  {}\n", package.split(" (").next()?, rest.replace('\t', "  ")))
    };
    let lines = String::from_iter(BTreeSet::from_iter(crates.lines().skip(1).filter_map(notice)));
    let engine = embedded_text("LICENSE-MIT");
    format!(
        "This game contains the following, each with its licence and its source.\n\n{lines}\nEmberglow's licence:\n\n{engine}"
    )
}

/// An archive that holds one `folder`. Each of `files` is a path on the disk and one in that folder.
fn write(
    path: &Path,
    folder: &str,
    files: &[(PathBuf, PathBuf)],
    texts: &[(&str, String)],
) -> io::Result<()> {
    let mut archive = ZipWriter::new(File::create(path)?);
    for (source, within) in files {
        let (mut file, is_program) = (File::open(source)?, !within.starts_with("assets"));
        let options = SimpleFileOptions::default()
            .unix_permissions(if is_program { 0o755 } else { 0o644 })
            .large_file(file.metadata()?.len() > i32::MAX as u64);
        archive.start_file_from_path(Path::new(folder).join(within), options)?;
        io::copy(&mut file, &mut archive)?;
    }
    for (name, text) in texts {
        archive.start_file(format!("{folder}/{name}"), SimpleFileOptions::default())?;
        archive.write_all(text.as_bytes())?;
    }
    archive.finish()?;
    Ok(())
}
