//! `testreach.toml`. The `config-` cases cover the rules for files.

use crate::shop::*;
use crate::support::sandbox::{Sandbox, assert_contains, by_test};

fn configured(settings: impl AsRef<[u8]>) -> Sandbox {
    let shop = shop();
    shop.write("testreach.toml", settings);
    shop.commit("settings");
    shop
}

#[test]
fn above_the_share_everything_runs() {
    let shop = configured("run-all-above = 0.5\n");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
    shop.git(&["checkout", "."]);
    edit_child_fee(&shop);
    assert_eq!(shop.selected(&[]), ALL);
    assert_contains(shop.report(&[])["runAllReason"].as_str().unwrap(), &["67%", "50%"]);
}

#[test]
fn a_test_that_always_runs_says_so() {
    let shop = configured("always-run = ['shop.FeeTest#child']\n");
    edit_tax(&shop);
    let reasons = by_test(&shop.report(&[]), "reason");
    assert_eq!(reasons.keys().collect::<Vec<_>>(), [CHILD, FIFTH]);
    assert_contains(&reasons[CHILD], &["testreach.toml"]);
}

#[test]
fn extra_roots_hold_sources_and_tests() {
    let shop = configured("source-roots = ['docs/lib']\ntest-roots = ['docs/checks']\n");
    shop.write("docs/lib/shop/Tip.java", "package shop;\nclass Tip { static int on() { return 1; } }\n");
    shop.write(
        "docs/checks/shop/Tips.java",
        "package shop;\nclass Tips { @org.junit.Test void tips() { Tip.on(); } }\n",
    );
    shop.commit("tips");
    shop.replace("docs/lib/shop/Tip.java", "return 1", "return 2");
    assert_eq!(shop.selected(&[]), ["shop.Tips#tips"]);
}

#[test]
fn an_edit_to_the_settings_takes_effect_at_once() {
    let shop = shop();
    shop.write("deploy/hosts.conf", "shop");
    assert_eq!(shop.selected(&[]), ALL);
    shop.write("testreach.toml", "ignore = ['deploy/']\n");
    assert_eq!(shop.selected(&[]), NONE);
}

#[test]
fn settings_saved_on_windows_mean_the_same() {
    let shop = configured("\u{feff}# Deployment\r\n\r\nignore = ['deploy\\hosts.conf']\r\n");
    shop.write("deploy/hosts.conf", "shop");
    assert_eq!(shop.selected(&[]), NONE);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let shop = shop();
    let bad: [(&[u8], &[&str]); 7] = [
        (b"\nalways_run = []\n", &["line 2", "unknown key", "always_run", "always-run"]),
        (b"[[tie]]\nfiles = ['a']\ntest = ['b']\n", &["unknown key", "`test`"]),
        (b"ignore = ['a'\n", &["line 1"]),
        (b"run-all-above = 80\n", &["run-all-above", "0 to 1"]),
        (b"ignore = [\"deploy\\new\"]\n", &["backslash"]),
        (b"source-roots = ['../other']\n", &["../other", "inside"]),
        (b"\xff\xfei\0g\0", &["UTF-8"]),
    ];
    for (settings, causes) in bad {
        shop.write("testreach.toml", settings);
        shop.testreach(&[]).refused(&[&["testreach.toml"], causes].concat());
    }
}
