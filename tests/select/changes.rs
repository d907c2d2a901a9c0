//! The ways of naming a change.

use crate::shop::*;
use crate::support::sandbox::{Run, Sandbox, assert_contains};

/// On `feature`, with the tax edited in a commit, while `main` has moved on with an edit to the fee.
fn diverged() -> Sandbox {
    let shop = shop();
    shop.git(&["branch", "feature"]);
    edit_child_fee(&shop);
    shop.commit("fee");
    shop.git(&["switch", "-q", "feature"]);
    edit_tax(&shop);
    shop.commit("tax");
    shop
}

fn clone_of(origin: &Sandbox, options: &[&str]) -> Sandbox {
    let clone = Sandbox::folder("clone");
    clone.git(&[&["clone", "-q", "--no-local"], options, &[origin.root.to_str().unwrap(), "."]].concat());
    clone
}

#[test]
fn unstaged_staged_and_untracked_files_all_count() {
    let shop = shop();
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
    shop.git(&["add", "-A"]);
    assert_eq!(shop.selected(&[]), [FIFTH]);
    write_tests(&shop, "NewTest", &[("runs", "")]);
    assert_eq!(shop.selected(&[]), ["shop.NewTest#runs", FIFTH]);
}

#[test]
fn ignored_files_do_not_count() {
    let shop = shop();
    shop.write(".gitignore", "*.log\n");
    shop.write("src/main/resources/debug.log", "noise");
    assert_eq!(shop.selected(&[]), NONE);
}

#[test]
fn a_deleted_class_selects_its_users_and_a_deleted_test_is_not_listed() {
    let shop = shop();
    shop.remove(TAX);
    assert_eq!(shop.selected(&[]), [FIFTH]);
    shop.remove("src/test/java/shop/TaxTest.java");
    assert_eq!(shop.selected(&[]), NONE);
}

#[test]
fn the_bare_command_is_select() {
    let shop = shop();
    edit_tax(&shop);
    assert_eq!(shop.testreach(&["--format", "list"]).lines(), [FIFTH]);
    assert_eq!(shop.testreach(&[]), shop.testreach(&["select"]));
}

#[test]
fn base_means_the_merge_base() {
    let shop = diverged();
    assert_eq!(shop.selected(&["--base", "main"]), [FIFTH]);
    assert_eq!(shop.report(&["--base", "main"])["base"], shop.git(&["rev-parse", "HEAD~"]));
}

#[test]
fn base_takes_any_revision() {
    let shop = diverged();
    shop.git(&["tag", "-am", "first", "v1", "HEAD~"]);
    for revision in ["v1", "HEAD~1", "HEAD^", "refs/heads/main", &shop.git(&["rev-parse", "--short", "main"])] {
        assert_eq!(shop.selected(&["--base", revision]), [FIFTH], "{revision}");
    }
}

#[test]
fn head_reads_a_commit_and_leaves_the_working_tree_alone() {
    let shop = diverged();
    write_tests(&shop, "NewTest", &[("runs", "")]);
    let before = shop.git(&["status", "--porcelain", "--branch"]);
    assert_eq!(shop.selected(&["--base", "feature", "--head", "main"]), [ADULT, CHILD]);
    assert_eq!(shop.git(&["status", "--porcelain", "--branch"]), before);
}

#[test]
fn lines_ask_what_if() {
    let shop = shop();
    edit_tax(&shop);
    assert_eq!(shop.selected(&["--lines", &format!("{FEE}:6")]), [ADULT, CHILD]);
    assert_eq!(shop.selected(&["--lines", &format!("{FEE}:5-8"), &format!("{TAX}:5")]), ALL);
    assert_eq!(shop.selected(&["--lines", "src/test/java/shop/FeeTest.java:8"]), [CHILD]);
}

#[test]
fn files_ask_what_if() {
    let shop = shop();
    assert_eq!(shop.selected(&["--files", TAX]), [FIFTH]);
    assert_eq!(shop.selected(&["--files", TAX, FEE]), ALL);
    assert_eq!(shop.selected(&["--files", "src/main"]), ALL);
}

#[test]
fn paths_may_be_typed_in_any_usual_way() {
    let shop = shop();
    let absolute = shop.root.join(TAX);
    for path in [absolute.to_str().unwrap(), &format!("./{TAX}"), &format!("src/../{TAX}"), &TAX.replace('/', "\\")] {
        assert_eq!(shop.selected(&["--files", path]), [FIFTH], "{path}");
    }
    let mut inside = shop.command(&["--format", "list", "--files", "Tax.java"]);
    assert_eq!(Run::of(inside.current_dir(absolute.parent().unwrap())).lines(), [FIFTH]);
}

#[test]
fn all_selects_everything() {
    let shop = shop();
    assert_eq!(shop.selected(&["--all"]), ALL);
    assert_eq!(shop.report(&["--all"])["runAll"], true);
}

#[test]
fn the_default_base_is_the_local_default_branch() {
    let shop = diverged();
    assert_eq!(shop.selected(&[]), [FIFTH]);
    assert_contains(shop.testreach(&[]).success(), &["main, the local default branch"]);
}

#[test]
fn the_default_base_shows_commits_that_are_not_pushed() {
    let clone = clone_of(&shop(), &[]);
    edit_tax(&clone);
    clone.commit("tax");
    assert_eq!(clone.selected(&[]), [FIFTH]);
    assert_contains(clone.testreach(&[]).success(), &["origin/main"]);
}

#[test]
fn a_pull_request_is_compared_with_its_target() {
    let shop = diverged();
    shop.git(&["branch", "staging"]);
    write_tests(&shop, "NewTest", &[("runs", "")]);
    shop.commit("test");
    let run = Run::of(shop.command(&["--format", "list"]).envs([("CI", "true"), ("GITHUB_BASE_REF", "staging")]));
    assert_eq!(run.lines(), ["shop.NewTest#runs"]);
}

#[test]
fn an_empty_comparison_is_no_all_clear() {
    let shop = shop();
    assert_contains(shop.testreach(&[]).success(), &["Nothing to compare", "--base"]);
    assert_eq!(shop.report(&[])["nothingToCompare"], true);

    let in_ci = Run::of(shop.command(&["--format", "list"]).env("CI", "true"));
    assert_eq!(in_ci.lines(), ALL);
    assert_contains(&in_ci.stderr, &["nothing to compare", "--base"]);
}

#[test]
fn a_shallow_clone_without_the_merge_base_selects_everything() {
    let clone = clone_of(&diverged(), &["--depth", "1", "--no-single-branch"]);
    let run = clone.testreach(&["--base", "origin/main", "--format", "list"]);
    assert_eq!(run.lines(), ALL);
    assert_contains(&run.stderr, &["shallow", "git fetch --unshallow"]);
}

#[test]
fn a_linked_worktree_has_its_own_change() {
    let shop = shop();
    let linked = shop.outside("linked");
    shop.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    edit_tax(&shop);
    std::fs::write(linked.join(FEE), FEE_SOURCE.replace("16", "18")).unwrap();
    assert_eq!(Run::of(shop.command(&["--format", "list"]).current_dir(linked)).lines(), [ADULT, CHILD]);
}

#[test]
fn a_project_in_a_subfolder_sees_only_itself() {
    let mut shop = Sandbox::repository("company");
    shop.write("site/src/test/java/SiteTest.java", "class SiteTest { @org.junit.Test public void runs() {} }");
    shop.write("back end/pom.xml", "<project><artifactId>shop</artifactId></project>");
    shop.root.push("back end");
    write_shop(&shop);
    shop.commit("base");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
    assert_eq!(shop.selected(&["--all"]), ALL);
}
