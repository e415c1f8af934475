//! Whatever a formatter does at a commit, the user's own work survives it.

use super::fixes::{FORMAT, committed};
use super::with_check;

#[test]
fn a_formatter_that_strays_from_its_files_changes_no_others() {
    let run = "set -- {files}; for f in *.c; do sed s/ugly/neat/ $f >~/new; cp ~/new $f; done";
    let lint = "[checks.lint]\nrun = 'grep ugly b.c'\non = 'commit'";
    let sandbox = with_check(run, &format!("fix = true\n{lint}"));
    sandbox.ok("put b.c ugly; git commit -qnm 'feat: a'; echo 'ugly draft' >>b.c; echo ugly >new.c
        put a.c ugly; git commit -qm 'feat: b'");
    assert_eq!([committed(&sandbox, "a.c"), committed(&sandbox, "b.c")], ["neat\n", "ugly\n"]);
    let files = ["a.c", "b.c", "new.c"].map(|path| sandbox.read(path));
    assert_eq!(files, ["neat\n", "ugly\nugly draft\n", "ugly\n"]);
}

#[test]
fn an_edit_saved_while_it_runs_is_neither_committed_nor_lost() {
    let save = "echo saved >>~/../repo/a";
    for run in [format!("{save}; {FORMAT}"), format!("{FORMAT}; {save}")] {
        let sandbox = with_check(&run, "fix = true");
        sandbox.ok("put a ugly; put a 1; put a 2; git commit -qm 'feat: a'");
        assert_eq!(committed(&sandbox, "a"), "neat\n1\n2\n");
        assert_eq!(sandbox.read("a"), "neat\n1\n2\nsaved\n");
    }
}

#[test]
fn what_is_staged_while_it_runs_is_not_overwritten() {
    let stage = "test -f ~/once || (:>~/once; cd ~/../repo; echo ugly 2 >a; git add a)";
    let sandbox = with_check(&format!("{FORMAT}; {stage}"), "fix = true");
    sandbox.refused("check", "put a ugly; git commit -m 'feat: a'").says("staged again");
    assert_eq!(sandbox.ok("git show :a").stdout, "ugly 2\n");
    sandbox.ok("git commit -qm 'feat: a'");
    assert_eq!(committed(&sandbox, "a"), "neat 2\n");
}

#[test]
fn a_formatter_that_fails_halfway_loses_nothing_even_when_run_again() {
    for (end, keys) in [("false", ""), ("kill -9 $$", ""), ("sleep 600", "timeout = '200ms'")] {
        let run = format!("for f in {{files}}; do :>$f; done; {end}");
        let sandbox = with_check(&run, &format!("fix = true\n{keys}"));
        sandbox.ok("put a; git commit -qnm 'feat: a'; echo work >a");
        for commit in ["git commit -a", "git add a; git commit"] {
            let refusal = sandbox.refused("check", &format!("{commit} -m 'feat: b'"));
            sandbox.sh(&refusal.commands());
            assert_eq!(sandbox.read("a"), "work\n", "{end}, {commit}");
        }
        assert_eq!(sandbox.ok("git show :a").stdout, "work\n");
    }
}

#[test]
fn a_file_keeps_its_own_line_ends_around_a_fix() {
    let to_lf = format!(r"for f in *.c; do tr -d '\r' <$f >~/new; cp ~/new $f; done; {FORMAT}");
    for (setting, run, ends) in [
        ("put .gitattributes '* text=auto'", FORMAT, ["\r\n"; 4]),
        ("git config core.autocrlf input", FORMAT, ["\r\n", "\n", "\r\n", "\n"]),
        ("git config core.autocrlf true", &to_lf, ["\r\n"; 4]),
        ("put .gitattributes '*.c eol=crlf'", FORMAT, ["\n"; 4]),
    ] {
        let sandbox = with_check(run, "fix = true\npaths = '*.c'");
        let text = |lines: &[&str]| -> String {
            lines.iter().zip(ends).flat_map(|(line, end)| [line, end]).collect()
        };
        sandbox.write("whole.c", text(&["ugly"]));
        sandbox.write("part.c", text(&["ugly", "1", "2"]));
        sandbox.ok(&format!("{setting}; git add *.c"));
        sandbox.write("part.c", text(&["ugly", "1", "2", "draft"]));
        sandbox.ok("git commit -qm 'feat: a'").omits("unstaged lines");
        assert_eq!(committed(&sandbox, "part.c"), "neat\n1\n2\n", "{setting}");
        assert_eq!(sandbox.read("part.c"), text(&["neat", "1", "2", "draft"]), "{setting}");
        assert_eq!(sandbox.ok("git status --short").stdout, " M part.c\n", "{setting}");
    }
}

#[test]
fn a_fix_of_the_line_ends_or_the_mode_reaches_the_work_tree() {
    let sandbox = with_check(r"tr -d '\r' <a >~/new; cp ~/new a; chmod +x {files}", "fix = true");
    sandbox.ok(r"printf '1\r\n' >a; git add a; put b; git commit -qm 'feat: a'; test -x b");
    assert_eq!(sandbox.read("a"), "1\n");
    assert_eq!(sandbox.ok("git status --short").stdout, "");
}
