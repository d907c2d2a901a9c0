use super::*;

const APP: &str = r#"
--- settings.gradle.kts
pluginManagement { includeBuild("conventions") }
include("core", "util-kit")
include(":web:api", ":old", "bom")
project(":old").projectDir = file("attic/legacy")
--- build.gradle
plugins { id 'com.diffplug.spotless' version '6.0' }
ext.level = 17
subprojects {
    dependencies { api platform(project(':bom')) }
    javadoc { title = 'App' }
}
--- gradle.properties
org.gradle.caching=true
jacksonVersion=2.15
--- gradle/libs.versions.toml
[versions]
json = "1.0"
[libraries]
json-core = { module = "a:json", version.ref = "json" }
json-extra = "a:extra:2.0"
cache = "a:cache:3.0"
lint = "a:lint:4.0"
unnamed = "a:unnamed:5.0"
[bundles]
web = ["json-extra"]
--- gradle/extra.gradle
sourceSets.test.groovy.srcDirs += 'examples'
--- conventions/build.gradle.kts
plugins { `kotlin-dsl` }
--- conventions/src/main/kotlin/acme.cached.gradle.kts
dependencies { implementation(libs.findLibrary("cache").get()); implementation(project(":util-kit")) }
--- conventions/src/main/kotlin/Names.kt
val prefix = "acme"
--- conventions/src/main/java/CheckstyleRules.java
class CheckstyleRules { void apply() { checkstyle.setToolVersion("10.1"); } }
--- conventions/src/test/kotlin/NamesTest.kt
--- bom/bom.gradle
dependencies { constraints { rootProject.subprojects.each { api project(it.path) } } }
--- core/core.gradle
// implementation project(':old')
apply from: "$rootDir/gradle/extra.gradle"
def url = ~/https:\/\/it's/
dependencies {
    api libs.json.core
    checkstyle libs.lint
}
sourceSets {
    main { java { srcDirs = ['src/code'] }; resources.srcDir "$projectDir/conf" }
}
--- core/src/code/Core.java
--- core/conf/Script.groovy
--- core/examples/Sample.groovy
--- core/src/testFixtures/java/Fixture.java
--- core/src/test/resources/app/build.gradle
--- util-kit/src/main/java/Kit.java
--- web/api/build.gradle.kts
plugins { id("acme.cached") }
dependencies {
    testImplementation(testFixtures(projects.core))
    implementation(libs.bundles.web)
}
--- web/api/src/androidTest/kotlin/Screen.kt
--- web/api/src/debug/java/Flags.java
--- attic/legacy/build.gradle
dependencies { compile project(path: ':web:api', configuration: 'shadow') }
--- spare/build.gradle
dependencies { api project(':web') }
"#;

#[test]
fn projects_dependencies_and_roots() {
    let app = project(APP);
    assert_eq!(app.layout.not_understood, None);
    assert_eq!(app.modules(), ". attic/legacy bom core spare util-kit web/api");
    assert_eq!(app.layout.modules[app.layout.module_at("attic/legacy").unwrap() as usize].name, ":old");
    assert_eq!(
        ["core", "web/api", "attic/legacy"].map(|dir| app.seen_by(dir)),
        ["bom", "bom core util-kit", "bom core util-kit web/api"]
    );
    app.assert_places(&[
        ("core/src/code/Core.java", "core", MAIN),
        ("core/conf/Script.groovy", "core", Role::Resource),
        ("core/examples/Sample.groovy", "core", TEST),
        ("core/src/testFixtures/java/Fixture.java", "core", TEST),
        ("core/src/test/resources/app/build.gradle", "core", Role::Resource),
        ("util-kit/src/main/java/Kit.java", "util-kit", MAIN),
        ("web/api/src/androidTest/kotlin/Screen.kt", "web/api", TEST),
        ("web/api/src/debug/java/Flags.java", "web/api", MAIN),
        ("web/api/src/main/res/layout/main.xml", "web/api", Role::Other),
        ("conventions/src/main/kotlin/Names.kt", ".", Role::BuildLogic),
        ("conventions/README.md", ".", Role::Inert),
    ]);
}

