//! Bad input gets exit code 2 and a message with the cause and the way out, never an empty selection.

use serde_json::json;

use crate::shop::*;
use crate::staleness::{map_of, save};
use crate::support::sandbox::Sandbox;

const COMMANDS: [&[&str]; 4] = [&["select"], &["status"], &["graph"], &["explain", FIFTH]];

#[test]
fn no_repository() {
    let folder = Sandbox::folder("shop");
    write_shop(&folder);
    COMMANDS.iter().for_each(|command| folder.testreach(command).refused(&["not inside a git repository", "git init"]));
}

#[test]
fn no_commits() {
    let shop = Sandbox::repository("shop");
    write_shop(&shop);
    COMMANDS.iter().for_each(|command| shop.testreach(command).refused(&["no commits", "commit once"]));
}

#[test]
fn a_bare_repository() {
    let bare = Sandbox::folder("shop.git");
    bare.git(&["init", "-q", "--bare"]);
    bare.testreach(&[]).refused(&["bare repository", "checkout"]);
}

#[test]
fn an_unknown_revision() {
    let shop = shop();
    for (flag, revision) in [("--base", "mian"), ("--head", "mian"), ("--base", "HEAD~9"), ("--base", "HEAD:src")] {
        shop.testreach(&[flag, revision]).refused(&[revision, "is not a commit"]);
    }
    // What a script passes when its variable is not set.
    shop.testreach(&["--base", ""]).refused(&["is not a commit"]);
}

#[test]
fn bad_usage() {
    let shop = shop();
    shop.testreach(&["--formt", "list"]).refused(&["--formt", "--format"]);
    shop.testreach(&["--format", "xml"]).refused(&["xml", "human, list, json"]);
    shop.testreach(&["--all", "--files", FEE]).refused(&["--all", "--files"]);
    shop.testreach(&["--map", "a", "--no-map"]).refused(&["--map", "--no-map"]);
    shop.testreach(&["explain"]).refused(&["<TEST>"]);
    shop.testreach(&["explain", "FeeTest#senior"]).refused(&["FeeTest#senior", "--all --format list"]);
}

#[test]
fn paths_and_lines_that_do_not_exist() {
    let shop = shop();
    shop.testreach(&["--files", "src/Fe.java"]).refused(&["src/Fe.java", "check the path"]);
    shop.testreach(&["--files", "../elsewhere"]).refused(&["../elsewhere", "this project"]);
    shop.testreach(&["--lines", &format!("{FEE}:99")]).refused(&["has 10 lines", "99"]);
    for lines in ["", ":", ":0", ":8-5", ":five", ":99999999999"] {
        shop.testreach(&["--lines", &format!("{FEE}{lines}")]).refused(&["counted from 1", "Cart.java:10-12"]);
    }
}

#[test]
fn a_map_that_cannot_be_read() {
    let shop = shop();
    shop.testreach(&["--map", "lost.json"]).refused(&["lost.json", "cannot read"]);
    shop.testreach(&["--map", "src"]).refused(&["src", "cannot read"]);
}

#[test]
fn a_malformed_map() {
    let shop = shop();
    edit_tax(&shop);
    let whole = map_of(&shop).to_string();
    let mut dangling = map_of(&shop);
    dangling["files"][TAX]["statements"] = json!([[5, 5, [7]]]);
    let maps = [
        (String::new(), "is empty"),
        (whole[..whole.len() / 2].to_owned(), "EOF"),
        ("<coverage/>".into(), "do not tell which test"),
        ("{}".into(), "missing field"),
        (dangling.to_string(), "test 7"),
    ];
    for (text, cause) in maps {
        shop.testreach(&["--map", &save(&shop, text)]).refused(&["test map.json", cause]);
    }
}

#[test]
fn a_damaged_default_map_is_refused_and_kept() {
    let shop = shop();
    shop.write(".testreach/map", "not a map");
    edit_tax(&shop);
    shop.testreach(&[]).refused(&[".testreach", "testreach record"]);
    assert_eq!(shop.selected(&["--no-map"]), [FIFTH]);
    assert_eq!(shop.read(".testreach/map"), "not a map");
}
