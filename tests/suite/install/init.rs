use rolegate::install::templates;

use super::LAWFUL;
use crate::support::Sandbox;

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

/// The checks of the policy that `init` writes, then its setup command.
fn found(files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = project(files);
    sandbox.ok("hooks init --template checks-only");
    let policy: toml::Table = sandbox.read("hooks.toml").parse().unwrap();
    let checks = policy.get("checks").and_then(|checks| checks.as_table()).into_iter().flatten();
    let line = |(name, table): (&String, &toml::Value)| {
        format!("{name}: {}", table["run"].as_str().unwrap())
    };
    checks.chain(policy.get_key_value("setup")).map(line).collect()
}

#[test]
fn every_template_ends_with_commands_that_put_it_in_force() {
    for template in templates::ALL {
        let sandbox = Sandbox::empty();
        sandbox.ok("put staged");
        sandbox.follow(&sandbox.ok(&format!("hooks init --template {}", template.name)));
        assert_eq!(sandbox.ok("git ls-tree --name-only HEAD").stdout, "hooks.toml\n");
        sandbox.ok("hooks doctor").says("fire in 1 worktree").omits("[role]").omits("[policy]");
    }
}

#[test]
fn install_writes_a_policy_only_where_there_is_none() {
    let sandbox = Sandbox::empty();
    sandbox.follow(&sandbox.ok("hooks install").says("from the team template"));
    sandbox.ok(&format!("{LAWFUL}; hooks install")).omits("wrote");
}

#[test]
fn install_on_a_branch_older_than_the_policy_writes_none() {
    let sandbox = Sandbox::with_policy(crate::support::POLICY);
    sandbox.ok("git switch -q --orphan old; hooks install; test ! -e hooks.toml");
}

