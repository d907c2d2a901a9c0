use super::*;

#[test]
fn every_path_has_a_role() {
    let project = project(
        "--- pom.xml\n<project/>
        --- src/main/java/a/A.java
        --- src/main/java11/a/A.java
        --- src/main/resources/rules/limit.groovy
        --- src/test/resources/sample/pom.xml\n<project/>
        --- src/test/resources/sample/src/main/java/B.java
        --- src/it/sample/pom.xml\n<project/>
        --- src/it/sample/src/test/java/BTest.java
        --- src/acceptance/java/a/OrderIT.java
        --- src/jmh/java/a/Bench.java
        --- src/site/resources/logo.png
        --- generated/a/b/Parser.java\n/* header */\npackage a.b;
        --- templates/Rule.groovy\npackage somewhere.other
        --- .mvn/wrapper/Downloader.java",
    );
    assert_eq!(project.modules(), ".");
    project.assert_places(&[
        ("src/main/java/a/A.java", ".", MAIN),
        ("src/main/java/a/New.kt", ".", MAIN),
        ("src/main/java11/a/A.java", ".", MAIN),
        ("src/main/java/a/messages.properties", ".", Role::Resource),
        ("src/main/java/a/doc-files/figure.png", ".", Role::Inert),
        ("src/main/java/a/Audit.aj", ".", Role::Other),
        ("src/main/java/a/lombok.config", ".", Role::BuildLogic),
        ("src/main/resources/rules/limit.groovy", ".", Role::Resource),
        ("src/main/resources/README.md", ".", Role::Resource),
        ("src/test/resources/sample/pom.xml", ".", Role::Resource),
        ("src/test/resources/sample/src/main/java/B.java", ".", Role::Resource),
        ("src/it/sample/pom.xml", ".", Role::Other),
        ("src/it/sample/src/test/java/BTest.java", ".", Role::Other),
        ("src/acceptance/java/a/OrderIT.java", ".", TEST),
        ("src/jmh/java/a/Bench.java", ".", MAIN),
        ("generated/a/b/Parser.java", ".", MAIN),
        ("generated/grammar.txt", ".", Role::Other),
        ("templates/Rule.groovy", ".", Role::Other),
        (".mvn/wrapper/Downloader.java", ".", Role::BuildLogic),
        ("src/site/resources/logo.png", ".", Role::Inert),
        ("src/changes/changes.xml", ".", Role::Inert),
        (".github/workflows/ci.yml", ".", Role::Inert),
        ("README.md", ".", Role::Inert),
        (".env", ".", Role::Other),
        ("src/test/golden/expected.md", ".", Role::Other),
        ("src/main/asciidoc/guide.adoc", ".", Role::Inert),
        ("data/rates.csv", ".", Role::Other),
    ]);
    assert_eq!(project.root_of("generated/a/b/Parser.java"), "generated/");
    assert_eq!(project.root_of("src/main/resources/rules/limit.groovy"), "src/main/resources/");
    assert_eq!(project.root_of("README.md"), "");
}

#[test]
fn libraries_load_some_resources_unasked() {
    let layout = project("--- src/main/resources/x").layout;
    let is_read = |path| layout.is_read_by_convention(&format!("src/main/resources/{path}"));
    for path in [
        "application-test.yml",
        "config/application.properties",
        "META-INF/spring/a.imports",
        "db/migration/V1.sql",
        "logback-test.xml",
        "templates/a/b.html",
    ] {
        assert!(is_read(path), "{path}");
    }
    assert!(!is_read("library/rules.properties") && !is_read("acme/templates/mail.txt"));
}

#[test]
fn projects_without_a_build_file() {
    let plain = project(
        "--- src/shop/Cart.java\npackage shop;
        --- src/shop/resources/Rates.java\npackage shop.resources;
        --- src/test/shop/CartCheck.java\npackage shop;
        --- test/Smoke.groovy",
    );
    plain.assert_places(&[
        ("src/shop/Cart.java", ".", MAIN),
        ("src/shop/resources/Rates.java", ".", MAIN),
        ("src/shop/rates.csv", ".", Role::Resource),
        ("src/test/shop/CartCheck.java", ".", TEST),
        ("test/Smoke.groovy", ".", TEST),
    ]);
    assert!(plain.layout.may_run_class(0, "Smoke") && plain.layout.not_understood.is_none());

    let flat = project("--- Cart.java\n--- CartTest.java\n--- notes.dat");
    flat.assert_places(&[("CartTest.java", ".", TEST), ("notes.dat", ".", Role::Other)]);

    let several = project("--- a/src/main/java/A.java\n--- b/src/test/java/BTest.java");
    several.assert_places(&[("a/src/main/java/A.java", "a", MAIN), ("b/src/test/java/BTest.java", "b", TEST)]);
    assert_eq!((several.seen_by("a"), several.seen_by("b")), ("b".to_owned(), "a".to_owned()));
    assert_eq!(project("").modules(), ".");
}

