//! Other hook tools, each set to run `true` on the staged files and on the message.

use crate::fixture::Fixture;

pub struct Peer {
    pub name: &'static str,
    config: (&'static str, &'static str),
    install: &'static str,
}

const PRE_COMMIT_CONFIG: (&str, &str) = (
    ".pre-commit-config.yaml",
    "repos:
- repo: local
  hooks:
  - {id: files, name: files, entry: 'true', language: system, stages: [pre-commit]}
  - {id: message, name: message, entry: 'true', language: system, stages: [commit-msg]}
",
);

const ALL: [Peer; 4] = [
    Peer {
        name: "prek",
        config: PRE_COMMIT_CONFIG,
        install: "prek install -t pre-commit -t commit-msg",
    },
    Peer {
        name: "lefthook",
        config: (
            "lefthook.yml",
            "no_auto_install: true
pre-commit:
  jobs:
    - run: 'true {staged_files}'
commit-msg:
  jobs:
    - run: 'true {1}'
",
        ),
        install: "lefthook install",
    },
    Peer {
        name: "hk",
        config: (
            "hk.pkl",
            r#"amends "package://github.com/jdx/hk/releases/download/v2.11.0/hk@2.11.0#/Config.pkl"
hooks {
  ["pre-commit"] { steps { ["files"] { check = "true {{files}}" } } }
  ["commit-msg"] { steps { ["message"] { check = "true {{commit_msg_file}}" } } }
}
"#,
        ),
        install: "hk install",
    },
    Peer {
        name: "pre-commit",
        config: PRE_COMMIT_CONFIG,
        install: "pre-commit install -t pre-commit -t commit-msg",
    },
];

pub fn on_path() -> Vec<&'static Peer> {
    let (found, missing): (Vec<_>, Vec<_>) =
        ALL.iter().partition(|peer| which::which(peer.name).is_ok());
    missing.iter().for_each(|peer| eprintln!("{} is not on PATH, so it is left out", peer.name));
    if let Ok(lefthook) = which::which("lefthook") {
        let is_script = std::fs::read(&lefthook).unwrap().starts_with(b"#!");
        assert!(
            !is_script,
            "{} is a wrapper, which would flatter us: put the native binary first on PATH",
            lefthook.display()
        );
    }
    found
}

impl Peer {
    pub fn title(&self) -> String {
        let output = std::process::Command::new(self.name).arg("--version").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        let version =
            text.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        format!("{} {}", self.name, version.unwrap_or_default())
    }

    /// Installs its hooks, and moves them to a folder of their own, which it names.
    pub fn install(&self, fixture: &Fixture) -> String {
        let ((file, config), folder) = (self.config, format!(".git/hooks-{}", self.name));
        fixture.write(file, config);
        fixture.sh(&format!(
            "git add {file}; mv .git/hooks .git/ours; mkdir .git/hooks
            {}; mv .git/hooks {folder}; mv .git/ours .git/hooks",
            self.install
        ));
        fixture.stage(1);
        fixture.commit_unhooked();
        folder
    }
}