#[test]
fn an_edit_affects_the_projects_that_run_it() {
    let app = project(APP);
    let all = app.modules();
    let catalog = "gradle/libs.versions.toml";
    for (path, old, new, expected) in [
        ("build.gradle", "ext.level = 17", "/* why */ ext.level=17 // note\n", ""),
        ("build.gradle", "6.0", "6.1", ""),
        ("build.gradle", "'App'", "'The app'", ""),
        ("build.gradle", "ext", "tasks.named('publish') { enabled = false }\next", ""),
        ("build.gradle", "17", "21", &all),
        ("build.gradle", "ext", "tasks.register('javadocTests', Test)\next", &all),
        ("core/core.gradle", "api libs", "implementation libs", "core"),
        ("gradle/extra.gradle", "examples", "samples", "core"),
        ("conventions/src/main/kotlin/acme.cached.gradle.kts", "implementation", "api", "web/api"),
        ("conventions/src/main/kotlin/Names.kt", "acme", "other", &all),
        ("conventions/src/main/kotlin/Names.kt", "val", "/** Why. */\nval", ""),
        ("conventions/src/main/java/CheckstyleRules.java", "10.1", "10.2", ""),
        ("conventions/src/main/java/CheckstyleRules.java", "checkstyle.", "test.exclude(); checkstyle.", &all),
        (catalog, "[bundles]", "spotless-plugin = 'a:b:1'\n[bundles]", ""),
        ("conventions/src/test/kotlin/NamesTest.kt", "", "class NamesTest", ""),
        ("settings.gradle.kts", "\"bom\"", "\"bom\", \"spare\"", "spare"),
        ("settings.gradle.kts", "attic/legacy", "spare", &all),
        ("gradle.properties", "caching=true", "caching=false\n# why", ""),
        ("gradle.properties", "2.15", "2.16", &all),
        (catalog, "1.0", "1.1", "core"),
        (catalog, "2.0", "2.1", "web/api"),
        (catalog, "3.0", "3.1", "web/api"),
        (catalog, "4.0", "4.1", ""),
        (catalog, "5.0", "5.1", &all),
        (catalog, "[bundles]", "[bundles", &all),
    ] {
        assert_eq!(app.affected(path, old, new), expected, "{path}: {new}");
    }
}

/// Three projects, with these scripts for the root and for `a`.
fn three(root: &str, a: &str) -> Project {
    project(&format!(
        "--- settings.gradle\ndef names = ['a', 'b', 'my-c']\ninclude(names as String[])
        --- build.gradle\n{root}\n--- libs/a/build.gradle\n{a}
        --- libs/a/src/main/java/A.java\n--- libs/b/src/main/java/B.java\n--- libs/my-c/src/main/java/C.java"
    ))
}

#[test]
fn every_way_of_naming_a_project_is_a_dependency() {
    let (b, both) = ("libs/b", "libs/b libs/my-c");
    for (root, a, expected) in [
        ("", "", ""),
        ("", "dependencies.add('api', project(':b'))", b),
        ("", "dependencies { api(\n  projects.myC.dependencyProject\n) }", "libs/my-c"),
        ("", "test { classpath += project(':b').sourceSets.test.output }", b),
        ("", "sourceSets.main.java.srcDir '../b/src/main/java'", b),
        ("", "processTestResources { from '../b/src' }", b),
        ("project(':a') { dependencies { api project(':b') } }", "", b),
        ("project(':b') { dependencies { api project(':a') } }", "", ""),
        ("dependencies { api project(':b') }", "", ""),
        ("ext.shared = [project(':b')]", "dependencies { api shared }", b),
        (
            "allprojects { configurations.all { resolutionStrategy.dependencySubstitution { substitute module('x:b') using project(':b') } } }",
            "",
            b,
        ),
        ("", "dependencies { api project(\":$name\") }", both),
        ("", "dependencies { api project(':' + name) }", both),
        ("", "rootProject.subprojects.each { p -> dependencies { api p } }", both),
        ("ext.libs = subprojects.findAll { it.name != 'a' }", "dependencies { api libs }", both),
        ("def local(name) { project(\":$name\") }", "dependencies { api local('b') }", both),
        ("task dist { dependsOn allprojects.jar; def all = names.collect { project(it) } }", "", ""),
    ] {
        assert_eq!(three(root, a).seen_by("libs/a"), expected, "{root} / {a}");
    }
}

