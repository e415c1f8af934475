use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn refusal(path: &str, bytes: impl AsRef<[u8]>) -> String {
    Document::parse(&path.into(), bytes.as_ref()).err().expect("it is refused").to_string()
}

#[test]
fn a_refusal_names_its_cause() {
    assert_eq!(refusal("a.md", vec![b'a'; LARGEST + 1]), "it is larger than 2 MiB");
    assert_eq!(refusal("a.md", b"a\ncaf\xe9"), "it is not UTF-8 text (line 2)");
    assert_eq!(refusal("a.md", "\n".repeat(200_001)), "it has more than 200000 lines");
    assert_eq!(refusal("a.yml", ",".repeat(100_001)), "it holds more than 100000 values");
    assert!(refusal("a.json", "{\n,}").contains("line 2"));
    assert!(refusal("a.toml", "a = 1\nb").starts_with("it is not valid TOML (line 2)"));
    assert!(refusal("a.yml", "- a\nb").starts_with("it is not valid YAML (line"));
}

#[test]
fn deep_nesting_is_refused() {
    let brackets = format!("{}{}", "[".repeat(100), "]".repeat(100));
    assert_eq!(refusal("a.json", &brackets), "it nests more than 64 levels deep");
    assert_eq!(refusal("a.yml", "- ".repeat(100)), "it nests more than 64 levels deep");
    assert!(refusal("a.toml", format!("a = {brackets}")).contains("TOML"));
}

#[test]
fn aliases_are_never_expanded() {
    let levels = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let file = document("a.yml", &format!("a0: &a0 x\n{}", levels.collect::<String>()));
    assert_eq!(file.listed("a59").unwrap(), ["x"]);
    assert_eq!(file.value("a2.0.-1"), Value::Text("x".into()));
}

const FRAGMENTS: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "# ",
    "## ",
    "Status",
    "Status: ",
    "status:",
    "gate: ",
    "Draft",
    "FAIL",
    "QA Results",
    "File List",
    "---",
    "===",
    "+++",
    "- ",
    "- [ ] ",
    "[x]",
    "> ",
    "|",
    "|-|-|\n",
    "**",
    "~~",
    "`",
    "```",
    "```yaml\n",
    "<!--",
    "-->",
    "<s>",
    "</s>",
    "<",
    "é",
    "✅",
    "\"",
    "'",
    "\\",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    ":",
    "&a ",
    "*a",
    "a/b.c",
    "? ",
    "\0",
    "=",
    "approval:\n  developer:\n    decision: ",
    "\u{feff}",
    "\u{a0}",
    "example:",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_or_refused_and_a_written_state_reads_back(
        fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..24),
    ) {
        let text = fragments.concat();
        let cases = [("story", "a.md", "Done"), ("plan", "a.md", "YES"), ("qa", "a.yml", "PASS")];
        for (name, path, state) in cases {
            let Ok(file) = Document::parse(&path.into(), text.as_bytes()) else { continue };
            prop_assert_ne!(read(name, path, &text), state);
            prop_assert!(!file.parts(&[kind(name)]).fixed.contains('\r'));
            prop_assert!(file.listed("*").is_some());
            prop_assert_eq!(file.value("absent"), file.value("missing"));
            if let Ok(edited) = with_state(&path.into(), text.as_bytes(), kind(name), state) {
                prop_assert_eq!(read(name, path, str::from_utf8(&edited).unwrap()), state);
            }
        }
    }
}
