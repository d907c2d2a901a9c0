//! One project, with JUnit 3, 4 and 6, TestNG and Spock, must give the same answers under every runner.

use std::collections::BTreeSet;
use std::fs;

use testreach::jvm::{self, Ending, JvmError, Runner, Tests};
use testreach::map::recording::Actor;

use crate::project::{Project, run, summary, who_read};

const MONEY: &str = "money/src/main/java/money/Money.java";
const CART: &str = "cart/src/main/java/cart/Cart.java";
const POSTAGE: &str = "specs/src/test/groovy/specs/Postage.groovy";
const NOBODY: [&str; 0] = [];

#[test]
fn junit_runner() {
    let shop = Project::shop();
    records_everything(&shop, Runner::Junit);
    runs_exactly_the_selection(&shop, Runner::Junit, &[]);
    shows_compile_errors(&shop, Runner::Junit);
}

#[test]
fn maven() {
    let shop = Project::shop();
    builds_only_what_is_needed(&shop, Runner::Maven, "target");
    check_build_tool(&shop, Runner::Maven);
}

#[test]
fn gradle() {
    let shop = Project::shop();
    builds_only_what_is_needed(&shop, Runner::Gradle, "build");
    check_build_tool(&shop, Runner::Gradle);
    let jacoco = fs::read(shop.root.join("cart/build/jacoco/test.exec")).unwrap();
    assert!(memchr::memmem::find(&jacoco, b"cart/Cart").is_some());
}

fn check_build_tool(shop: &Project, runner: Runner) {
    records_everything(shop, runner);
    let not_run = ["cart.CartTest#slow Excluded", "cart.CheckoutIT#endToEnd OtherTask(\"integration-test\")"];
    runs_exactly_the_selection(shop, runner, &not_run);
    shows_compile_errors(shop, runner);
}

fn builds_only_what_is_needed(shop: &Project, runner: Runner, output: &str) {
    let mut request = shop.request(runner, shop.only(["cart.CheckoutIT#endToEnd", "cart.ManualTest#byHand"]));
    request.tasks = vec!["integration-test".to_owned(), "test".to_owned()];
    request.compile_modules = vec!["legacy".to_owned()];
    let outcome = run(&request);
    assert_eq!(summary(&outcome), ["cart.CheckoutIT#endToEnd Passed", "cart.ManualTest#byHand Excluded"]);
    assert_eq!(outcome.results[0].task, "integration-test");
    assert!(outcome.is_green());
    let was_built =
        ["money", "cart", "legacy", "stock", "specs"].map(|module| shop.root.join(module).join(output).exists());
    assert_eq!(was_built, [true, true, true, false, false]);
}

/// Each line of `not_run` is a test to ask for too, and the reason why it must not run.
fn runs_exactly_the_selection(shop: &Project, runner: Runner, not_run: &[&str]) {
    let selected = [
        "cart.CartTest#disabled Skipped",
        "cart.CartTest#fails Failed",
        "cart.CartTest#generated Passed",
        "cart.CartTest#inherited Passed",
        "cart.CartTest#keepsTheBuildsFlags Passed",
        "cart.CartTest#labels Passed",
        "cart.CartTest#rejectsNull Passed",
        "cart.CartTest$Empty#wraps Passed",
        "legacy.OldTest#testThird Passed",
        "legacy.TableTest#halves Passed",
        "specs.PostageSpec#costs 0.90, or so, for #zone Passed",
        "specs.StepsSpec#it is still there Passed",
        "stock.StockTest#counts Passed",
    ];
    let prerequisites = ["specs.StepsSpec#a parcel arrives", "stock.StockTest#delivers"];
    let asked = selected.iter().chain(not_run);
    let outcome = run(&shop.request(runner, shop.only(asked.clone().map(|line| line.rsplit_once(' ').unwrap().0))));

    let mut expected: Vec<String> =
        asked.map(ToString::to_string).chain(prerequisites.map(|id| format!("{id} Passed"))).collect();
    expected.sort();
    assert_eq!(summary(&outcome), expected);
    assert_eq!(outcome.unasked.iter().map(ToString::to_string).collect::<Vec<_>>(), prerequisites);
    assert_eq!(outcome.ending, Ending::Completed);
    let failure = outcome.failures().next().unwrap();
    assert!(failure.message.contains("expected: <4> but was: <3>"), "{}", failure.message);
    assert_eq!(failure.frame.as_deref(), Some("cart.CartTest.fails(CartTest.java:47)"));
}

