//! `--format html`.

use super::history;

#[test]
fn the_page_stands_alone_and_shows_timelines_and_domains() {
    let sandbox = history(
        "plan 1; approve 1; put tests/a; past dev 1 trespass; put src/a; past dev 2 skipped",
    );
    let run = sandbox.sh("hooks audit --format html --color always").exits(1);
    assert!(run.stdout.starts_with("<!doctype html>") && run.stdout.ends_with("</html>\n"));
    assert_eq!(run.stdout.matches("<ol class=\"timeline\">").count(), 2);
    let run = run.says("<tr><th>tests<td><td><td class=\"foreign\"").says("git revert --no-edit");
    let run = run.says("approves</b> the plan for task 1").says("skipped gate &quot;plan&quot;");
    ["<script", "<link", "src=", "href=", "url(", "@import", "\x1b"]
        .into_iter()
        .fold(run, |run, outside| run.omits(outside));
}

#[test]
fn users_text_stays_text() {
    let sandbox = history(
        r#"put 'tests/<img a="1">'; past dev '<u>' "$(printf '<em>a & b</em> \033[2J')"
        put src/a; past dev '<u>' skipped"#,
    );
    let page = sandbox.sh("hooks audit --format html").exits(1);
    let page = page.says("&lt;em&gt;a &amp; b").says("&lt;img a=&quot;1&quot;&gt;");
    page.says("&lt;u&gt;").omits("<em>").omits("<img").omits("<u>").omits("\x1b");
    sandbox.ok(r#"put src/b; git unhooked commit -qm "$(printf 'x\033[2J')" -m 'Role: dev'"#);
    sandbox.sh("hooks audit").exits(1).says(r"x\u{1b}[2J").omits("\x1b");
}
