//! Checkouts in unusual states, or with unusual parts, get a safe answer.

use crate::shop::*;
use crate::support::sandbox::{Run, Sandbox};

#[test]
fn a_generated_class_that_git_ignores_leads_to_the_class_that_it_is_named_after() {
    let shop = shop();
    shop.write(".gitignore", "/generated/\n");
    shop.write(
        "generated/shop/TaxProxy.java",
        "package shop;\nclass TaxProxy { static int run() { return Tax.on(5); } }",
    );
    write_tests(&shop, "ProxyTest", &[("runs", "TaxProxy.run();")]);
    shop.commit("generate");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), ["shop.ProxyTest#runs", FIFTH]);
}

#[cfg(unix)]
#[test]
fn a_source_or_a_folder_behind_a_symbolic_link() {
    for (link, target) in [(TAX, "../../../../common/shop/Tax.java"), ("src/main/java", "../../common")] {
        let shop = shop();
        let moved = if link == TAX { "common/shop/Tax.java" } else { "common" };
        std::fs::create_dir_all(shop.root.join(moved).parent().unwrap()).unwrap();
        std::fs::rename(shop.root.join(link), shop.root.join(moved)).unwrap();
        std::os::unix::fs::symlink(target, shop.root.join(link)).unwrap();
        shop.commit("link");
        edit_tax(&shop);
        assert!(shop.selected(&[]).contains(&FIFTH.into()), "{link}");
    }
}

#[test]
fn an_edit_inside_a_submodule_selects_all_that_may_use_it() {
    let (shop, library) = (shop(), Sandbox::repository("library"));
    library.write("rates.txt", "5");
    library.commit("base");
    shop.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "--quiet",
        library.root.to_str().unwrap(),
        "lib",
    ]);
    shop.commit("add the library");
    assert_eq!(shop.selected(&[]), NONE);
    shop.write("lib/rates.txt", "4");
    assert_eq!(shop.selected(&[]), ALL);
}

#[test]
fn tests_outside_a_sparse_checkout_are_still_selected() {
    let shop = shop();
    shop.git(&["sparse-checkout", "set", "--sparse-index", "src/main"]);
    assert!(!shop.root.join("src/test").exists());
    assert_eq!(shop.selected(&[]), NONE);
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
}

#[test]
fn an_unfinished_merge_selects_the_users_of_both_sides() {
    let shop = shop();
    shop.git(&["switch", "-qc", "other"]);
    edit_tax(&shop);
    edit_child_fee(&shop);
    shop.commit("theirs");
    shop.git(&["switch", "-q", "main"]);
    shop.replace(TAX, "net / 5", "net / 6");
    shop.commit("ours");
    let mut merge = shop.program("git");
    merge.args(["-c", "user.name=tests", "-c", "user.email=tests@example.org", "merge", "other"]);
    assert_eq!(Run::of(&mut merge).code, Some(1));
    assert_eq!(shop.selected(&[]), ALL);
    shop.git(&["checkout", "HEAD", "--", FEE]);
    assert_eq!(shop.selected(&[]), [FIFTH]);
}

#[test]
fn a_pom_among_test_resources_is_data() {
    let shop = shop();
    let sample = "src/test/resources/sample/pom.xml";
    shop.write("pom.xml", "<project><artifactId>shop</artifactId></project>");
    shop.write(sample, "<project><artifactId>sample</artifactId><name>A</name></project>");
    write_tests(&shop, "SampleTest", &[("reads", "getClass().getResource(\"/sample/pom.xml\").openStream();")]);
    shop.commit("sample");
    assert_eq!(shop.testreach(&["status", "--format", "json"]).json()["moduleCount"], 1);
    shop.replace(sample, ">A<", ">B<");
    assert_eq!(shop.selected(&[]), ["shop.SampleTest#reads"]);
}

#[test]
fn a_new_version_selects_the_tests_that_can_learn_it() {
    let shop = shop();
    shop.write("pom.xml", "<project><artifactId>shop</artifactId><version>1</version></project>");
    let tests = [
        ("generated", "assert BuildInfo.VERSION != null;"),
        ("manifest", "new java.util.jar.Manifest(System.in).getMainAttributes();"),
        ("ofPackage", "assert Tax.class.getPackage().getImplementationVersion() != null;"),
    ];
    write_tests(&shop, "AboutTest", &tests);
    shop.commit("about");
    shop.replace("pom.xml", ">1<", ">2<");
    assert_eq!(shop.selected(&[]), tests.map(|(name, _)| format!("shop.AboutTest#{name}")));
}
