//! `spoor init`.

use std::path::PathBuf;

use clap::Args;
use spoor_engine::describe;
use spoor_model::spelling::visible;

use crate::failure::{Result, Status};
use crate::output::{OutputFile, Stdout};
use crate::specs::at;

const FILES: [(&str, &str); 2] = [
    ("spec.spoor", include_str!("../starter/spec.spoor")),
    ("orders.csv", include_str!("../starter/orders.csv")),
];

#[derive(Args)]
pub(crate) struct Init {
    /// Where to write it; no file is overwritten
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let folder = self.folder.strip_prefix(".").unwrap_or(&self.folder);
        let files = FILES.map(|(name, text)| (folder.join(name), text));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(at(path, "it is there already".into())
                .hint("name a new folder: `spoor init FOLDER`")
                .into());
        }
        std::fs::create_dir_all(folder).map_err(|error| {
            at(folder, format!("cannot make this folder: {}", describe(&error)))
        })?;
        for (path, text) in &files {
            let file = OutputFile::unguarded(path);
            file.save(text)?;
            out.styled(&format!("wrote {file}\n"))?;
        }
        out.styled(&format!("next: spoor run {}\n", visible(&files[0].0.to_string_lossy())))?;
        Ok(Status::Fine)
    }
}