#[test]
fn the_admins_email_is_only_text() {
    let sandbox = Sandbox::empty();
    sandbox
        .ok(r#"git config user.email 'Zoë"\*x@example.com'; hooks init; hooks role"#)
        .says("lead");
    let other = sandbox.sh(r#"git config user.email 'Zoë"\ax@example.com'; hooks role -q"#);
    assert!(!other.stdout.starts_with("lead"), "{other}");
}

#[test]
fn only_a_template_with_roles_needs_an_email() {
    let sandbox = Sandbox::empty();
    sandbox.sh("git config --global --unset user.email; hooks init").exits(2).says("user.email");
    sandbox.ok("hooks init --template checks-only");
}

#[test]
fn a_framework_is_recognised_unless_a_template_is_named() {
    for template in templates::ALL {
        for sign in template.signs {
            let sandbox = project(&[(&format!("{sign}/file"), "")]);
            sandbox.ok("hooks init").says(&format!("the {} template, because", template.name));
            sandbox.ok("hooks init --force --template team").says("the team template");
        }
    }
}

#[test]
fn domains_follow_the_repositorys_folders() {
    let owners = [
        ("shop/cart.py", "dev"),
        ("shop/test_cart.py", "qa"),
        ("odd *name/a.go", "dev"),
        ("main.go", "dev"),
        ("e2e/login.ts", "qa"),
        ("scripts/deploy.py", "devops"),
        ("assets/logo.png", "lead"),
        (".claude/hook.js", "lead"),
        ("ignored/a.js", "lead"),
    ];
    let sandbox = project(&owners.map(|(path, _)| (path, "")));
    sandbox.ok("echo ignored >.gitignore; hooks init").says("domain source: added /shop/");
    for (path, owner) in owners {
        let answer = sandbox.ok(&format!("hooks owners --format json '{path}'")).json();
        assert_eq!(answer[0]["owners"][0], owner, "{path}");
    }
}

#[test]
fn nothing_is_replaced_without_a_backup() {
    let sandbox = project(&[("hooks.toml", "mine, and broken")]);
    sandbox.sh("hooks restore").exits(2).says("no backup");
    sandbox.sh("hooks init").exits(2).says("--force");
    sandbox.ok("hooks init --force; echo '# edited' >>hooks.toml").says("hooks restore");
    sandbox.ok("hooks restore");
    assert_eq!(sandbox.read("hooks.toml"), "mine, and broken");
    sandbox.ok("hooks restore; cat hooks.toml").says("# edited");
    sandbox.ok("hooks restore --list").says("3  hooks.toml");
    sandbox.ok("rm hooks.toml; hooks restore 1; cat hooks.toml").says("broken");
    sandbox.sh("hooks restore 9").exits(2).says("no backup 9");
}

#[test]
fn jobs_with_no_command_are_named() {
    let manifest = r#"{"scripts": {"lint": "x", "test": "echo 'Error: no test specified'"}}"#;
    let run = project(&[("package.json", manifest)]).ok("hooks init");
    run.says("check lint: npm run lint").says("found no typecheck, test or build command");
}

#[test]
fn node_scripts_run_with_the_projects_package_manager() {
    let manifest = "\u{feff}{\"scripts\": {\"test\": \"x\"}, \"dependencies\": {\"a\": \"1\"}}";
    for (file, manager, setup) in [
        ("package-lock.json", "npm", "ci"),
        ("README.md", "npm", "install --no-package-lock"),
        ("pnpm-lock.yaml", "pnpm", "install --frozen-lockfile"),
        ("yarn.lock", "yarn", "install --frozen-lockfile"),
        ("bun.lock", "bun", "install --frozen-lockfile"),
    ] {
        let expected = [format!("test: {manager} run test"), format!("setup: {manager} {setup}")];
        assert_eq!(found(&[("package.json", manifest), (file, "")]), expected);
    }
}

#[test]
fn a_workspace_runs_its_members_scripts() {
    let files = [
        ("package.json", r#"{"workspaces": ["p/*"], "devDependencies": {"typescript": "5"}}"#),
        ("p/a/package.json", r#"{"scripts": {"build": "x"}}"#),
        ("tsconfig.json", "{}"),
        ("package-lock.json", ""),
    ];
    let expected = [
        "typecheck: npx --no-install tsc --noEmit",
        "build: npm run build --workspaces --if-present",
        "setup: npm ci",
    ];
    assert_eq!(found(&files), expected);
}

#[test]
fn python_tools_come_from_the_projects_settings() {
    let settings = "[build-system]\n[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\n";
    let expected = [
        "lint: uv run ruff check .",
        "typecheck: uv run mypy .",
        "test: uv run python3 -m pytest",
        "build: uv build",
        "setup: uv sync --locked",
    ];
    assert_eq!(found(&[("pyproject.toml", settings), ("uv.lock", "")]), expected);
    assert_eq!(found(&[("tests/test_a.py", "def test_a(): ...")]), ["test: python3 -m pytest"]);
    let own = [("tests/test_a.py", ""), (".venv/pyvenv.cfg", "")];
    assert_eq!(found(&own), ["test: PATH=.venv/bin:$PATH python3 -m pytest"]);
    let classic = [("tests/test_a.py", "class A(unittest.TestCase): ...")];
    assert_eq!(found(&classic), ["test: python3 -m unittest discover -s tests"]);
}

#[test]
fn a_makefile_comes_before_the_languages_usual_commands() {
    let makefile = ".PHONY: lint\r\nbuild := x\r\nall test: a\r\n\techo lint: no\r\n";
    let expected = [
        "lint: go vet ./...",
        "typecheck: go test -run '^$' ./...",
        "test: make test",
        "build: go build -o /dev/null ./...",
    ];
    assert_eq!(found(&[("Makefile", makefile), ("go.mod", "")]), expected);
}

#[test]
fn each_language_of_a_mixed_project_is_checked() {
    let checks = found(&[("Cargo.toml", ""), ("package.json", r#"{"scripts": {"test": "x"}}"#)]);
    assert_eq!(checks[2..4], ["test: npm run test", "test-cargo: cargo test --workspace"]);
    assert_eq!(checks.len(), 5);
}
