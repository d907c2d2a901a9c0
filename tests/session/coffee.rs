//! The README's tour: a Groovy project under Gradle, with OpenClover's map and with our own.

use std::collections::BTreeMap;

use super::support::sandbox::{by_test, fixtures};
use super::*;

const PRICING: &str = "src/main/groovy/coffee/Pricing.groovy";
const MENU: &str = "src/main/groovy/coffee/Menu.groovy";

/// A file, a text in it, and what replaces that.
type Edit = (&'static str, &'static str, &'static str);

const LARGE_ARM: Edit = (PRICING, "-> 70", "-> 80");
const DEFAULT_ARM: Edit = (PRICING, "default -> 0", "default -> 5");
const NEW_BRANCH: Edit = (PRICING, "        stamps >= 10", "        if (stamps == 9) {\n return 50\n }\n stamps >= 10");
const INITIALIZER: Edit = (MENU, "'latte', 340", "'latte', 350");

const LARGE: [&str; 2] = ["largeLatte", "two large drinks add up"];
const MEDIUM: [&str; 2] = ["a card with #stamps stamps pays #total", "mediumLatte"];
const SMALL: [&str; 2] = ["extraShots", "smallEspresso"];

fn coffee() -> Sandbox {
    let shop = Sandbox::repository("coffee");
    jvm::copy_folder(&fixtures().join("builds/coffee"), &shop.root).unwrap();
    let mut clover: Value =
        serde_json::from_slice(&std::fs::read(fixtures().join("maps/coffee.json")).unwrap()).unwrap();
    clover["baseline"]["commit"] = shop.commit("base").into();
    shop.write(".testreach/test-map.json", clover.to_string());
    shop
}

fn with_edit<T>(shop: &Sandbox, (path, old, new): Edit, look: impl FnOnce() -> T) -> T {
    shop.replace(path, old, new);
    let seen = look();
    shop.git(&["checkout", "--quiet", "."]);
    seen
}

/// The selected methods with their marks.
fn marks(shop: &Sandbox, edit: Edit, arguments: &[&str]) -> BTreeMap<String, String> {
    let marks = by_test(&with_edit(shop, edit, || shop.report(arguments)), "mark");
    marks.into_iter().map(|(id, mark)| (id.split_once('#').unwrap().1.into(), mark)).collect()
}

fn all_marked(methods: &[&str], mark: &str) -> BTreeMap<String, String> {
    methods.iter().map(|method| (method.to_string(), mark.into())).collect()
}

const CLOVER: [&str; 2] = ["--map", ".testreach/test-map.json"];

#[test]
fn openclover_tells_a_case_arm_apart_but_not_the_default_arm() {
    let shop = coffee();
    assert_eq!(marks(&shop, LARGE_ARM, &CLOVER), all_marked(&LARGE, "line-precise"));
    assert_eq!(marks(&shop, DEFAULT_ARM, &CLOVER), all_marked(&[LARGE, MEDIUM, SMALL].concat(), "graph-conservative"));
}

#[test]
fn our_own_map_tells_every_arm_apart_and_neither_map_misses_a_failure() {
    let shop = coffee();
    let gradle = |arguments: &[&str]| {
        let mut command = shop.command(arguments);
        Run::of(command.args(["--", "-Dorg.gradle.daemon.idletimeout=20000"]).env("TESTREACH_GRADLE", jvm::gradle()))
    };
    gradle(&["record"]).success();
    assert_eq!(marks(&shop, LARGE_ARM, &[]), all_marked(&LARGE, "line-precise"));
    assert_eq!(marks(&shop, DEFAULT_ARM, &[]), all_marked(&SMALL, "line-precise"));

    for edit in [NEW_BRANCH, INITIALIZER] {
        let run = with_edit(&shop, edit, || gradle(&["run", "--all", "--format", "json", "--verbose"]));
        assert_eq!(run.code, Some(1), "{run:?}");
        let result: Value = serde_json::from_str(&run.stdout).unwrap();
        let failures = result["failures"].as_array().unwrap();
        assert!(!failures.is_empty());
        for selected in [marks(&shop, edit, &[]), marks(&shop, edit, &CLOVER)] {
            for failure in failures {
                let (_, method) = failure["id"].as_str().unwrap().split_once('#').unwrap();
                assert!(selected.contains_key(method), "{method} fails after {edit:?}");
            }
            assert!(!selected.contains_key("fullLoyaltyCard") || edit == NEW_BRANCH);
        }
    }
}