#[test]
fn an_unexplained_file_at_the_top_affects_every_module() {
    for stray in ["", "--- src/main/resources/notice.dat", "--- tools/acme/Release.java\npackage acme;"] {
        let project =
            project(&format!("--- settings.gradle\n--- a/build.gradle\n--- a/src/test/java/ATest.java\n{stray}"));
        assert!(
            project.layout.sees(project.layout.module_at("a").unwrap(), project.layout.place("shared.json").module)
        );
    }
}

#[test]
fn a_link_ties_modules_together() {
    let project = project(
        "--- settings.gradle
        --- a/build.gradle\n--- a/src/main/java/shared/S.java
        --- b/build.gradle\n--- b/src/main/java/shared\n-> ../../../../a/src/main/java/shared
        --- c/build.gradle\n--- c/src/test/resources/api.yaml\n-> ../../../../docs/api.yaml
        --- docs/api.yaml",
    );
    assert_eq!((project.seen_by("b").as_str(), project.seen_by("c").as_str()), ("a", ""));
    project.assert_places(&[("docs/api.yaml", ".", Role::Other), ("docs/other.yaml", ".", Role::Inert)]);
}

#[test]
fn pluggy_workspaces() {
    let project = project(
        r#"--- project.json
        {"name": "suite", "workspaces": ["api", "./plugin", "extra"]}
        --- api/project.json
        {"name": "api", "description": "old", "version": "1"}
        --- api/src/Api.java
        --- plugin/project.json
        {"name": "plugin", "dependencies": {"api": {"source": "workspace:api"}}, "resources": {"lang/": "i18n/"}}
        --- plugin/i18n/en.yml
        --- plugin/test/PluginTest.java
        --- extra/project.json
        {"name": "extra"}
        --- web/project.json
        {"name": "another tool's"}"#,
    );
    assert_eq!(project.modules(), ". api extra plugin");
    assert_eq!(project.seen_by("plugin"), "api");
    project.assert_places(&[
        ("api/src/Api.java", "api", MAIN),
        ("plugin/test/PluginTest.java", "plugin", TEST),
        ("plugin/i18n/en.yml", "plugin", Role::Resource),
    ]);
    assert_eq!(project.affected("api/project.json", "old", "new"), "");
    assert_eq!(project.affected("api/project.json", "\"1\"", "\"2\""), "api");
}

#[test]
fn broken_build_files_widen_and_never_panic() {
    let deep = |open: &str, close: &str| format!("{}{}", open.repeat(20_000), close.repeat(20_000));
    for pom in ["<project>".to_owned(), deep("<a>", "</a>")] {
        let project = project(&format!("--- a/pom.xml\n{pom}\n--- b/pom.xml\n<project/>"));
        assert!(project.layout.not_understood.as_ref().unwrap().contains("a/pom.xml"));
        assert!(project.layout.may_run_class(project.layout.module_at("a").unwrap(), "Any"));
    }
    let cyclic = "<project><artifactId>a</artifactId><parent><artifactId>a</artifactId></parent><modules><module>.</module></modules>
        <properties><p>${p}${p}</p></properties><build><sourceDirectory>${p}</sourceDirectory></build></project>";
    assert_eq!(project(&format!("--- pom.xml\n{cyclic}")).modules(), ".");

    let script = "dependencies { api project(path: \":é${a[\"b\"]}\\é\") /* c */ }\nproject(':a') { ext.x = ~/é'/ ; projects. }\n'''é''' include ':'";
    let prefixes = script.char_indices().flat_map(|(at, _)| [&script[..at], &script[at..]]).map(str::to_owned);
    for script in prefixes.chain([deep("a {", "}"), deep("(", ")")]) {
        let project = project(&format!("--- settings.gradle\n{script}\n--- build.gradle\n{script}"));
        assert_eq!(project.affected_by("build.gradle", None), ".");
    }
}
