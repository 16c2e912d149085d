//! What an upload is read from: a file, a block at a time, or a pasted image.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oriel_protocol::viewer::Upload;
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::text::one_line;

use crate::blocking;

const MAX_BYTES: u64 = 256 << 20;
const MAX_QUICK_BYTES: u64 = 1 << 20;
const BLOCK_BYTES: u64 = 1 << 20;

enum Content {
    File(Arc<File>),
    Image(Vec<u8>),
}

pub(super) struct Source {
    pub name: String,
    /// Its length when it was opened. Whatever is added to a file later stays behind.
    pub length: u64,
    content: Content,
}

impl Source {
    pub async fn open(upload: Upload) -> Result<Self, Error> {
        match upload {
            Upload::File(path) => blocking(move || Self::of_file(&PathBuf::from(path))).await,
            Upload::Image(png) => Ok(Self {
                name: "image.png".into(),
                length: png.len() as u64,
                content: Content::Image(png),
            }),
        }
    }

    fn of_file(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let metadata = path.metadata().map_err(|error| refusal(&name, error))?;
        if !metadata.is_file() {
            return Err(refusal(&name, "it is not a plain file"));
        }
        if metadata.len() > MAX_BYTES {
            return Err(refusal(&name, format!("it is over {} MiB", MAX_BYTES >> 20)));
        }
        let file = File::open(path).map_err(|error| refusal(&name, error))?;
        Ok(Self { name, length: metadata.len(), content: Content::File(file.into()) })
    }

    /// Whether later keys should wait for it, since they may submit its path. A large file can take minutes.
    pub fn is_quick(&self) -> bool {
        matches!(self.content, Content::Image(_)) || self.length <= MAX_QUICK_BYTES
    }

    /// The next bytes from `offset` on. There is at least one if that lies before the end.
    pub async fn block(&self, offset: u64) -> Result<Vec<u8>, Error> {
        let length = BLOCK_BYTES.min(self.length - offset) as usize;
        let file = match &self.content {
            Content::File(file) => file.clone(),
            Content::Image(png) => return Ok(png[offset as usize..][..length].to_vec()),
        };
        let read = move || {
            let mut block = vec![0; length];
            (&*file).seek(SeekFrom::Start(offset))?;
            (&*file).read_exact(&mut block).map(|()| block)
        };
        blocking(read).await.map_err(|error| refusal(&self.name, error))
    }
}

fn refusal(name: &str, why: impl Display) -> Error {
    ErrorCode::Unsupported.with(format!("cannot upload {:?}: {why}", one_line(name, 80)))
}
