//! Commands known to change nothing, which every mode and a locked role may run.

use super::options::{Options, among};

const PROGRAMS: &str = ": [ test true false exit set wait sleep echo printf pwd ls cat head tail \
    wc nl tac rev cut tr paste join comm column fold expand seq grep egrep fgrep rg ag diff cmp jq \
    bat less more file stat du df basename dirname realpath readlink which type whereis whoami id \
    uname hostname date printenv ps pgrep od hexdump strings md5sum sha1sum sha256sum shasum";

const GIT: &str = "status diff log show blame annotate grep shortlog describe rev-parse rev-list \
    ls-files ls-tree ls-remote cat-file merge-base name-rev for-each-ref show-ref show-branch \
    diff-tree diff-index diff-files range-diff cherry check-ignore check-attr count-objects \
    whatchanged verify-commit verify-tag var version help";

pub fn only_reads(program: &str, args: &[&str]) -> bool {
    let options = Options::read(args, "-R --repo");
    let without = |words: &str| !args.iter().any(|arg| among(arg, words));
    match program {
        "find" => without("-delete -exec -execdir -ok -okdir -fprint -fprintf -fls"),
        "fd" => !options.has("-x -X --exec --exec-batch"),
        "sed" | "yq" => !options.has("-i --in-place --inplace"),
        "sort" | "tree" => !options.has("-o --output"),
        "uniq" => options.operands.len() < 2,
        "awk" => args.iter().all(|arg| !arg.contains(['>', '|']) && !arg.contains("system")),
        "gh" | "glab" => {
            options.rest().first().is_some_and(|verb| among(verb, "view list status diff checks"))
        }
        _ => among(program, PROGRAMS) || args == ["--version"],
    }
}

pub fn git_only_reads(command: &str, args: &[&str]) -> bool {
    const LISTS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";
    let options = Options::read(args, "-f? --sort --format --type --default");
    let bare = options.operands.is_empty();
    match command {
        "" => true,
        "tag" => bare || options.has(LISTS) || options.has("-n -v --verify"),
        "branch" => {
            options.has(LISTS) || bare && !options.has("-u --set-upstream-to --unset-upstream")
        }
        "config" => {
            let writes = options.has("--unset --unset-all --remove-section -e --edit")
                || among(options.first(), "unset edit");
            options.has("--get --get-all --get-regexp -l --list")
                || among(options.first(), "get list")
                || options.operands.len() == 1 && !writes
        }
        "remote" => bare || among(options.first(), "show get-url"),
        "reflog" => !among(options.first(), "expire delete drop"),
        "stash" | "worktree" | "submodule" => among(options.first(), "list show status"),
        _ => among(command, GIT) && !options.has("--output"),
    }
}
