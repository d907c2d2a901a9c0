use super::*;

const SHOP: &str = r#"
--- pom.xml
<?xml version="1.0" encoding="ISO-8859-1"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <groupId>shop</groupId><artifactId>parent</artifactId><version>1</version>
  <name>Shop</name><description>Sells</description>
  <developers><developer><name>Bj&oslash;rn</name></developer></developers>
  <modules><module>money</module><module>billing</module><module>web</module><module>gen</module></modules>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <junit.version>5.9</junit.version><lint.version>10.1</lint.version><greeting>hello</greeting><unknown>u1</unknown>
  </properties>
  <dependencyManagement><dependencies>
    <dependency><groupId>shop</groupId><artifactId>web</artifactId></dependency>
    <dependency><artifactId>junit</artifactId><version>${junit.version}</version></dependency>
  </dependencies></dependencyManagement>
  <build><plugins>
    <plugin><artifactId>maven-checkstyle-plugin</artifactId><version>${lint.version}</version>
      <configuration><a>${maven.compiler.release}</a><b>${greeting}</b></configuration></plugin>
  </plugins></build>
</project>
--- money/pom.xml
<project><parent><groupId>shop</groupId><artifactId>parent</artifactId></parent><artifactId>money</artifactId>
  <build><sourceDirectory>${project.basedir}\code</sourceDirectory><testSourceDirectory>code/checks</testSourceDirectory>
    <resources><resource><directory>conf</directory><filtering>true</filtering></resource>
      <resource><directory>..</directory></resource></resources></build>
</project>
--- money/code/Money.java
--- money/code/checks/MoneyTest.java
--- money/conf/about.txt
${greeting} from ${project.name}
--- billing/pom.xml
<project><parent><groupId>shop</groupId><artifactId>parent</artifactId></parent><artifactId>billing</artifactId>
  <dependencies><dependency><groupId>${project.groupId}</groupId><artifactId>money</artifactId><type>test-jar</type></dependency>
    <dependency><groupId>elsewhere</groupId><artifactId>gen</artifactId></dependency></dependencies>
  <build><plugins>
    <plugin><artifactId>build-helper-maven-plugin</artifactId><executions><execution><goals><goal>add-test-source</goal></goals>
      <configuration><sources><source>acceptance</source></sources></configuration></execution></executions></plugin>
    <plugin><artifactId>generator</artifactId><configuration><spec>${basedir}/../docs/api.yaml</spec><xsd>src/main/resources/bill.xsd</xsd></configuration></plugin>
  </plugins></build>
</project>
--- billing/acceptance/Paying.java
--- billing/src/main/resources/bill.xsd
--- web/pom.xml
<project><parent><groupId>shop</groupId><artifactId>parent</artifactId></parent><artifactId>web</artifactId>
  <profiles><profile><id>full</id><dependencies><dependency><groupId>shop</groupId><artifactId>billing</artifactId></dependency></dependencies></profile></profiles>
  <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration><annotationProcessorPaths>
    <path><groupId>shop</groupId><artifactId>gen</artifactId></path></annotationProcessorPaths></configuration></plugin></plugins></build>
</project>
--- gen/pom.xml
<project><groupId>shop</groupId><artifactId>gen</artifactId></project>
--- sample/pom.xml
<project><artifactId>sample</artifactId></project>
--- docs/api.yaml
"#;

#[test]
fn modules_dependencies_and_roots() {
    let shop = project(SHOP);
    assert_eq!(shop.layout.not_understood, None);
    assert_eq!(shop.modules(), ". billing gen money sample web");
    assert_eq!(["money", "billing", "web"].map(|dir| shop.seen_by(dir)), ["", "money", "billing gen money"]);
    let build_dirs = ["web", "sample"]
        .map(|dir| shop.layout.modules[shop.layout.module_at(dir).unwrap() as usize].build_dir.as_str());
    assert_eq!(build_dirs, [".", "sample"]);
    shop.assert_places(&[
        ("money/code/Money.java", "money", MAIN),
        ("money/code/checks/MoneyTest.java", "money", TEST),
        ("money/conf/about.txt", "money", Role::Resource),
        ("billing/acceptance/Paying.java", "billing", TEST),
        ("billing/src/main/resources/bill.xsd", "billing", Role::Other),
        ("docs/api.yaml", ".", Role::Other),
        ("README.md", ".", Role::Inert),
    ]);
}

#[test]
fn a_pom_saved_on_windows_reads_the_same() {
    let shop = project(SHOP);
    let saved =
        shop.files.iter().map(|(path, text)| (path.clone(), format!("\u{FEFF}\r\n{}", text.replace('\n', "\r\n"))));
    assert_eq!(Project::of(saved.collect()).layout, shop.layout);
}

#[test]
fn edits_that_no_test_can_observe_affect_nothing() {
    let shop = project(SHOP);
    for (old, new) in [
        ("<modules>", "<!-- why -->\n\n<modules>"),
        ("Sells", "Sells more"),
        ("</developers>", "<developer/></developers><scm><tag>v2</tag></scm>"),
        ("10.1", "10.2"),
        ("<a>", "<c/><a>"),
        ("<unknown>", "<sonar.host.url>x</sonar.host.url><unknown>"),
        (
            "</build>",
            "</build><profiles><profile><id>release</id><build><plugins><plugin><artifactId>maven-gpg-plugin</artifactId></plugin></plugins></build></profile></profiles>",
        ),
    ] {
        assert_eq!(shop.affected("pom.xml", old, new), "", "{new}");
    }
}