#[test]
fn a_new_version_matters_only_where_it_is_handed_on() {
    for (script, expected) in [
        ("plugins { id 'x' version '1' }\ndependencies { api group: 'a', name: 'b', version: '1' }", ""),
        ("jar { manifest { attributes 'Implementation-Version': project.version } }", ""),
        ("android { defaultConfig { versionName VERSION_NAME; minSdk libs.versions.sdk.version.get() } }", ""),
        ("val unused = property('VERSION_NAME')", ""),
        ("def shown = property('VERSION_NAME')\ntest { args \"$shown\" }", "libs/a"),
        ("test { systemProperty 'shown', version }", "libs/a"),
        ("test { args \"-Dshown=${rootProject.version}\" }", "libs/a"),
        ("test { args isCi ? version : 'none' }", "libs/a"),
        ("ext { versionName = VERSION_NAME }", "libs/a"),
        ("springBoot { buildInfo() }", "libs/a"),
        ("processResources { expand(project.properties) }", "libs/a"),
    ] {
        let build = three("allprojects { version = '1.0' }", script);
        assert_eq!(build.affected("build.gradle", "1.0", "1.1"), expected, "{script}");
        assert_eq!(build.affected_by("gradle.properties", Some("VERSION_NAME=2".into())), expected, "{script}");
    }
    let computed = three("version = '1.0'", "");
    assert_eq!(computed.affected("build.gradle", "'1.0'", "next()"), computed.modules());
}

#[test]
fn a_catalog_entry_counts_for_what_it_resolves_to() {
    let path = "gradle/libs.versions.toml";
    let build = project(&format!(
        "--- build.gradle\ndependencies {{ api libs.json }}\n--- {path}\n[libraries]\njson = 'a:b:1'\n"
    ));
    for (entry, expected) in [
        ("{ module = 'a:b', version = '1' }", ""),
        ("{ name = 'b', group = 'a', version.ref = 'one' }\n[versions]\none = '1'", ""),
        ("{ module = 'a:b', version.ref = 'one' }\n[versions]\none = '2'", "."),
        ("'a:b:1'\n[versions]\nunnamed = '1'", "."),
        ("{ module = 'a:b', version.strictly = '1' }", "."),
    ] {
        assert_eq!(build.affected(path, "'a:b:1'", entry), expected, "{entry}");
    }
}

#[test]
fn a_build_that_is_too_dynamic_says_so() {
    for (root, a) in [
        ("subprojects { dependencies { api project(\":$x\") } }", ""),
        ("", "dependencies { api project(':elsewhere') }"),
    ] {
        let build = three(root, a);
        assert!(build.layout.not_understood.as_ref().is_some_and(|why| why.contains("build.gradle")));
        assert_eq!(build.seen_by("libs/b"), "libs/a libs/my-c");
    }
}

#[test]
fn an_included_build_may_replace_any_dependency() {
    let build = project(
        "--- app/settings.gradle\nincludeBuild '../lib'\n--- app/src/main/java/App.java
        --- lib/settings.gradle\n--- lib/core/build.gradle\n--- lib/core/src/main/java/Lib.java",
    );
    assert_eq!((build.seen_by("app").as_str(), build.seen_by("lib/core").as_str()), ("lib lib/core", "lib"));
}
