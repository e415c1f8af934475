//! A move keeps an artifact's state only within one kind and task.

use std::collections::HashMap;

use super::File;
use crate::model::{Change, RepoPath};
use crate::policy::Policy;

/// Each added artifact that continues a deleted one of the same kinds and task. Files with no
/// task have only their content to be known by.
pub(super) fn find(policy: &Policy, changes: &[&Change]) -> HashMap<RepoPath, File> {
    let identity = |file: &File| {
        let kinds = policy.kinds_of(&file.path);
        let kinds: Vec<_> = kinds.map(|(name, _, task)| (name, task.map(str::to_owned))).collect();
        let content = kinds.iter().all(|(_, task)| task.is_none()).then_some(file.entry.id);
        (!kinds.is_empty()).then_some((kinds, content))
    };
    let mut deleted: HashMap<_, Vec<File>> = HashMap::new();
    for file in changes.iter().filter(|c| c.new.is_none()).filter_map(|c| File::at(&c.path, c.old))
    {
        if let Some(identity) = identity(&file) {
            deleted.entry(identity).or_default().push(file);
        }
    }
    let mut moves = HashMap::new();
    if deleted.is_empty() {
        return moves;
    }
    for file in changes.iter().filter(|c| c.old.is_none()).filter_map(|c| File::at(&c.path, c.new))
    {
        if let Some(origins) =
            identity(&file).and_then(|key| deleted.get_mut(&key)).filter(|o| !o.is_empty())
        {
            let same = origins.iter().position(|origin| origin.entry.id == file.entry.id);
            moves.insert(file.path, origins.swap_remove(same.unwrap_or(0)));
        }
    }
    moves
}
