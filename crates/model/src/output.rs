//! Writes output files, so that a reader, a crash or a full disk finds the old content or the new, and never a part.
//!
//! The content goes to a draft with a name of its own beside the file, which is synced and then renamed over it. A
//! symbolic link is followed, and the file keeps its permissions. What cannot be replaced, such as a pipe, `/dev/null`
//! or `/dev/stdout`, is written to directly.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

/// Linux follows no more links than this.
const MOST_LINKS: usize = 40;

/// Replaces the file at `path` with `content`.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = OutputFile::new(path);
    file.write_all(content.as_ref())?;
    file.commit()
}

/// A buffered writer whose content takes the place of a file on [`commit`](Self::commit). Dropping it instead leaves
/// the file as it was.
pub struct OutputFile {
    path: PathBuf,
    /// Opened by the first write, so that a process that ends during the work before it leaves no draft behind.
    open: Option<Open>,
}

struct Open {
    writer: BufWriter<File>,
    /// The draft and the file that it replaces, unless the content goes straight to its place.
    renaming: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// A writer for the file at `path`. Nothing is touched yet.
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), open: None }
    }

    /// Fails if the file could not be written now. It changes nothing, and does not wait for a pipe's reader.
    pub fn probe(path: &Path) -> io::Result<()> {
        replaceable(path)?.map_or(Ok(()), |file| Open::draft_of(file).map(drop))
    }

    /// Where the content so far is, for another program to read or write before the commit.
    pub fn draft(&mut self) -> io::Result<PathBuf> {
        let open = self.open()?;
        open.writer.flush()?;
        let (draft, _) = open.renaming.as_ref().ok_or_else(|| io::Error::other("it is not an ordinary file"))?;
        Ok(draft.to_path_buf())
    }

    /// Puts the content in the file's place, and waits until it is on the disk.
    pub fn commit(mut self) -> io::Result<()> {
        let Open { writer, renaming } = self.open.take().map_or_else(|| Open::at(&self.path), Ok)?;
        let written = writer.into_inner()?;
        let Some((draft, file)) = renaming else { return Ok(()) };
        written.sync_all()?;
        drop(written);
        draft.persist(&file)?;
        sync_folder_of(&file)
    }

    fn open(&mut self) -> io::Result<&mut Open> {
        match &mut self.open {
            Some(open) => Ok(open),
            closed => Ok(closed.insert(Open::at(&self.path)?)),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.open()?.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.open()?.writer.flush()
    }
}

impl Open {
    fn at(path: &Path) -> io::Result<Self> {
        if let Some(file) = replaceable(path)? {
            return Self::draft_of(file);
        }
        // A second opening of a redirected stream would have its own position, and the two would overwrite each other.
        let stream = match standard_stream_into(path) {
            Some(stream) => stream.as_file().try_clone()?,
            None => File::options().append(true).open(path)?,
        };
        Ok(Self { writer: BufWriter::new(stream), renaming: None })
    }

    fn draft_of(file: PathBuf) -> io::Result<Self> {
        // Renaming asks only the folder's permission, and must not get around a file that is read-only.
        let old = match File::options().write(true).open(&file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            old => Some(old?.metadata()?),
        };
        let extension = file.extension().map(|end| format!(".{}", end.display())).unwrap_or_default();
        // The crate's own way to create a file would make it private, whatever the umask.
        let (written, draft) = tempfile::Builder::new()
            .prefix(".bezzel-")
            .suffix(&extension)
            .make_in(folder_of(&file), |draft| File::create_new(draft))?
            .into_parts();
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and others may still keep its group.
                _ = fchown(&written, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&written, None, Some(old.gid())));
            }
            if written.metadata()?.permissions() != old.permissions() {
                written.set_permissions(old.permissions())?;
            }
        }
        Ok(Self { writer: BufWriter::new(written), renaming: Some((draft, file)) })
    }
}

/// The ordinary file that writing to `path` would replace or create, behind all links. There is none for a device, a
/// pipe, or the name of an open descriptor such as `/dev/stdout`.
pub fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        // `Path` overlooks a `/` or `/.` at the end, which names a folder.
        let name =
            path.file_name().filter(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()));
        let name = name.ok_or(ErrorKind::InvalidFilename)?;
        let folder = folder_of(&path).canonicalize()?;
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
            return Ok(None);
        }
        path = folder.join(name);
        if !path.is_symlink() {
            return Ok(Some(path));
        }
        path = folder.join(path.read_link()?);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Removes the output of an earlier run, if there is one. A link stays, and its file goes.
pub fn withdraw(path: &Path) -> io::Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    replaceable(path)?.map_or(Ok(()), |file| fs::remove_file(&file).and_then(|()| sync_folder_of(&file)))
}

/// Whether both paths lead to one ordinary file that exists, by whatever names and links.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    // The comparison opens both, which for a pipe would wait.
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Whether stdout or stderr is redirected into the ordinary file at `path`.
pub fn takes_standard_stream(path: &Path) -> bool {
    standard_stream_into(path).is_some()
}

fn standard_stream_into(path: &Path) -> Option<Handle> {
    let file = path.is_file().then(|| Handle::from_path(path))?.ok()?;
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a change of name outlast a power cut.
fn sync_folder_of(file: &Path) -> io::Result<()> {
    match File::open(folder_of(file)).and_then(|folder| folder.sync_all()) {
        // Windows opens no folder this way, and some network file systems sync none. The file is in place all the same.
        Err(cause)
            if matches!(
                cause.kind(),
                ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}
