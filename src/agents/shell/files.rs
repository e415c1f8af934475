//! Programs whose arguments name the files that they change.

use std::path::PathBuf;

use super::Effect;
use super::options::Options;
use super::walk::Walker;
use crate::agents::edit::{Edit, How};

impl Walker {
    pub(super) fn change_files(&mut self, program: &str, args: &[&str]) {
        let edits = match program {
            "rm" | "unlink" => self.each(&Options::read(args, "").operands, &How::Delete),
            "truncate" => self.each(&Options::read(args, "-s -r --size").operands, &How::Unknown),
            "touch" => {
                let files = Options::read(args, "-d -r -t --date --reference").operands;
                self.each(&files, &How::Append(String::new()))
            }
            // Making a file executable is how a hook is repaired.
            "chmod" if args.iter().any(|arg| matches!(*arg, "+x" | "u+x" | "a+x" | "755")) => {
                return;
            }
            "chmod" | "chown" => self.each(&Options::read(args, "").operands, &How::Permissions),
            "dd" => {
                let files: Vec<_> = args.iter().filter_map(|arg| arg.strip_prefix("of=")).collect();
                self.each(&files, &How::Unknown)
            }
            "sed" | "gsed" | "perl" => self.each(&edited_in_place(program, args), &How::Unknown),
            "cp" | "mv" | "ln" => self.copies(program, args),
            _ => return,
        };
        if !edits.is_empty() {
            self.note(Effect::Edit(edits));
        }
    }

    fn each(&self, files: &[&str], how: &How) -> Vec<Edit> {
        let paths = files.iter().filter_map(|file| self.path(file));
        paths.map(|path| Edit { path, how: how.clone() }).collect()
    }

    fn copies(&self, program: &str, args: &[&str]) -> Vec<Edit> {
        let options = Options::read(args, "-t -S --target-directory --suffix");
        let folder = options.values("-t --target-directory").next();
        let (target, sources) = match (folder, options.operands.split_last()) {
            (Some(folder), _) => (folder, options.operands.as_slice()),
            (None, Some((target, sources))) => (*target, sources),
            (None, None) => return Vec::new(),
        };
        let to = self.path(target);
        let into = folder.is_some()
            || sources.len() > 1
            || target.ends_with('/')
            || to.as_deref().is_some_and(|to| to.is_dir());
        let mut edits = Vec::new();
        for source in sources {
            let from = self.path(source);
            let inside = |to: PathBuf| Some(to.join(from.as_ref()?.file_name()?));
            let path = if into { to.clone().and_then(inside) } else { to.clone() };
            // A name without an extension may be a folder that an earlier command makes.
            let foreseen = |path: &PathBuf| into || path.exists() || path.extension().is_some();
            let is_file = !from.as_deref().is_some_and(|from| from.is_dir());
            if let Some(path) = path.filter(|path| is_file && foreseen(path)) {
                let copy = from.clone().filter(|_| program != "ln");
                edits.push(Edit { path, how: copy.map_or(How::Unknown, How::CopyOf) });
            }
            edits.extend(
                from.filter(|_| program == "mv").map(|path| Edit { path, how: How::Delete }),
            );
        }
        edits
    }
}

/// The files of `sed -i` or `perl -i`.
pub fn edited_in_place<'a>(program: &str, args: &[&'a str]) -> Vec<&'a str> {
    let options = match program {
        "perl" => Options::leading(args, "-e -E -i? -M? -m? -I"),
        _ => Options::read(args, "-e -f -i? --expression --file"),
    };
    if !options.has("-i --in-place") {
        return Vec::new();
    }
    let script_is_option = options.values("-e -E -f --expression --file").next().is_some();
    // BSD sed takes its backup suffix as the next word.
    let is_suffix = |word: &&&str| word.is_empty() || matches!(**word, ".bak" | ".orig");
    let words = options.operands.iter().skip_while(is_suffix);
    words.skip(usize::from(!script_is_option)).copied().collect()
}
