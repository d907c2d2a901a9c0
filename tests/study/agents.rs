//! `mcp`, with the SDK's own client, and what is generated from the types.

use std::process::Stdio;

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains};
use crate::{PRICE, command_with_jars, recorded_shop};

#[test]
fn a_client_calls_every_tool() {
    let shop = recorded_shop();
    shop.replace(PRICE, "\"EUR\"", "\"USD\"");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut command = tokio::process::Command::from(command_with_jars(&shop, &["mcp"]));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let client = ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
        let names: Vec<_> = client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name).collect();
        assert_eq!(names, ["select", "run", "explain", "coverage", "impact", "brief"]);
        let call = async |name: &'static str, input: Value| {
            let request = CallToolRequestParams::new(name).with_arguments(input.as_object().unwrap().clone());
            let result = serde_json::to_value(client.call_tool(request).await.unwrap()).unwrap();
            let text = result["content"][0]["text"].as_str().unwrap();
            assert!(text.len() < 4096);
            if result["isError"] == true { json!({ "error": text }) } else { serde_json::from_str(text).unwrap() }
        };
        assert_eq!(call("explain", json!({ "test": "PriceTest#currency" })).await["tests"][0]["mark"], "line-precise");
        assert_eq!(call("select", json!({ "lines": [format!("{PRICE}:6")] })).await["changes"][0]["kind"], "statement");
        assert_eq!(call("coverage", json!({})).await["lines"]["unknown"], 1);
        assert_eq!(call("impact", json!({})).await["entryPointCount"], 0);
        assert_eq!(call("brief", json!({ "classes": ["Price"] })).await["classes"][0]["class"], "shop.Price");
        assert_contains(
            call("brief", json!({ "classes": ["--help"] })).await["error"].as_str().unwrap(),
            &["named --help"],
        );
        assert_contains(call("select", json!({ "bse": "x" })).await["error"].as_str().unwrap(), &["bse"]);

        assert_eq!(call("run", json!({})).await["result"], "failed");
        shop.replace(PRICE, "\"USD\"", "\"EU\" + \"R\"");
        assert_eq!(call("run", json!({})).await["result"], "passed");
        assert_eq!(call("run", json!({})).await["testCount"], 0, "nothing has changed since the run that passed");
        client.cancel().await.unwrap();
        assert!(server.wait().await.unwrap().success());
    });
}

#[test]
fn a_schema_has_the_fields_that_its_command_prints() {
    let shop = recorded_shop();
    shop.replace(PRICE, "\"EUR\"", "\"USD\"");
    for command in [
        &["select"][..],
        &["explain", "PriceTest"],
        &["coverage"],
        &["impact"],
        &["brief", "Price"],
        &["status"],
        &["graph"],
    ] {
        let schema = shop.testreach(&["schema", command[0]]).json();
        let report = shop.testreach(&[command, &["--format", "json"]].concat()).json();
        assert!(report.as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some()), "{command:?}");
        assert!(
            schema["required"].as_array().unwrap().iter().all(|key| report.get(key.as_str().unwrap()).is_some()),
            "{command:?}"
        );
    }
}

#[test]
fn completions_and_man_pages_need_no_repository() {
    let folder = Sandbox::folder("empty");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_contains(folder.testreach(&["completions", shell]).success(), &["coverage", "fail-under"]);
    }
    assert_contains(folder.testreach(&["man"]).success(), &[".TH testreach", "brief"]);
    folder.testreach(&["man", "pages"]).success();
    assert_contains(&folder.read("pages/testreach-coverage.1"), &["jacoco"]);
}