fn records_everything(shop: &Project, runner: Runner) {
    let mut request = shop.request(runner, Tests::All);
    request.record = true;
    let outcome = run(&request);
    assert_eq!(outcome.ending, Ending::Completed);
    let recording = outcome.recording.unwrap();
    let ran = |module, file, text| shop.who_ran(&recording, module, file, text);

    let invalid = recording.actors.iter().filter_map(|actor| match actor {
        Actor::Test { id, passed: false, .. } => Some(id.to_string()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(invalid.collect::<BTreeSet<_>>()), ["cart.CartTest#disabled", "cart.CartTest#fails"]);

    // Lines, including those that throw and those that are jumped into.
    assert_eq!(ran("cart", CART, "requireNonNull"), ["cart.CartTest#fails", "cart.CartTest#rejectsNull"]);
    assert_eq!(ran("cart", CART, "item.length()"), ["cart.CartTest#fails"]);
    assert_eq!(ran("cart", CART, "case 1"), ["cart.CartTest#labels"]);
    assert_eq!(ran("cart", CART, "default ->"), ["cart.CartTest#generated"]);
    assert_eq!(ran("cart", CART, "else return"), ["cart.CartTest$Empty#wraps", "cart.CartTest$Empty#wrapsSmall"]);
    assert_eq!(ran("specs", POSTAGE, "case 'local'"), ["specs.PostageSpec#costs 0.90, or so, for #zone"]);
    assert_eq!(ran("specs", POSTAGE, "case 'far'"), NOBODY);
    assert_eq!(ran("specs", POSTAGE, "default ->"), ["specs.PostageSpec#costs more elsewhere"]);
    assert_eq!(ran("specs", POSTAGE, "zone in ['moon']"), ["specs.PostageSpec#costs more elsewhere"]);
    assert_eq!(ran("specs", POSTAGE, "count = -1"), NOBODY);
    assert_eq!(ran("cart", "money/src/main/java/money/Unused.java", "never loaded"), NOBODY);

    // Other threads, loaders and processes, and a class that Mockito has retransformed.
    assert_eq!(ran("cart", CART, "return 7"), ["cart.ReachTest#usesWorker"]);
    assert_eq!(ran("cart", MONEY, "cents * 2"), ["cart.ReachTest#startsJvm"]);
    assert_eq!(ran("cart", MONEY, "cents / 3"), ["cart.ReachTest#usesChildLoader", "initializer cart.Rates"]);

    // Code that runs once.
    assert_eq!(ran("cart", MONEY, "cents / 2"), ["initializer cart.Rates$Base"]);
    assert_eq!(ran("cart", MONEY, "cents / 4"), ["fixture cart.CartTest", "fixture cart.CartTest$Empty"]);
    assert_eq!(ran("legacy", MONEY, "cents / 4"), ["fixture legacy.TableTest"]);
    assert_eq!(ran("stock", MONEY, "cents / 4"), ["fixture stock.StockTest"]);
    assert_eq!(ran("specs", MONEY, "cents / 4"), ["fixture specs.PostageSpec"]);
    let context = ran("cart", "cart/src/test/java/cart/WiredTest.java", "made once");
    assert!(
        ["context cart.AlsoWiredTest", "context cart.WiredTest"]
            .iter()
            .all(|name| context.iter().any(|actor| actor == name))
    );

    // What is prepared for each test.
    let constructors = ran("cart", "cart/src/test/java/cart/CartTest.java", "new Cart()");
    assert!(constructors.iter().all(|actor| actor.contains('#')) && constructors.len() >= 8, "{constructors:?}");
    assert_eq!(
        ran("specs", MONEY, "cents * 2"),
        ["specs.PostageSpec#costs 0.90, or so, for #zone", "specs.PostageSpec#costs more elsewhere"]
    );
    let stock_tests = ["carries", "counts", "delivers", "idles"].map(|method| format!("stock.StockTest#{method}"));
    assert_eq!(ran("stock", MONEY, "cents / 2"), stock_tests);
    assert_eq!(ran("stock", MONEY, "cents / 3"), stock_tests);
    assert_eq!(ran("legacy", MONEY, "cents * 2"), ["legacy.TableTest#doubles"]);
    assert_eq!(ran("legacy", MONEY, "cents / 3"), ["legacy.OldTest#testThird"]);

    for (path, is_listing) in [
        ("cart/data/prices.csv", false),
        ("cart/data/missing.csv", false),
        ("cart/data", true),
        ("cart/greeting.txt", false),
    ] {
        assert_eq!(who_read(&recording, path, is_listing), ["cart.ReachTest#readsFiles"], "{path}");
    }
    let noise = recording
        .accesses
        .iter()
        .filter(|access| access.path.ends_with(".jar") || (access.is_listing && access.path != "cart/data"));
    assert_eq!(noise.map(|access| &access.path).collect::<Vec<_>>(), NOBODY);
}

fn shows_compile_errors(shop: &Project, runner: Runner) {
    shop.edit(MONEY, "cents * 2", "cents * two");
    let mut request = shop.request(runner, Tests::Only(Vec::new()));
    request.compile_modules = vec!["money".to_owned()];
    match jvm::run(&request, &mut |_| {}) {
        Err(JvmError::Build { output, .. }) => {
            assert!(output.contains("Money.java") && output.contains("variable two"), "{output}")
        }
        other => panic!("{other:?}"),
    }
}
