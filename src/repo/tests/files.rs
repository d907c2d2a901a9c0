use super::*;

fn read_working(repo: &Repo, path: &str) -> String {
    String::from_utf8(repo.read(repo.working_tree().unwrap().get(path).unwrap()).unwrap()).unwrap()
}

#[test]
fn the_working_tree_is_what_git_would_commit() {
    let checkout =
        Checkout::with(&["a.txt", "a/b.txt", "a-b/c", "a0", "gone", "staged", "was-file", "was-dir/x", "out/kept"]);
    assert_eq!(checkout.changed(), NOTHING);
    checkout.write(".gitignore", "out/\n*.log\n!keep.log\n");
    checkout.write("a/.gitignore", "/local\n!deep.log\n");
    checkout.write(".git/info/exclude", "mine\n");
    fs::remove_file(checkout.dir.join("gone")).unwrap();
    fs::remove_file(checkout.dir.join("was-file")).unwrap();
    fs::remove_dir_all(checkout.dir.join("was-dir")).unwrap();
    let ignored = ["x.log", "a/local", "out/new", "mine"];
    let seen = [
        "a/b.txt",
        "a/deep.log",
        "a/b/local",
        "keep.log",
        "local",
        "new dir/Größe.java",
        "out/kept",
        "was-dir",
        "was-file/x",
        "staged",
        "intended",
    ];
    ignored.iter().chain(&seen).for_each(|path| checkout.write(path, "new"));
    checkout.git("add staged");
    checkout.git("add -N intended");

    let repo = checkout.repo();
    repo.state_dir().unwrap();
    checkout.write(".testreach/map", "data");
    let working = repo.working_tree().unwrap();
    assert!(seen.iter().all(|path| working.get(path).is_some_and(|entry| repo.read(entry).unwrap() == b"new")));
    let committed = checkout.commit();
    assert_eq!(working, repo.snapshot(repo.resolve(&committed).unwrap()).unwrap());
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let checkout = Checkout::with(&["abc"]);
    let file = fs::File::options().write(true).open(checkout.dir.join("abc")).unwrap();
    let second = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_600_000_000);
    file.set_modified(second).unwrap();
    checkout.git("update-index --refresh");
    assert_eq!(checkout.changed(), NOTHING);
    checkout.write("abc", "xyz\n");
    file.set_modified(second + std::time::Duration::from_millis(1)).unwrap();
    assert_eq!(checkout.changed(), ["abc"]);
}

#[test]
fn edits_that_git_was_told_to_overlook_are_seen() {
    let checkout = Checkout::with(&["assumed", "skipped"]);
    checkout.git("update-index --assume-unchanged assumed");
    checkout.git("update-index --skip-worktree skipped");
    checkout.write("assumed", "edited");
    checkout.write("skipped", "edited");
    assert_eq!(checkout.changed(), ["assumed", "skipped"]);
    assert_eq!(read_working(&checkout.repo(), "skipped"), "edited");
}

#[test]
fn converted_line_endings_are_no_change() {
    for (setting, attributes) in [("-c core.autocrlf=true", ""), ("-c core.safecrlf=true", "*.java text eol=crlf\n")] {
        let origin = Checkout::with(&["A.java", "B.java"]);
        origin.write(".gitattributes", attributes);
        origin.commit();
        let checkout = origin.cloned(setting);
        assert_eq!(fs::read(checkout.dir.join("A.java")).unwrap(), b"A.java\r\n");
        assert_eq!(read_working(&checkout.repo(), "A.java"), "A.java\n");
        checkout.write("A.java", "A.java\r\n");
        checkout.write("B.java", "mixed\r\nendings\n");
        assert_eq!(checkout.changed(), ["B.java"]);
        assert_eq!(read_working(&checkout.repo(), "B.java"), "mixed\nendings\n");
    }
}

#[test]
fn a_file_edited_after_it_was_listed_is_not_read_under_its_old_id() {
    let checkout = Checkout::with(&["tracked"]);
    checkout.write("new", "one");
    let repo = checkout.repo();
    let working = repo.working_tree().unwrap();
    checkout.write("tracked", "TRACKED\n");
    checkout.write("new", "two");
    assert_eq!(repo.read(working.get("tracked").unwrap()).unwrap(), b"tracked\n");
    assert!(matches!(repo.read(working.get("new").unwrap()), Err(RepoError::MissingBlob { .. })));
}

#[test]
fn a_project_in_a_subfolder_lists_only_itself() {
    let checkout = Checkout::with(&["web/index.html", "server.txt"]);
    let before = checkout.git("rev-parse HEAD");
    ["server/pom.xml", "server/core/pom.xml", "server/core/A.java"].iter().for_each(|path| checkout.write(path, "x"));
    checkout.write(".gitignore", "target\n");
    checkout.commit();
    ["web/index.html", "server.txt", "server/core/A.java", "server/target/A.class"]
        .iter()
        .for_each(|path| checkout.write(path, "y"));

    let inner = checkout.dir.join("server/core");
    assert_eq!(changed_in(&inner), ["core/A.java"]);
    let repo = Repo::open(&inner).unwrap();
    assert_eq!((repo.root(), repo.prefix()), (checkout.dir.join("server").as_path(), "server"));
    assert_eq!(read_working(&repo, "core/A.java"), "y");
    assert_eq!(repo.snapshot(repo.resolve(&before).unwrap()).unwrap(), Snapshot::default());
    let absolute = inner.join("A.java");
    for typed in
        ["A.java", "./A.java", "../core/A.java", "core/A.java", r"server\core\A.java", absolute.to_str().unwrap()]
    {
        assert_eq!(repo.relative_path(Path::new(typed)).as_deref(), Some("core/A.java"), "{typed}");
    }
    assert_eq!(repo.relative_path(Path::new("new/B.java")).as_deref(), Some("core/new/B.java"));
    assert_eq!(repo.relative_path(Path::new("../../web/index.html")), None);

    checkout.write("server/pom.xml", "<module>../shared</module>");
    assert_eq!(Repo::open(&inner).unwrap().root(), checkout.dir);
}

