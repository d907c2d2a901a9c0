use super::*;

impl Checkout {
    fn base(&self, given: Option<&str>, env: &[(&str, &str)]) -> Base {
        let env = |name: &str| env.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
        self.repo().choose_base_in(given, None, &env).unwrap()
    }
}

#[track_caller]
fn assert_base(base: &Base, commit: &str, origin: &str) {
    assert_eq!(base.commit.map(|id| id.to_string()).as_deref(), Some(commit), "{base:?}");
    assert!(base.origin.contains(origin) && base.why_none.is_none(), "{base:?}");
}

#[track_caller]
fn assert_none(base: &Base, why: &str) {
    assert!(base.commit.is_none() && base.why_none.as_ref().is_some_and(|text| text.contains(why)), "{base:?}");
}

/// `feature` forks from `main` and `fix` from `1.x`, and both of those have moved on.
struct History {
    origin: Checkout,
    feature_fork: String,
    fix_fork: String,
}

fn history() -> History {
    let origin = Checkout::with(&["a"]);
    let mut forks = Vec::new();
    origin.git("branch 1.x");
    for (trunk, branch) in [("1.x", "fix"), ("main", "feature")] {
        origin.git(&format!("checkout -q {trunk}"));
        forks.push(origin.commit_file(&format!("{trunk}-before")));
        origin.git(&format!("checkout -q -b {branch}"));
        origin.commit_file("first");
        origin.commit_file("second");
        origin.git(&format!("checkout -q {trunk}"));
        origin.commit_file("after");
    }
    History { origin, feature_fork: forks.pop().unwrap(), fix_fork: forks.pop().unwrap() }
}

#[test]
fn the_default_is_the_nearest_default_or_release_branch() {
    let History { origin, feature_fork, fix_fork } = history();
    let clone = origin.cloned("");
    assert_base(&clone.base(None, &[]), &clone.git("rev-parse HEAD"), "origin/main");
    clone.git("checkout -q feature");
    assert_base(&clone.base(None, &[]), &feature_fork, "origin/main");
    clone.git("merge -q --no-edit origin/main");
    assert_base(&clone.base(None, &[]), &clone.git("rev-parse origin/main"), "origin/main");
    clone.git("checkout -q fix");
    assert_base(&clone.base(None, &[]), &fix_fork, "origin/1.x");
    assert_base(&clone.base(Some("origin/main"), &[]), &clone.git("merge-base HEAD origin/main"), "origin/main");
    assert_base(
        &clone.repo().choose_base_in(None, Some("origin/feature"), &|_| None).unwrap(),
        &feature_fork,
        "origin/main",
    );
}

#[test]
fn a_pushed_feature_branch_is_not_its_own_base() {
    let History { origin, feature_fork, .. } = history();
    for name in ["junit-5.x", "release-notes", "release/notes", "1234"] {
        origin.git(&format!("branch {name} feature"));
        assert_base(&origin.cloned(&format!("-b {name}")).base(None, &[]), &feature_fork, "origin/main");
        origin.git(&format!("branch -D {name}"));
    }
}

#[test]
fn without_a_remote_the_local_default_counts() {
    let History { origin, feature_fork, .. } = history();
    origin.git("checkout -q feature");
    assert_base(&origin.base(None, &[]), &feature_fork, "main, the local default");
    origin.git("branch -m main unusual");
    assert_none(&origin.base(None, &[]), "--base");

    let single = Checkout::with(&["a"]);
    single.git("branch -m unusual");
    assert_base(&single.base(None, &[]), &single.git("rev-parse HEAD"), "unusual");
}

#[test]
fn a_shallow_clone_without_the_fork_has_no_base() {
    let History { origin, feature_fork, .. } = history();
    assert_none(&origin.cloned("--depth 1 -b feature").base(None, &[]), "shallow");
    let clone = origin.cloned("--depth 1 --no-single-branch -b feature");
    assert_none(&clone.base(None, &[]), "--unshallow");
    assert_none(&clone.base(Some("origin/main"), &[]), "--unshallow");
    clone.git("fetch -q --deepen 2");
    assert_base(&clone.base(None, &[]), &feature_fork, "origin/main");
}

#[test]
fn ci_names_the_target() {
    let History { origin, feature_fork, .. } = history();
    let clone = origin.cloned("-b feature");
    let release_fork = clone.git("merge-base HEAD origin/1.x");
    for variable in [
        ("GITHUB_BASE_REF", "1.x"),
        ("CHANGE_TARGET", "1.x"),
        ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/1.x"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &release_fork),
        ("GITHUB_REF", "refs/heads/gh-readonly-queue/1.x/pr-7-abc"),
    ] {
        assert_base(&clone.base(None, &[variable]), &release_fork, variable.0);
    }
    let event = clone.dir.join(".git/event.json");
    fs::write(&event, format!(r#"{{"merge_group": {{"base_sha": "{release_fork}"}}}}"#)).unwrap();
    assert_base(
        &clone.base(None, &[("GITHUB_EVENT_PATH", event.to_str().unwrap())]),
        &release_fork,
        "GITHUB_EVENT_PATH",
    );
    assert_none(&clone.base(None, &[("GITHUB_BASE_REF", "absent")]), "`absent` is not in this clone");
    let push =
        [("TRAVIS_BRANCH", "feature"), ("TRAVIS_PULL_REQUEST", "false"), ("GITHUB_BASE_REF", ""), ("CI", "true")];
    assert_base(&clone.base(None, &push), &feature_fork, "origin/main");
}

#[test]
fn a_pull_requests_merge_commit_needs_only_two_levels() {
    let History { origin, .. } = history();
    let target = origin.git("rev-parse main");
    origin.git("checkout -q -b merged main");
    origin.git("merge -q --no-edit feature");
    let merge = origin.git("rev-parse HEAD");
    let env = [("GITHUB_REF", "refs/pull/7/merge"), ("GITHUB_SHA", &merge), ("GITHUB_BASE_REF", "main")];
    assert_base(&origin.cloned("--depth 2").base(None, &env), &target, "GITHUB_REF");
    assert_none(&origin.cloned("--depth 1").base(None, &env), "fetch-depth");
}

#[test]
fn ci_with_nothing_to_compare_has_no_base() {
    let clone = Checkout::with(&["a"]).cloned("");
    let head = clone.git("rev-parse HEAD");
    clone.write("build.log", "left by an earlier step");
    assert_none(&clone.base(None, &[("CI", "true")]), "nothing to compare");
    assert_base(&clone.base(Some("HEAD"), &[("CI", "true")]), &head, "HEAD");
    clone.write("a", "edited");
    assert_base(&clone.base(None, &[("CI", "true")]), &head, "origin/main");
    assert_none(&clone.base(None, &[("GITHUB_ACTIONS", "true")]), "nothing to compare");
}
