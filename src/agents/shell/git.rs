//! What a `git` command does to a remote, to the hooks and to files.

use super::options::{Options, among};
use super::walk::{Printed, Walker};
use super::{Effect, reading};
use crate::env::AGENT_VARIABLES;
use crate::policy::Operation;

const GLOBAL: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const COMMIT: &str = "-m -F -C -c -t -u? -S? --message --file --author --date --template --fixup \
                      --squash --trailer --reuse-message --reedit-message --cleanup";
const FIRE_HOOKS: &str = "commit push merge pull rebase cherry-pick revert am";
/// Git takes any unambiguous start of an option's name.
const NO_VERIFY: &str = "--no-verify --no-verif --no-veri";
/// Other hook managers' switches, which also skip the hooks that they call.
const SWITCHES: [(&str, &str); 2] = [("HUSKY", "0"), ("LEFTHOOK", "0")];

fn sets_hooks_path(setting: &str) -> bool {
    setting.to_ascii_lowercase().contains("core.hookspath")
}

impl Walker {
    pub(super) fn git(&mut self, args: &[&str]) -> Printed {
        let global = Options::leading(args, GLOBAL);
        let (command, args) = (global.first(), global.rest());
        if matches!(args, ["-h" | "--help"]) {
            return Printed::Unknown;
        }
        self.script.acts |= !reading::git_only_reads(command, args);
        self.apart(|walker| {
            global.values("-C").for_each(|folder| walker.enter(folder));
            let stated = walker.scope.variables.get("GIT_DIR").cloned();
            if let Some(folder) = global.values("--git-dir").last().or(stated.as_deref()) {
                walker.enter(folder);
            }
            if among(command, FIRE_HOOKS) {
                if global.values("-c --config-env").any(sets_hooks_path) {
                    walker.note(Effect::Skip("core.hooksPath".into()));
                }
                walker.fire_hooks();
            }
            walker.git_command(command, args);
        });
        let shows_file = among(command, "show cat-file") && args.iter().any(|a| a.contains(':'));
        if shows_file { Printed::Committed } else { Printed::Unknown }
    }

    fn git_command(&mut self, command: &str, args: &[&str]) {
        let valued = match command {
            "commit" => COMMIT,
            "push" => "-o --push-option --repo --receive-pack --exec",
            "config" => "-f --file --blob --type --default",
            _ => "-m -F -s -X -x --message --file --exec",
        };
        let options = Options::read(args, valued);
        let skips = options.has(NO_VERIFY) || command == "commit" && options.has("-n");
        if skips && among(command, FIRE_HOOKS) {
            self.note(Effect::Skip("--no-verify".into()));
        }
        match command {
            "push" if !options.has("-n --dry-run") => {
                pushed(&options).into_iter().for_each(|op| self.note(Effect::Operation(op)));
            }
            "switch" | "checkout" => self.note(Effect::MoveOn),
            "send-pack" => self.note(Effect::Skip("git send-pack".into())),
            "subtree" if options.first() == "push" => self.note(Effect::Operation(Operation::Push)),
            // Deleting a local tag undoes a mistake, and tells no remote.
            "tag" if !reading::git_only_reads(command, args) && !options.has("-d --delete") => {
                self.note(Effect::Operation(Operation::Tag));
            }
            "config" if !reading::git_only_reads(command, args) && !options.has("-f --file") => {
                let key = options.operands.iter().find(|word| word.contains('.'));
                if key.is_some_and(|key| sets_hooks_path(key)) {
                    self.note(Effect::Skip("core.hooksPath".into()));
                }
            }
            "rm" | "mv" if !options.has("--cached -n --dry-run") => {
                self.change_files(command, args)
            }
            _ => {}
        }
    }

    /// Notes a command that runs git's hooks, and what its variables do to them.
    pub(super) fn fire_hooks(&mut self) {
        self.script.fires_hooks = true;
        for (name, value) in self.scope.variables.clone().iter() {
            if name.starts_with("GIT_CONFIG_") && sets_hooks_path(value) {
                self.note(Effect::Skip("core.hooksPath".into()));
            } else if SWITCHES.contains(&(name, value)) {
                self.note(Effect::Skip(format!("{name}={value}")));
            }
        }
        self.check_disguise();
        self.note(Effect::Act);
    }

    pub(super) fn check_disguise(&mut self) {
        let emptied = |name: &&str| self.scope.variables.get(*name).is_some_and(String::is_empty);
        if AGENT_VARIABLES.iter().any(emptied) {
            self.note(Effect::PassAsPerson);
        }
    }
}

/// What the words alone show. A bare name may also be a tag, which `pre-push` finds out.
fn pushed(options: &Options<'_>) -> Vec<Operation> {
    let specs = options.rest();
    let is_tag = |spec: &&str| spec.contains("refs/tags/");
    let only_tags = match specs {
        [] => options.has("--tags"),
        specs => specs[0] == "tag" || specs.iter().all(is_tag),
    };
    if only_tags {
        return vec![Operation::Tag];
    }
    let marked = |mark| specs.iter().any(|spec| spec.len() > 1 && spec.starts_with(mark));
    let branch = if options.has("-d --delete --prune") || marked(':') {
        Operation::DeleteBranch
    } else if options.has("-f --force --force-with-lease --mirror") || marked('+') {
        Operation::ForcePush
    } else {
        Operation::Push
    };
    let tags = options.has("--tags --mirror") || specs.iter().any(is_tag);
    [branch].into_iter().chain(tags.then_some(Operation::Tag)).collect()
}