#[test]
fn a_linked_worktree_is_a_checkout_of_its_own() {
    let checkout = Checkout::with(&["a"]);
    checkout.git("worktree add -q trees/other");
    checkout.write("trees/other/a", "edited");
    assert_eq!(changed_in(&checkout.dir.join("trees/other")), ["a"]);
    assert_eq!(checkout.changed(), NOTHING);
}

#[test]
fn files_outside_a_sparse_checkout_are_unchanged_and_readable() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let checkout = Checkout::with(&["in/a", "out/deep/b"]);
        checkout.git(&format!("sparse-checkout set --cone {index} in"));
        assert!(!checkout.dir.join("out").exists());
        assert_eq!(checkout.changed(), NOTHING);
        assert_eq!(read_working(&checkout.repo(), "out/deep/b"), "out/deep/b\n");
    }
}

#[test]
fn a_conflicted_file_is_read_from_disk() {
    let checkout = Checkout::with(&["a", "b"]);
    for (branch, text) in [("left", "left\n"), ("right", "right\n")] {
        checkout.git(&format!("checkout -q -b {branch} main"));
        checkout.write("a", text);
        checkout.commit();
    }
    assert!(!checkout.run(&["merge", "left"]).status.success());
    assert_eq!(checkout.changed(), ["a"]);
    assert!(read_working(&checkout.repo(), "a").starts_with("<<<<<<<"));
}

#[test]
fn a_submodule_changes_with_its_commit_and_its_edits() {
    let library = Checkout::with(&["lib.txt"]);
    let checkout = Checkout::with(&["a"]);
    assert!(
        checkout
            .run(&["-c", "protocol.file.allow=always", "submodule", "add", library.dir.to_str().unwrap(), "lib"])
            .status
            .success()
    );
    checkout.commit();
    assert_eq!(checkout.changed(), NOTHING);
    assert_eq!(checkout.cloned("").changed(), NOTHING);

    checkout.write("lib/lib.txt", "edited");
    assert_eq!(checkout.changed(), ["lib"]);
    assert!(read_working(&checkout.repo(), "lib").starts_with("Subproject commit"));
    checkout.git("-C lib commit -qam edit");
    assert_eq!(checkout.changed(), ["lib"]);
}

#[test]
fn where_case_does_not_count_a_file_keeps_its_tracked_name() {
    let checkout = Checkout::with(&["Docs/a"]);
    checkout.git("config core.ignoreCase true");
    fs::rename(checkout.dir.join("Docs"), checkout.dir.join("docs")).unwrap();
    assert_eq!(checkout.changed(), NOTHING);
}

#[cfg(target_os = "linux")]
#[test]
fn links_and_names_that_are_not_utf8_are_entries() {
    use std::os::unix::ffi::OsStrExt;
    let checkout = Checkout::with(&["dir/a"]);
    std::os::unix::fs::symlink("dir", checkout.dir.join("link")).unwrap();
    for name in [b"caf\xE9", b"caf\xE8"] {
        fs::write(checkout.dir.join(std::ffi::OsStr::from_bytes(name)), name).unwrap();
    }
    let repo = checkout.repo();
    let working = repo.working_tree().unwrap();
    assert_eq!(checkout.changed(), ["caf\u{FFFD}E8", "caf\u{FFFD}E9", "link"]);
    assert_eq!(repo.read(working.get("caf\u{FFFD}E9").unwrap()).unwrap(), b"caf\xE9");
    assert_eq!((working.links(), read_working(&repo, "link").as_str()), (["link".to_owned()].as_slice(), "dir"));
    let commit = repo.resolve(&checkout.commit()).unwrap();
    assert_eq!(repo.snapshot(commit).unwrap(), working);
}

#[test]
fn errors_name_the_cause_and_the_way_out() {
    let checkout = Checkout::empty();
    assert!(Repo::open(&checkout.dir).err().unwrap().to_string().contains("git init"));
    checkout.git("init -q -b main");
    assert!(matches!(checkout.repo().choose_base(None, None), Err(RepoError::NoCommits)));
    checkout.commit_file("a");
    checkout.git("branch other");
    let clone = checkout.cloned("");
    for (revision, advice) in [
        ("nope", "git fetch"),
        ("other", "origin/other"),
        ("HEAD~9", "one branch"),
        ("", "one branch"),
        ("HEAD..main", "one branch"),
    ] {
        let message = clone.repo().resolve(revision).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
    assert!(matches!(Repo::open(&checkout.cloned("--bare").dir), Err(RepoError::Bare(_))));

    let index = fs::read(clone.dir.join(".git/index")).unwrap();
    for length in [0, 10, 40, index.len() / 2] {
        fs::write(clone.dir.join(".git/index"), &index[..length]).unwrap();
        assert!(clone.repo().working_tree().unwrap_err().to_string().contains("index"));
    }
}
