use serde_json::{Value, json};

use super::project;

const ALL: &str =
    "for agent in claude codex gemini cursor copilot; do hooks install -q --agent $agent; done";

#[test]
fn each_registration_runs_the_guard_and_uninstall_leaves_nothing() {
    let sandbox = project("dev");
    sandbox.ok(ALL);
    sandbox
        .write("../call.json", sandbox.call("Bash", json!({ "command": "git push" })).to_string());
    for (file, pointer) in [
        (".claude/settings.json", "/hooks/PreToolUse/0/hooks/0/command"),
        (".codex/hooks.json", "/hooks/PreToolUse/0/hooks/0/command"),
        (".gemini/settings.json", "/hooks/BeforeTool/0/hooks/0/command"),
        (".cursor/hooks.json", "/hooks/preToolUse/0/command"),
        (".github/hooks/rolegate.json", "/hooks/preToolUse/0/bash"),
    ] {
        let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let command = settings.pointer(pointer).unwrap().as_str().unwrap();
        sandbox.sh(&format!("exec <../call.json; {command}")).says("refused[operation]");
        if pointer.contains("/hooks/0") {
            sandbox.sh(&format!("PATH=/nowhere; {command}")).exits(2).says("not found");
        }
    }
    assert_eq!(sandbox.ok("hooks uninstall -q; git status --porcelain").stdout, "");
}

#[test]
fn settings_are_merged_once_and_come_back_as_they_were() {
    let sandbox = project("dev");
    let file = ".claude/settings.json";
    let theirs =
        "\u{feff}{\n\t\"allow\": [\"a\", 1.50],\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\n\
                  \t\t\t\t\"command\": \"mine\"\n\t\t\t}\n\t\t],\n\t\t\"Stop\": []\n\t}\n}\n"
            .replace('\n', "\r\n");
    sandbox.write("../shared.json", &theirs);
    sandbox.ok(
        "mkdir .claude; chmod 600 ../shared.json; ln -s ../../shared.json .claude/settings.json",
    );
    sandbox.ok("hooks install --agent claude").says("registered");
    let merged = sandbox.read("../shared.json");
    assert!(merged.contains("mine") && merged.contains("hooks guard"), "{merged}");
    sandbox.ok("hooks install --agent claude").says("already");
    assert_eq!(sandbox.read(file), merged);
    sandbox.ok("hooks uninstall; ls -lL .claude").says("-rw-------");
    assert_eq!(sandbox.read(file), theirs);
}

#[test]
fn settings_that_cannot_be_merged_are_left_alone() {
    let sandbox = project("dev");
    for (text, fix) in [
        ("{ // mine\n}", "no comments"),
        ("[]", "a JSON object"),
        (r#"{"hooks": []}"#, r#""hooks": {}"#),
        (r#"{"hooks": {"BeforeTool": {}}}"#, r#""BeforeTool": []"#),
    ] {
        sandbox.write(".gemini/settings.json", text);
        sandbox.sh("hooks install --agent gemini").exits(2).says(".gemini/settings.json").says(fix);
        assert_eq!(sandbox.read(".gemini/settings.json"), text);
    }
}

#[test]
fn uninstall_keeps_what_was_there_empty() {
    let sandbox = project("dev");
    let file = ".cursor/hooks.json";
    for text in ["", "{}", r#"{"hooks": {}}"#, r#"{"a":1,"hooks":{"preToolUse":[]}}"#] {
        sandbox.write(file, text);
        sandbox.ok("hooks install --agent cursor; hooks install --agent cursor; hooks uninstall");
        assert_eq!(sandbox.read(file), text);
    }

    sandbox.ok("hooks install --agent cursor");
    sandbox.write(file, sandbox.read(file).replace(r#""a": 1"#, r#""a": 2"#));
    sandbox.ok("hooks uninstall");
    let left: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    assert_eq!((&left["a"], &left["hooks"]), (&json!(2), &json!({ "preToolUse": [] })));
}
