use super::*;

fn text(value: &str) -> Value {
    Value::Text(value.into())
}

#[test]
fn a_dotted_name_reads_alike_in_every_syntax() {
    let files = [
        ("a.yml", "score: 4.5\nok: true\nno: []\nwho: ''\nlog:\n- v: REJECT\n- v: APPROVE"),
        (
            "a.json",
            r#"{"score":4.5,"ok":true,"no":[],"who":null,"log":[{"v":"REJECT"},{"v":"APPROVE"}]}"#,
        ),
        (
            "a.toml",
            "score=4.5\nok=true\nno=[]\nwho='TBD'\n[[log]]\nv='REJECT'\n[[log]]\nv='APPROVE'",
        ),
    ];
    for (path, content) in files {
        let file = document(path, content);
        let found = ["score", "ok", "log.0.v", "log.-1.v", "log"].map(|field| file.value(field));
        assert_eq!(found, ["4.5", "true", "REJECT", "APPROVE", "a list of 2 items"].map(text));
        for field in ["no", "who", "log.-3.v", "log.2.v", "score.x", "other"] {
            assert_eq!(file.value(field), Value::Missing, "{path} {field}");
        }
    }
}

#[test]
fn a_label_gives_its_value_without_decoration() {
    let file = document(
        "a.md",
        "# A\n**Score:** ⭐ **8** (of 10)\nOwner: [name]\nRisk: low (not assessed)\n\
         ## Notes\nScore: 1\nSize: S\nSize: L\n## Reviewer\nqa@example.com",
    );
    assert_eq!(file.value("score"), text("8"));
    assert_eq!(file.value("Reviewer"), text("qa@example.com"));
    assert_eq!(file.value("Risk"), text("low (not assessed)"));
    assert_eq!(file.value("Owner"), Value::Missing);
    assert_eq!(file.value("Size"), Value::Ambiguous);
}

#[test]
fn a_section_lists_paths_in_every_style() {
    let story = "# A\nSee src/before.rs\n## Dev Agent Record\n### 📁 File list:\n\
        **Created:**\n- src/a.rs (new)\n* `src/b c.rs` — why\n1. **./src/d.rs**: why\n- Makefile\n\
        - [e](src/e.rs), src/f.rs:10\n- app/(shop)/[id]/page.tsx\n- pkg/__init__.py\n\
        - docs/my notes.md (new)\n- ~~src/dropped.rs~~\n<!-- src/hidden.rs -->\n\
        #### More\n| File | Change |\n|---|---|\n| src/g.rs | Modified |\n\n\
        ```\nsrc/h.rs  # why\nDockerfile\n```\n### Notes\n- src/after.rs\n";
    let expected = "src/a.rs,src/b c.rs,src/d.rs,Makefile,src/e.rs,src/f.rs,\
        app/(shop)/[id]/page.tsx,pkg/__init__.py,docs/my notes.md,src/g.rs,src/h.rs,Dockerfile";
    let file = document("a.md", story);
    assert_eq!(file.listed("File List").unwrap().join(","), expected);
    assert_eq!(
        file.listed("*").unwrap().join(","),
        format!("src/before.rs,{expected},src/after.rs")
    );
    assert_eq!(file.listed("Files"), None);
}

#[test]
fn a_key_lists_paths() {
    let file = document("a.yml", "files:\n- ./a.rs\n- path: b.rs\nother: c.rs");
    assert_eq!(file.listed("files").unwrap(), ["a.rs", "b.rs"]);
    assert_eq!(file.listed("File List"), None);
}
