use super::*;

fn pom(name: &str, body: &str) -> String {
    let parent = "<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>";
    let group = if name == "all" { "<groupId>shop</groupId><version>1</version>" } else { parent };
    format!("<project><modelVersion>4.0.0</modelVersion>{group}<artifactId>{name}</artifactId>{body}</project>")
}

const PARENT: &str = "<packaging>pom</packaging>
    <modules><module>price</module><module>stock</module></modules>
    <properties><maven.compiler.release>25</maven.compiler.release></properties>
    <dependencies><dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version>
    </dependency></dependencies>
    <build><plugins>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version></plugin>
    </plugins></build>";

/// Copies the other module's jar before compiling, so `mvn test` fails.
const NEEDS_JAR: &str = "<dependencies><dependency>
      <groupId>shop</groupId><artifactId>price</artifactId><version>1</version>
    </dependency></dependencies>
    <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version>
      <executions><execution><phase>validate</phase><goals><goal>copy-dependencies</goal></goals></execution></executions>
    </plugin></plugins></build>";

fn two_modules() -> Sandbox {
    let shop = Sandbox::repository("shop");
    for (path, text) in SOURCES {
        shop.write(&format!("{}/{path}", if path.contains("Price") { "price" } else { "stock" }), text);
    }
    shop.write(".gitignore", "target/");
    shop.write("pom.xml", pom("all", PARENT));
    shop.write("price/pom.xml", pom("price", ""));
    shop.write("stock/pom.xml", pom("stock", NEEDS_JAR));
    shop.commit("base");
    shop
}

#[test]
#[cfg(unix)]
fn the_wrapper_is_used_even_if_it_is_not_executable() {
    let shop = two_modules();
    shop.write("mvnw", "echo started >../wrapper.log\nexec mvn \"$@\"\n");
    assert_eq!(sorted(methods(&result(&shop, &["run", "--all", "--module", "price"], 0))), ["few", "many"]);
    assert_eq!(std::fs::read_to_string(shop.outside("wrapper.log")).unwrap(), "started\n");
}

#[test]
fn modules_are_packaged_when_another_needs_their_jar() {
    let shop = two_modules();
    let command =
        |module| result(&shop, &["run", "--all", "--dry-run", "--module", module], 0)["commands"][0].to_string();
    assert!(!command("stock").contains(" package"));
    assert_eq!(result(&shop, &["record"], 0)["map"]["valid"], 3);
    assert!(command("stock").contains(" package") && !command("price").contains(" package"));
}

#[test]
fn a_full_run_names_the_task_that_an_integration_test_needs() {
    let shop = two_modules();
    let test = "package shop; class SaleIT { @org.junit.jupiter.api.Test void sells() {} }";
    shop.write("price/src/test/java/shop/SaleIT.java", test);
    let report = result(&shop, &["run", "--all"], 0);
    assert_eq!(report["notRun"][0]["id"], "shop.SaleIT#sells");
    assert_eq!(report["notRun"][0]["reason"], "needs --task integration-test");
}