#[test]
fn other_edits_affect_the_module_and_its_heirs() {
    let shop = project(SHOP);
    for (old, new) in [
        ("5.9", "5.10"),
        (">17<", ">21<"),
        ("hello", "hi"),
        ("u1", "u2"),
        (">Shop<", ">Store<"),
        ("</plugins>", "<plugin/></plugins>"),
        ("</project>", ""),
    ] {
        assert_eq!(shop.affected("pom.xml", old, new), ". billing money web", "{new}");
    }
    assert_eq!(shop.affected("billing/pom.xml", "test-jar", "jar"), "billing");
    assert_eq!(shop.affected("pom.xml", "</modules>", "<module>sample</module></modules>"), "sample");
    assert_eq!(shop.affected_by("gen/pom.xml", None), "web");
    assert_eq!(shop.affected_by(".mvn/jvm.config", Some("-Xmx1g".to_owned())), shop.modules());
    assert_eq!(shop.affected_by("mvnw", Some("#!/bin/sh".to_owned())), "");
    assert_eq!(shop.affected_by("web/lombok.config", Some("lombok.accessors.chain = true".to_owned())), "web");
}

#[test]
fn a_new_version_matters_only_where_it_is_used() {
    let text = "
--- pom.xml
<project><groupId>a</groupId><artifactId>top</artifactId><version>1</version></project>
--- web/pom.xml
<project><parent><groupId>a</groupId><artifactId>top</artifactId><version>1</version></parent><artifactId>web</artifactId>
  <dependencies><dependency><groupId>a</groupId><artifactId>x</artifactId><version>1</version></dependency>
    <dependency><groupId>a</groupId><artifactId>y</artifactId><version>${project.version}</version></dependency></dependencies>
</project>
";
    let shop = project(text);
    assert_eq!(shop.affected("pom.xml", ">1<", ">2<"), "");
    assert_eq!(shop.affected_by("web/pom.xml", Some(shop.files["web/pom.xml"].replace(">1<", ">2<"))), "");
    assert_eq!(shop.affected("web/pom.xml", "x</artifactId><version>1", "x</artifactId><version>0"), "web");
    for name in ["project.version", "project.parent.version"] {
        let shown = project(&format!("{text}--- web/src/main/java-templates/About.java\n${{{name}}}"));
        assert_eq!(shown.affected("pom.xml", ">1<", ">2<"), "web");
    }
    let plugin =
        "<build><plugins><plugin><configuration><v>${project.version}</v></configuration></plugin></plugins></build>";
    let inherited = project(&text.replacen("</project>", &format!("{plugin}</project>"), 1));
    assert_eq!(inherited.affected("pom.xml", ">1<", ">2<"), ". web");
    let shade = plugin.replace("<plugin>", "<plugin><artifactId>maven-shade-plugin</artifactId>");
    assert_eq!(
        project(&text.replacen("</project>", &format!("{shade}</project>"), 1)).affected("pom.xml", ">1<", ">2<"),
        ""
    );
    for (name, expected) in [("exported.packages", ""), ("argLine", ". web")] {
        let property = format!("<properties><{name}>${{project.version}}</{name}></properties></project>");
        assert_eq!(project(&text.replacen("</project>", &property, 1)).affected("pom.xml", ">1<", ">2<"), expected);
    }
}

#[test]
fn reporting_goals_and_the_names_of_repositories_do_not_matter() {
    let shop = project(
        "--- pom.xml
<project><repositories><repository><id>old</id><url>file:a</url></repository></repositories>
  <build><plugins><plugin><artifactId>jacoco-maven-plugin</artifactId><executions>
    <execution><phase>initialize</phase><goals><goal>prepare-agent</goal></goals></execution>
    <execution><phase>test</phase><goals><goal>report</goal></goals></execution>
  </executions></plugin></plugins></build></project>",
    );
    for (old, new, expected) in
        [(">old<", ">new<", ""), ("file:a", "file:b", "."), (">test<", ">verify<", ""), (">initialize<", ">none<", ".")]
    {
        assert_eq!(shop.affected("pom.xml", old, new), expected, "{new}");
    }
}

#[test]
fn classes_that_the_patterns_never_pick() {
    let surefire = |settings: &str| {
        format!(
            "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>{settings}</configuration></plugin></plugins></build>"
        )
    };
    let specs = surefire("<includes><include>**/*Spec.java</include></includes>");
    let not_slow = surefire("<excludes><exclude>Slow*</exclude></excludes>");
    let in_profile = |build: &str| format!("<profiles><profile>{build}</profile></profiles>");
    let all = "ATest ATest$In ASpec AnIT Helper SlowTest";
    for (pom, expected) in [
        (String::new(), "ATest ATest$In SlowTest"),
        (surefire("").replace("surefire", "failsafe"), "ATest ATest$In AnIT SlowTest"),
        (specs.clone(), "ASpec"),
        (in_profile(&specs), "ATest ATest$In ASpec SlowTest"),
        (not_slow.clone(), "ATest ATest$In"),
        (in_profile(&not_slow), "ATest ATest$In SlowTest"),
        (surefire("<includes><include>a.Helper, a/An*</include></includes>"), "AnIT Helper"),
        (surefire("<includes><include>**/*.*</include></includes>"), all),
        (surefire("<includes><include>%regex[.*]</include></includes>"), all),
        (surefire("<includes><include>${pattern}</include></includes>"), all),
        (surefire("<suiteXmlFiles/>"), all),
        ("<parent><artifactId>unknown</artifactId></parent>".to_owned(), all),
    ] {
        let layout = project(&format!("--- pom.xml\n<project>{pom}</project>")).layout;
        let picked: Vec<&str> = all.split(' ').filter(|class| layout.may_run_class(0, &format!("a.{class}"))).collect();
        assert_eq!(picked.join(" "), expected, "{pom}");
    }
    assert!(project("--- pom.xml\n<project/>\n--- build.gradle").layout.may_run_class(0, "a.ASpec"));
}
