use super::*;

const OWN_WORK: &str = "put notes; git commit -qm 'docs: notes'";

#[test]
fn each_kind_of_key_signs_in_each_kind_of_repository() {
    let kinds = ["ed25519", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521", "rsa -b 2048"];
    for (format, kinds) in [("sha1", &kinds[..]), ("sha256", &kinds[..1])] {
        let sandbox = Sandbox::empty();
        sandbox.ok(&format!("rm -r .git; git init -q --template= --object-format={format}"));
        sandbox.ok(&format!("git init -q --bare --object-format={format} ../origin.git"));
        let key = |(n, kind): (usize, &&str)| new_key(&sandbox, &format!("k{n}"), kind);
        let policy = with_keys(&kinds.iter().enumerate().map(key).collect::<Vec<_>>());
        let sandbox = start(sandbox, &policy);
        for n in 0..kinds.len() {
            sandbox.ok(&format!(
                "put notes; {SIGNING} -c user.signingkey=\"$HOME/.ssh/k{n}\" commit -S -qm 'docs: a'
                hooks approve plan --task 7 -yq --key ~/.ssh/k{n}"
            ));
        }
        sandbox.ok(&format!("{CI}; {OWN_WORK}"));
        sandbox.follow(&sandbox.refused("signature", CI));
        sandbox.ok(&format!(
            "{CI}; echo \"* $(cat ~/.ssh/*.pub | sed '1!s/^/* /')\" >../signers
            git -c gpg.ssh.allowedSignersFile=../signers verify-commit HEAD"
        ));
    }
}

#[test]
fn another_key_or_a_moved_signature_is_refused() {
    let sandbox = keyed("");
    new_key(&sandbox, "other", "ed25519");
    sandbox.ok(&format!(
        "put notes; {SIGNING} -c user.signingkey=\"$HOME/.ssh/other\" commit -S -qm 'docs: a'"
    ));
    sandbox.refused("signature", CI).says("another key, SHA256:");
    sandbox.ok(&format!("{SIGNING} commit -qS --amend --no-edit; {CI}"));
    let altered = |expression: &str| {
        let script = format!(
            "id=$(git cat-file commit HEAD | sed '{expression}' | git hash-object -wt commit --stdin)
            {CI} --head $id"
        );
        sandbox.refused("signature", &script)
    };
    altered("s/docs: a/docs: b/").says("does not fit");
    altered("s/SSH SIG/PGP SIG/").says("not by an SSH key");
}

#[test]
fn one_pasted_command_signs_the_roles_commits_and_no_agents() {
    let sandbox = keyed("");
    sandbox.ok(&format!(
        "{OWN_WORK}; put tests/a.rs; {}; put notes; {SIGNING} commit -S -qm 'docs: signed'
        git switch -qc side main; put tests/b.rs; {0}; git switch -q work
        git merge -q --no-edit side; {OWN_WORK}; put staged; echo more >>notes",
        commit_as("qa")
    ));
    let state = "git status --short; git log --topo-order --format='%T %an %ad %B'";
    let before = sandbox.ok(state).stdout;
    sandbox.follow(&sandbox.refused("signature", PUSH).says("is not signed")).says("signed 2");
    assert_eq!(sandbox.ok(state).stdout, before);
    let signed = "git rev-list HEAD | git cat-file --batch | grep -c ^gpgsig";
    assert_eq!(sandbox.ok(signed).stdout.trim(), "3");
    sandbox.ok(&format!("{PUSH}; hooks sign")).says("no commit by lead lacks");
}

#[test]
fn signing_asks_first_and_stops_at_the_commit_named() {
    let sandbox = keyed("");
    sandbox.ok(&format!("{OWN_WORK}; put later; git commit -qm 'docs: later'"));
    sandbox.refused("role", "AI_AGENT=1 HOOKS_ROLE=lead hooks sign --yes");
    sandbox.sh("hooks sign").exits(2).says("hooks sign --yes");
    on_terminal(&sandbox, "hooks sign HEAD^", "n\n").exits(1).says("notes").omits("later");
    on_terminal(&sandbox, "hooks sign HEAD^", "y\n").exits(0);
    sandbox.refused("signature", CI).says("later").omits("notes");
}

#[test]
fn a_merge_needs_a_signature_only_for_what_it_adds() {
    let sandbox = keyed("");
    sandbox.ok(&format!(
        "put tests/a.rs; {}; git switch -qc side main; put tests/b.rs; {0}; git switch -q work
        git merge -q --no-edit side; git commit -q --allow-empty -m 'ci: again'; {CI}
        git reset -q --hard HEAD~2; git merge -q --no-commit side; put src/a.rs
        git commit -q --no-edit",
        commit_as("qa")
    ));
    sandbox.follow(&sandbox.refused("signature", CI).says("src/a.rs"));
    sandbox.ok(CI);
}

#[test]
fn an_implicit_role_needs_its_key_too() {
    let sandbox = Sandbox::empty();
    let policy = with_keys(&[new_key(&sandbox, "lead", "ed25519")]);
    let sandbox = start(sandbox, &policy.replace("human = true", "implicit = true"));
    sandbox.ok("put notes; git unhooked commit -qm 'docs: notes'");
    sandbox.follow(&sandbox.refused("signature", CI));
    sandbox.ok(&format!("{CI}; {APPROVE}; {CI}"));
    sandbox.ok("git log -1 --format=%B | grep -v ^Role | git unhooked commit -q --amend -F -");
    sandbox.refused("signature", CI);
}

#[test]
fn an_unsigned_change_cannot_remove_the_keys() {
    let sandbox = keyed("");
    let unpin = edit("hooks.toml", "/^keys/d");
    sandbox.ok(&format!("{unpin}; git commit -qm 'chore: unpin'; {OWN_WORK}"));
    let findings = sandbox.sh(&format!("{CI} --format json")).exits(1).json();
    let rules: Vec<_> =
        findings["findings"].as_array().unwrap().iter().map(|f| &f["rule"]).collect();
    assert_eq!(rules, ["signature", "signature"]);
    sandbox.follow(&sandbox.refused("signature", PUSH));
    sandbox.ok(PUSH);
}

#[test]
fn a_new_key_is_added_with_the_old_one() {
    let sandbox = keyed("");
    let old = sandbox.read("../home/.ssh/lead.pub").trim().to_owned();
    sandbox.write("hooks.toml", with_keys(&[old, new_key(&sandbox, "new", "ed25519")]));
    sandbox.ok("git config gpg.format ssh; git config user.signingkey ~/.ssh/new
        git commit -S -qam 'chore: add a key'");
    sandbox.follow(&sandbox.refused("signature", PUSH).says("another key"));
    sandbox.ok(&format!("put notes; git commit -S -qm 'docs: notes'; {PUSH}"));
}

#[test]
fn a_key_that_cannot_be_verified_is_a_policy_error_with_its_line() {
    let sandbox = Sandbox::empty();
    let good = new_key(&sandbox, "good", "ed25519");
    let short = new_key(&sandbox, "short", "rsa -b 1024");
    let parse = |key: &str| {
        let keys = format!("[roles.lead]\nadmin = true\nkeys = [\n'{good}',\n'{key}',\n]\n");
        rolegate::policy::Policy::parse(keys.as_bytes())
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert_eq!(parse(&format!("  {}", good.replace(' ', "\t"))), Ok(()));
    for (key, why) in [("ssh-ed25519 AAAA", "not an SSH"), ("", "not an SSH"), (&short, "2048")] {
        let error = parse(key).unwrap_err();
        assert!(error.contains(why) && error.contains("hooks.toml:5"), "{error}");
    }
}

/// No token is at hand, so this signs what one would: PROTOCOL.u2f in OpenSSH gives the layout.
#[test]
fn a_hardware_keys_signature_is_verified() {
    use rolegate::judge::signature::RawCommit;
    use sha2::{Digest, Sha256};
    use ssh_key::public::{KeyData, SkEd25519};
    use ssh_key::{Algorithm, HashAlg, PrivateKey, PublicKey, Signature, SshSig};

    let sandbox = Sandbox::empty();
    new_key(&sandbox, "token", "ed25519");
    let token = PrivateKey::from_openssh(sandbox.read("../home/.ssh/token")).unwrap();
    let key = KeyData::SkEd25519(SkEd25519::new(
        *token.public_key().key_data().ed25519().unwrap(),
        "ssh:",
    ));
    let policy = with_keys(&[PublicKey::from(key.clone()).to_openssh().unwrap()]);
    let sandbox = start(sandbox, &policy);
    let raw = sandbox.ok(&format!("{OWN_WORK}; git cat-file commit HEAD")).stdout;

    let touched_once = [1, 0, 0, 0, 1];
    let data = SshSig::signed_data("git", HashAlg::Sha512, raw.as_bytes()).unwrap();
    let data = [&Sha256::digest("ssh:")[..], &touched_once, &Sha256::digest(data)].concat();
    let inner: Signature = sign(&token, &data);
    let signature =
        Signature::new(Algorithm::SkEd25519, [inner.as_bytes(), &touched_once].concat());
    let armored = SshSig::new(key, "git", HashAlg::Sha512, signature.unwrap()).unwrap().to_string();
    let id = rolegate::model::ObjectId::from_bytes(&[1; 20]).unwrap();
    sandbox.write("../commit", RawCommit::parse(raw.as_bytes(), id).signed(&armored));
    sandbox.ok(&format!("{CI} --head $(git hash-object -wt commit ../commit)"));

    fn sign(key: &impl ssh_key::SigningKey, data: &[u8]) -> Signature {
        key.try_sign(data).unwrap()
    }
}
