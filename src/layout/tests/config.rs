use super::*;

const CONFIG: &str = r#"
run-all = ["schema/", "**/Base*.java"]
ignore = ['.\scripts', "*.{bak,tmp}"]
always-run = ["*SmokeTest"]
run-all-above = 0.8
test-roots = ["checks"]

[[tie]]
files = ["data/*.csv"]
tests = ["acme.RateTest#loads*"]
"#;

#[test]
fn the_users_rules_come_first_but_sources_stay_sources() {
    let project = project(&format!(
        "--- testreach.toml\n{CONFIG}\n--- pom.xml\n<project/>\n--- checks/Odd.java\n--- src/main/java/Base.java"
    ));
    project.assert_places(&[
        ("schema/README.md", ".", Role::Everything),
        ("scripts/deep/run.sh", ".", Role::Ignored),
        ("tools/scripts/run.sh", ".", Role::Other),
        ("src/main/java/a.bak", ".", Role::Ignored),
        ("src/main/java/Base.java", ".", MAIN),
        ("checks/Odd.java", ".", TEST),
        ("data/rates.csv", ".", Role::Inert),
        ("data/old/rates.csv", ".", Role::Other),
        ("testreach.toml", ".", Role::Inert),
    ]);
    assert_eq!(project.layout.user_rule("src/main/java/Base.java"), Some(Role::Everything));
    assert!(project.layout.depends_on("testreach.toml"));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let config = Config::parse(CONFIG.as_bytes()).unwrap();
    assert_eq!(Config::parse(format!("\u{FEFF}{}", CONFIG.replace('\n', "\r\n")).as_bytes()).unwrap(), config);
    assert_eq!(Config::parse(b"").unwrap(), Config::default());
    assert_eq!(config.run_all_above, Some(0.8));
    assert_eq!(Config::parse(b"run-all-above = 1").unwrap().run_all_above, Some(1.0));
    assert!(config.always_runs("acme.WebSmokeTest#starts") && !config.always_runs("acme.WebTest#smoke"));
    let tied = config.tests_tied_to("data/rates.csv").unwrap();
    assert!(tied.matches("acme.RateTest#loadsAll") && !tied.matches("acme.RateTest#rounds"));
    assert_eq!(config.tests_tied_to("rates.csv"), None);
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        (b"\nignores = []".as_slice(), "line 2: unknown key `ignores`"),
        (b"[[tie]]\nfiles = ['a']\ntest = ['b']", "unknown key `test`"),
        (b"[[tie]]\nfiles = ['a']\ntests = []", "one in `tests`"),
        (b"ignore = 'docs'", "expected a sequence"),
        (b"run-all-above = 80", "from 0 to 1"),
        (br#"ignore = ["src\test"]"#, "single quotes"),
        (br#"ignore = ["src\main"]"#, "single quotes"),
        (b"ignore = ['!docs']", "negated"),
        (b"ignore = ['*.{a,b']", "brace"),
        (b"source-roots = ['../other']", "`../other`"),
        (b"\xFF\xFEi\0", "UTF-8"),
    ] {
        let message = Config::parse(text).unwrap_err().to_string();
        assert!(message.starts_with("testreach.toml") && message.contains(expected), "{message}");
    }
}

#[test]
fn test_patterns() {
    for (pattern, test, expected) in [
        ("PriceTest", "shop.PriceTest#adds", true),
        ("PriceTest", "shop.PriceTest$Rounding#adds", true),
        ("PriceTest", "shop.OldPriceTest#adds", false),
        ("shop.*", "shop.cart.CartTest#adds", true),
        ("shop.*", "shopping.CartTest#adds", false),
        ("**/*IT.java", "shop.CartIT#adds", true),
        ("*{IT,Spec}", "shop.CartSpec#adds", true),
        ("CartTest#adds()", "CartTest#adds", true),
        ("CartSpec#adds [a] to #cart", "shop.CartSpec#adds [a] to #cart", true),
        ("CartTest#adds", "shop.CartTest#removes", false),
        ("CartTest#adds", "shop.CartTest", true),
    ] {
        assert_eq!(TestPatterns::new(&[pattern.to_owned()]).matches(test), expected, "{pattern} {test}");
    }
}
