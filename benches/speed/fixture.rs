//! Repositories to measure in.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::timing::{Cost, time};

pub const POLICY: &str = include_str!("policy.toml");
pub const PLAN: &str = "# Plan\n\nStatus: Approved\n\n## Steps\n\n- [ ] build it\n";

/// A clone with the policy, an approved plan and a remote, in which dev works on task 1.
pub struct Fixture {
    root: TempDir,
    edits: Cell<usize>,
    /// Git puts its own programs first on a hook's PATH.
    exec_path: PathBuf,
}

pub fn source_file(n: usize) -> String {
    format!("src/p{}/m{}/f{n}.ts", n / 2500, n / 50 % 50)
}

/// One commit for `git fast-import`.
pub fn commit(
    branch: &str,
    message: &str,
    files: impl IntoIterator<Item = (String, String)>,
) -> String {
    let data = |text: &str| format!("data {}\n{text}\n", text.len());
    let mut stream = format!(
        "commit refs/heads/{branch}\ncommitter Lead <lead@example.com> 1700000000 +0000\n{}",
        data(message)
    );
    stream.extend(
        files.into_iter().map(|(path, text)| format!("M 100644 inline {path}\n{}", data(&text))),
    );
    stream
}

impl Fixture {
    fn new() -> Self {
        let exec_path = Command::new("git").arg("--exec-path").output().unwrap().stdout;
        let exec_path = String::from_utf8(exec_path).unwrap().trim().into();
        let fixture = Self { root: tempfile::tempdir().unwrap(), edits: Cell::new(0), exec_path };
        let config = "[user]\nname = Lead\nemail = lead@example.com\n[init]\ndefaultBranch = main\n\
                      [gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n";
        fs::create_dir(fixture.path("")).unwrap();
        fixture.write("../home/.gitconfig", config);
        fixture
    }

    pub fn with_files(count: usize) -> Self {
        Self::with(POLICY, (0..count).map(|n| (source_file(n), format!("export const n = {n};\n"))))
    }

    pub fn with(policy: &str, files: impl Iterator<Item = (String, String)>) -> Self {
        let fixture = Self::new();
        fixture.sh("git init -q");
        fixture.import(&commit("main", "chore: start", files));
        fixture.sh("git reset -q --hard");
        fixture.adopt(policy);
        fixture
    }

    pub fn cloning(repository: &Path) -> Self {
        let fixture = Self::new();
        let mut clone = fixture.command("git");
        clone.args(["clone", "-q"]).arg(repository).arg(".");
        time(clone, 0);
        fixture.sh("git checkout -qB main; git remote remove origin");
        fixture.adopt(POLICY);
        fixture
    }

    fn adopt(&self, policy: &str) {
        self.write("hooks.toml", policy);
        self.write("docs/plans/1-first.md", PLAN);
        // Git rereads every file that is as new as the index, which no checkout in use suffers.
        self.sh("git add -f hooks.toml docs/plans; git commit -qm 'chore: add the policy' -m 'Role: lead'
            git clone -q --bare . ../origin.git; git remote add origin ../origin.git
            git fetch -q; git branch -qu origin/main; sleep 1; git update-index -q --really-refresh --force-write-index
            hooks install -q; hooks role -q dev; hooks task -q 1");
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join("repo").join(path)
    }

    pub fn write(&self, path: &str, content: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let built = crate::ARGS.programs.clone();
        let inherited = std::env::var_os("PATH").unwrap();
        let path =
            [self.exec_path.clone(), built].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::join_paths(path).unwrap())
            .current_dir(self.path(""));
        command.env("HOME", self.root.path().join("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.stdin(std::process::Stdio::null());
        command
    }

    /// A program and its arguments, none of which has a space.
    pub fn words(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = self.command(words.next().unwrap());
        command.args(words);
        command
    }

    pub fn sh(&self, script: &str) -> Cost {
        let mut command = self.command("/bin/sh");
        command.args(["-ec", script]);
        time(command, 0)
    }

    pub fn input(&self, mut command: Command, text: &str) -> Command {
        self.write("../input", text);
        command.stdin(fs::File::open(self.path("../input")).unwrap());
        command
    }

    pub fn import(&self, stream: &str) {
        time(self.input(self.words("git fast-import --quiet"), stream), 0);
    }

    /// Stages content that no tool has seen before.
    pub fn stage(&self, count: usize) {
        let edit = self.edits.replace(self.edits.get() + 1);
        let paths: Vec<String> =
            (0..count).map(|n| source_file(if count <= 5 { n * 199 } else { n })).collect();
        paths.iter().for_each(|path| {
            self.write(path, &format!("// {path}\nexport const edit = {edit};\n"))
        });
        time(self.input(self.words("git update-index --add --stdin"), &paths.join("\n")), 0);
    }

    pub fn commit_unhooked(&self) {
        self.sh(
            "git -c core.hooksPath=/dev/null commit -qm 'feat: work' -m 'Role: dev' -m 'Task: 1'",
        );
    }

    /// Calls the hooks in a folder as `git commit -m` does.
    pub fn commit_hooks(&self, folder: &str) -> Cost {
        const MESSAGE: &str = ".git/COMMIT_EDITMSG";
        self.write(MESSAGE, "feat: add the login form\n");
        let calls = [
            ("pre-commit", &[][..]),
            ("prepare-commit-msg", &[MESSAGE, "message"]),
            ("commit-msg", &[MESSAGE]),
        ];
        let present = calls
            .map(|(name, args)| (self.path(folder).join(name), args))
            .into_iter()
            .filter(|(hook, _)| hook.exists());
        let call = |(hook, args): (PathBuf, &[&str])| {
            let mut command = self.command(hook);
            command.args(args).env("GIT_INDEX_FILE", ".git/index").env("GIT_EDITOR", ":");
            command.env("GIT_AUTHOR_NAME", "Lead").env("GIT_AUTHOR_EMAIL", "lead@example.com");
            time(command, 0)
        };
        present.map(call).sum()
    }
}
