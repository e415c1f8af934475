//! Shims in git's own hooks folder.
//!
//! A hook that was there moves to `hooks-kept`, under its own name and at the same depth, with
//! links to its neighbours: scripts find their helpers, and their own job, through `$0`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{HOOKS, Installed, PRE_COMMIT, is_shim};
use crate::git::Repo;
use crate::install::files;
use crate::model::{Context, Result};

const KEPT: &str = "hooks-kept";

/// Words by which the scripts that hook managers generate are known.
const GENERATED: [&str; 2] = [PRE_COMMIT, "call_lefthook"];

/// A shim that only puts the others back, and the hook in git's settings that calls it.
const REPAIR: &str = "rolegate-repair";

pub fn install(repo: &Repo, root: &Path) -> Result<Installed> {
    let (dir, kept) = (repo.common_dir().join("hooks"), repo.common_dir().join(KEPT));
    let mut beside = Vec::new();
    for hook in HOOKS {
        if files::exists(&dir.join(hook)) {
            files::rename(&dir.join(hook), &kept.join(hook))?;
            beside.push(hook.to_owned());
        }
        super::write(&dir, hook)?;
    }
    if !beside.is_empty() {
        link_neighbours(&dir, &kept)?;
    }
    if uses_lefthook(root) {
        super::write(&dir, REPAIR)?;
        let command = format!(
            r#"s="$(git rev-parse --git-common-dir)/hooks/{REPAIR}"; test ! -x "$s" || "$s""#
        );
        repo.declare_hook(REPAIR, &command, &["prepare-commit-msg", "pre-push"])?;
    }
    Ok(Installed { dir, beside })
}

/// lefthook takes the hooks that it wants whenever its settings change. Any shim that it leaves
/// repairs the others, and a declared hook does so even when it leaves none.
fn uses_lefthook(root: &Path) -> bool {
    let mut entries = files::list(root).into_iter().chain(files::list(&root.join(".config")));
    entries
        .any(|path| path.file_stem().is_some_and(|stem| stem == "lefthook" || stem == ".lefthook"))
}

fn link_neighbours(dir: &Path, kept: &Path) -> Result<()> {
    for path in files::list(dir) {
        let link = kept.join(path.file_name().unwrap_or_default());
        let sample = path.extension().is_some_and(|extension| extension == "sample");
        if !sample && !is_shim(&path) && !files::exists(&link) {
            symlink(way_back(&link), &link)
                .context(|| format!("cannot link {}", link.display()))?;
        }
    }
    Ok(())
}

fn way_back(link: &Path) -> PathBuf {
    Path::new("../hooks").join(link.file_name().unwrap_or_default())
}

pub fn uninstall(repo: &Repo) -> Result<bool> {
    let (dir, kept) = (repo.common_dir().join("hooks"), repo.common_dir().join(KEPT));
    if dir.join(REPAIR).exists() {
        repo.forget_hook(REPAIR)?;
        files::remove(&dir.join(REPAIR))?;
    }
    let mut found = false;
    for hook in HOOKS {
        // Other installers rename a hook that is in their way: `.legacy`, `.old`.
        let named = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == hook);
        let shims: Vec<_> =
            files::list(&dir).into_iter().filter(|path| named(path) && is_shim(path)).collect();
        shims.iter().try_for_each(|shim| files::remove(shim))?;
        found |= !shims.is_empty();
        put_back(&kept.join(hook), &dir.join(hook), shims)?;
    }
    for link in files::list(&kept) {
        if link.read_link().is_ok_and(|target| target == way_back(&link)) {
            files::remove(&link)?;
        }
    }
    // Whatever else someone put there stays, and the folder with it.
    let _ = fs::remove_dir(&kept);
    Ok(found)
}

/// Where a newer hook has taken its place, the kept one goes where our shim had been moved to.
fn put_back(kept: &Path, place: &Path, moved_to: Vec<PathBuf>) -> Result<()> {
    if !files::exists(kept) {
        return Ok(());
    }
    if GENERATED.iter().any(|words| files::mentions(kept, words) && files::mentions(place, words)) {
        return files::remove(kept);
    }
    let spare = (1..).map(|n| place.with_extension(format!("kept-{n}")));
    let mut places = [place.to_owned()].into_iter().chain(moved_to).chain(spare);
    let free = places.find(|path| !files::exists(path)).expect("the spare names never end");
    files::rename(kept, &free)
}
