use super::{ObjectId, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

impl Mode {
    /// From git's mode bits; zero means that there is no entry.
    pub fn from_bits(bits: u32) -> Option<Self> {
        match bits & 0o170_000 {
            0 => None,
            0o040_000 => Some(Self::Folder),
            0o120_000 => Some(Self::Symlink),
            0o160_000 => Some(Self::Submodule),
            _ if bits & 0o100 != 0 => Some(Self::Executable),
            _ => Some(Self::File),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::File => 0o100_644,
            Self::Executable => 0o100_755,
            Self::Symlink => 0o120_000,
            Self::Submodule => 0o160_000,
            Self::Folder => 0o040_000,
        }
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

/// One added, modified, deleted or retyped path. A move is two changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RepoPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}
