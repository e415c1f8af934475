//! Finds and reads artifacts, each once.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use bstr::ByteSlice;

use super::{Objects, Standing};
use crate::artifact::{self, Document, Unreadable};
use crate::model::{Change, Digest, Entry, Mode, ObjectId, RepoPath, Result};
use crate::policy::{Artifact, Pattern, Policy, Step};

/// One policy, and what it has read so far.
pub struct Judge<'o> {
    pub policy: Rc<Policy>,
    pub objects: &'o dyn Objects,
    /// Content that is in no object database: an edit to come, one side of a conflict.
    drafts: RefCell<HashMap<ObjectId, Vec<u8>>>,
    documents: RefCell<HashMap<File, Read>>,
    bytes_held: Cell<usize>,
    found: RefCell<HashMap<Search, Vec<File>>>,
    pub(super) standings: RefCell<HashMap<(File, String), Standing>>,
    pub(super) forks: RefCell<HashMap<Vec<ObjectId>, Option<ObjectId>>>,
}

pub(super) type Read = Rc<Result<Document, Unreadable>>;

/// A folder's tree, a pattern and a task.
type Search = (ObjectId, String, Option<String>);

/// Past these the caches start again, so that a long replay stays small.
const MOST_BYTES: usize = 16 << 20;
const MOST_ENTRIES: usize = 20_000;

/// Git itself refuses deeper trees.
const DEEPEST: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub path: RepoPath,
    pub entry: Entry,
}

impl File {
    pub fn at(path: &RepoPath, entry: Option<Entry>) -> Option<Self> {
        entry.map(|entry| Self { path: path.clone(), entry })
    }
}

/// A tree with changes laid over it, since what is staged has no tree of its own.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub tree: Option<ObjectId>,
    pub changes: &'a [Change],
}

impl View<'_> {
    pub fn of(tree: Option<ObjectId>) -> Self {
        Self { tree, changes: &[] }
    }
}

impl<'o> Judge<'o> {
    pub fn new(policy: Rc<Policy>, objects: &'o dyn Objects) -> Self {
        Self {
            policy,
            objects,
            drafts: RefCell::default(),
            documents: RefCell::default(),
            bytes_held: Cell::default(),
            found: RefCell::default(),
            standings: RefCell::default(),
            forks: RefCell::default(),
        }
    }

    /// Gives content that git does not hold an entry, so that it can be judged like any other.
    pub fn draft(&self, content: Vec<u8>, mode: Mode) -> Entry {
        let id = Digest::of([&content]).id();
        self.drafts.borrow_mut().insert(id, content);
        Entry { mode, id }
    }

    /// `None` for what is not a regular file, or is too large to read.
    pub fn content(&self, entry: Entry) -> Result<Option<Vec<u8>>> {
        if !entry.mode.is_file() {
            return Ok(None);
        }
        if let Some(draft) = self.drafts.borrow().get(&entry.id) {
            return Ok(Some(draft.clone()));
        }
        let fits = self.objects.size(entry.id)? <= artifact::LARGEST;
        fits.then(|| self.objects.blob(entry.id)).transpose()
    }

    pub fn document(&self, file: &File) -> Result<Read> {
        if let Some(read) = self.documents.borrow().get(file) {
            return Ok(Rc::clone(read));
        }
        let content = self.content(file.entry)?;
        let held = self.bytes_held.get() + content.as_ref().map_or(0, Vec::len);
        self.bytes_held.set(if held > MOST_BYTES { 0 } else { held });
        let mut documents = self.documents.borrow_mut();
        if held > MOST_BYTES {
            documents.clear();
        }
        let read = content.ok_or_else(Unreadable::too_large);
        let read = Rc::new(read.and_then(|bytes| Document::parse(&file.path, &bytes)));
        documents.insert(file.clone(), Rc::clone(&read));
        Ok(read)
    }

    /// The artifacts of a kind that serve a task, in path order. With no task, all of them.
    pub fn files(&self, view: View<'_>, kind: &Artifact, task: Option<&str>) -> Result<Vec<File>> {
        let mut files = BTreeMap::new();
        for pattern in kind.path.iter() {
            let found = self.search(view.tree, pattern, task.filter(|_| pattern.has_task()))?;
            files.extend(found.into_iter().map(|file| (file.path, Some(file.entry))));
        }
        let fits = |path: &RepoPath| kind.path.iter().any(|p| p.matches_file(path.as_bytes()));
        let changed = view.changes.iter().filter(|change| fits(&change.path));
        files.extend(changed.map(|change| (change.path.clone(), change.new)));
        let serves = |path: &RepoPath| {
            let own = self.policy.tasks.of_artifact(kind, path);
            own.is_some_and(|own| own.is_none() || task.is_none() || own == task)
        };
        let files = files.into_iter().filter(|(path, _)| serves(path));
        Ok(files.filter_map(|(path, entry)| Some(File { path, entry: entry? })).collect())
    }

    fn search(
        &self,
        tree: Option<ObjectId>,
        pattern: &Pattern,
        task: Option<&str>,
    ) -> Result<Vec<File>> {
        let base = RepoPath::new(pattern.base());
        let Some(Entry { mode: Mode::Folder, id }) = self.objects.at(tree, &base)? else {
            return Ok(Vec::new());
        };
        let key = (id, pattern.source.to_string(), task.map(str::to_owned));
        if let Some(files) = self.found.borrow().get(&key) {
            return Ok(files.clone());
        }
        let files = self.walk(base, id, pattern, task, |_, _| Ok(true))?;
        remember(&self.found, key, files.clone());
        Ok(files)
    }

    /// The files below a folder that fit a pattern. `wanted` can leave out any file or folder.
    pub(super) fn walk(
        &self,
        folder: RepoPath,
        tree: ObjectId,
        pattern: &Pattern,
        task: Option<&str>,
        wanted: impl Fn(&RepoPath, Entry) -> Result<bool>,
    ) -> Result<Vec<File>> {
        let depth = folder.segments().filter(|name| !name.is_empty()).count();
        let (mut files, mut folders) = (Vec::new(), vec![(folder, tree, depth)]);
        while let Some((folder, tree, depth)) = folders.pop() {
            let holds_task = |name: &[u8]| task.is_none_or(|task| name.contains_str(task));
            let inside_task = holds_task(folder.as_bytes());
            let mut entries = Vec::new();
            match pattern.step(depth, task).filter(|_| depth < DEEPEST) {
                None => {}
                Some(Step::Only(name)) => {
                    entries
                        .extend(self.objects.entry(tree, &name)?.map(|e| (folder.join(&name), e)));
                }
                Some(Step::Any) => self.objects.each_entry(tree, &mut |name, entry| {
                    let near = entry.mode == Mode::Folder || inside_task || holds_task(name);
                    if near && pattern.may_lead(depth, name, task) {
                        entries.push((folder.join(name), entry));
                    }
                })?,
            }
            for (path, entry) in entries {
                let is_folder = entry.mode == Mode::Folder;
                if (is_folder || pattern.matches_file(path.as_bytes())) && wanted(&path, entry)? {
                    if is_folder {
                        folders.push((path, entry.id, depth + 1));
                    } else {
                        files.push(File { path, entry });
                    }
                }
            }
        }
        Ok(files)
    }
}

pub(super) fn remember<K: Eq + std::hash::Hash, V>(
    cache: &RefCell<HashMap<K, V>>,
    key: K,
    value: V,
) {
    let mut cache = cache.borrow_mut();
    if cache.len() >= MOST_ENTRIES {
        cache.clear();
    }
    cache.insert(key, value);
}
