//! `explain`, `status` and `graph`.

use serde_json::{Value, json};

use crate::shop::*;
use crate::support::sandbox::{Sandbox, assert_contains};

#[test]
fn explain_gives_a_file_and_line_for_each_hop() {
    let shop = shop();
    shop.replace(FEE, "return 5;", "return 5 + Tax.on(5);");
    shop.commit("taxed");
    edit_tax(&shop);
    let hops = ["src/test/java/shop/FeeTest.java:12".to_owned(), format!("{FEE}:8"), format!("{TAX}:5")];

    let test = &shop.testreach(&["explain", ADULT, "--format", "json"]).json()["tests"][0];
    assert_eq!((&test["selected"], &test["mark"]), (&json!(true), &json!("graph-conservative")));
    let locations: Vec<&Value> = test["path"].as_array().unwrap().iter().map(|hop| &hop["location"]).collect();
    assert_eq!(locations, hops.iter().map(String::as_str).collect::<Vec<_>>());
    assert_contains(shop.testreach(&["explain", ADULT]).success(), &["is selected", &hops[0], &hops[1], &hops[2]]);
}

#[test]
fn explain_says_why_skipping_is_safe() {
    let shop = shop();
    edit_tax(&shop);
    assert_contains(shop.testreach(&["explain", CHILD]).success(), &[CHILD, "safe to skip", "can reach"]);
}

#[test]
fn explain_takes_short_names_and_classes() {
    let shop = shop();
    let ids = |name: &str| {
        let report = shop.testreach(&["explain", name, "--format", "json"]).json();
        let mut ids: Vec<String> =
            report["tests"].as_array().unwrap().iter().map(|test| test["id"].as_str().unwrap().into()).collect();
        ids.sort();
        ids
    };
    for name in ["FeeTest#child", "shop.FeeTest.child", "FeeTest#child()", "child"] {
        assert_eq!(ids(name), [CHILD], "{name}");
    }
    assert_eq!(ids("FeeTest"), [ADULT, CHILD]);
}

#[test]
fn status_counts_files_and_tests_and_names_what_was_not_parsed() {
    let shop = shop();
    shop.write("src/main/groovy/shop/Menu.groovy", "package shop\nclass Menu {}\n");
    shop.write("src/main/java/shop/Draft.java", "package shop;\nclass Draft { int ( }\n");
    let status = shop.testreach(&["status", "--format", "json"]).json();
    assert_eq!(status["files"], json!({ "java": 5, "groovy": 1 }));
    assert_eq!(status["tests"], 3);
    assert_eq!(status["unparsed"], json!(["src/main/java/shop/Draft.java"]));
    assert_contains(shop.testreach(&["status"]).success(), &["5 Java, 1 Groovy", "3 in 1 module", "Draft.java"]);
}

#[test]
fn status_cuts_long_lists_unless_verbose() {
    let shop = shop();
    (0..200).for_each(|number| shop.write(&format!("src/main/java/shop/Draft{number}.java"), "class {"));
    let short = shop.testreach(&["status", "--format", "json"]);
    assert!(short.stdout.len() < 4096);
    assert_eq!(short.json()["unparsedCount"], 200);
    let whole = shop.testreach(&["status", "--format", "json", "--verbose"]).json();
    assert_eq!(whole["unparsed"].as_array().unwrap().len(), 200);
}

const AWKWARD: &str = r#"says "hi" \ {a} -> <b>; ü ]"#;

fn with_awkward_name() -> Sandbox {
    let shop = shop();
    let feature = AWKWARD.replace('\\', r"\\");
    let spec = format!(
        "package shop\nclass OddSpec extends spock.lang.Specification {{\n  def '{feature}'() {{\n    expect: Tax.on(5) == 1\n  }}\n}}\n"
    );
    shop.write("src/test/groovy/shop/OddSpec.groovy", spec);
    shop
}

#[test]
fn the_json_graph_links_its_own_nodes_and_keeps_names() {
    let graph = with_awkward_name().testreach(&["graph", "--format", "json"]).json();
    let (nodes, edges) = (graph["nodes"].as_array().unwrap(), graph["edges"].as_array().unwrap());
    assert!(nodes.iter().enumerate().all(|(position, node)| node["id"] == position));
    assert!(nodes.iter().any(|node| node["label"] == format!("shop.OddSpec#{AWKWARD}")));
    let label = |end: &Value| nodes[end.as_u64().unwrap() as usize]["label"].as_str().unwrap();
    let links: Vec<_> = edges.iter().map(|edge| (label(&edge["from"]), label(&edge["to"]))).collect();
    assert!(links.contains(&("shop.TaxTest.fifth()", "shop.Tax.on(int)")));
    assert!(!links.contains(&("shop.TaxTest.fifth()", "shop.Fee.of(int)")));
}

/// Splits a line of DOT into what is outside quotes and the unescaped strings.
fn split_quoted(line: &str) -> (String, Vec<String>) {
    let (mut bare, mut strings, mut chars) = (String::new(), Vec::new(), line.chars());
    while let Some(next) = chars.next() {
        if next != '"' {
            bare.push(next);
            continue;
        }
        let string = std::iter::from_fn(|| match chars.next().expect("a string ends on its line") {
            '"' => None,
            '\\' => chars.next(),
            plain => Some(plain),
        });
        strings.push(string.collect());
    }
    (bare, strings)
}

#[test]
fn the_dot_graph_has_the_same_nodes_and_edges_with_names_inside_quotes() {
    let shop = with_awkward_name();
    let (dot, graph) = (shop.testreach(&["graph"]).lines(), shop.testreach(&["graph", "--format", "json"]).json());
    let [first, statements @ .., last] = &dot[..] else { panic!("{dot:?}") };
    assert_eq!([first, last], ["digraph {", "}"]);
    let (mut nodes, mut edges, mut labels) = (0, 0, Vec::new());
    for (bare, strings) in statements.iter().map(|line| split_quoted(line)) {
        let (ends, attributes) = bare.strip_suffix(']').and_then(|rest| rest.split_once('[')).expect(&bare);
        assert!(ends.split("->").all(|end| end.trim().parse::<u32>().is_ok()), "{bare}");
        assert!(attributes.chars().all(|c| c.is_ascii_lowercase() || " =".contains(c)), "{bare}");
        *if ends.contains("->") { &mut edges } else { &mut nodes } += 1;
        labels.extend(strings);
    }
    assert_eq!([nodes, edges], ["nodes", "edges"].map(|field| graph[field].as_array().unwrap().len()));
    assert!(labels.iter().any(|label| label.ends_with(&format!("shop.OddSpec#{AWKWARD}"))));
}
