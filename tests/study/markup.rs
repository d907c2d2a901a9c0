//! Source text, test names and paths stay text in every format.

use crate::sandbox::{Sandbox, assert_contains};

const HOSTILE: &str = r#"=1+1 </script><script>alert("x")</script> `a|b` $(touch pwned) 'q' 50%"#;
/// What every file system takes.
const FOLDER: &str = "=a,b `c` $(d) 'e' &amp; 5%";

fn hostile() -> (Sandbox, String) {
    let (sandbox, path) = (Sandbox::repository("odd"), format!("{FOLDER}/src/main/java/Api.java"));
    let literal = HOSTILE.replace('"', "\\\"");
    let api = "class Api {\n  @GetMapping(\"/<script>|`x`\")\n  String show() {\n    return \"old\";\n  }\n}\n";
    sandbox.write(&path, api);
    let feature = HOSTILE.replace('\'', "\\'");
    let spec = format!(
        "class ApiSpec extends spock.lang.Specification {{\n  def '{feature}'() {{\n    expect: new Api().show()\n  }}\n}}\n"
    );
    sandbox.write(&format!("{FOLDER}/src/test/groovy/ApiSpec.groovy"), spec);
    sandbox.commit("base");
    sandbox.replace(&path, "old", &literal);
    assert_eq!(sandbox.selected(&[]), [format!("ApiSpec#{HOSTILE}")]);
    (sandbox, path)
}

#[test]
fn html_has_no_script_but_its_own() {
    let run = hostile().0.testreach(&["select", "--format", "html"]);
    let page = run.success();
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
    assert_contains(page, &["&#60;/script&#62;&#60;script&#62;alert(", "&#38;amp;", "GET /&#60;script&#62;"]);
    let data = page.split(r#"id="data">"#).nth(1).unwrap().split("</script>").next().unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(data).unwrap()[2][0][1], HOSTILE);
}

#[test]
fn markdown_keeps_each_text_in_one_code_span_and_one_cell() {
    let (sandbox, path) = hostile();
    let test = format!("| `` ApiSpec#{} `` |", HOSTILE.replace('|', r"\|"));
    let (place, endpoint) = (format!("`` {path}:4 ``"), r"| `` GET /<script>\|`x` `` |");
    for (command, parts) in
        [("select", vec![&test[..], endpoint]), ("coverage", vec![&test]), ("impact", vec![endpoint])]
    {
        let run = sandbox.testreach(&[command, "--format", "markdown"]);
        assert_contains(run.success(), &[&parts[..], &[&place]].concat());
        let outside_spans: String = run.stdout.split("``").step_by(2).collect();
        assert!(!outside_spans.contains(['<', '$']), "{outside_spans}");
    }
}

#[test]
fn annotations_escape_their_separators() {
    let run = hostile().0.testreach(&["coverage", "--format", "github"]);
    let file = "file==a%2Cb `c` $(d) 'e' &amp; 5%25/src/main/java/Api.java,line=4,";
    assert_contains(run.success(), &[file, &format!("::nearest test: ApiSpec#{HOSTILE}25\n")]);
}

#[test]
fn dot_keeps_quotes_inside_their_labels() {
    assert_contains(hostile().0.testreach(&["graph"]).success(), &[&HOSTILE.replace('"', "\\\"")]);
}

#[test]
fn printed_commands_split_into_the_words_that_were_meant() {
    let (sandbox, path) = hostile();
    let select = sandbox.report(&["--files", &path]);
    let brief = sandbox.testreach(&["brief", "Api", "--format", "json"]).json();
    for (command, last) in [(&select["run"], path.clone()), (&brief["classes"][0]["run"], format!("--files={path}"))] {
        let command = command.as_str().unwrap();
        assert_eq!(shlex::split(command).unwrap().last(), Some(&last));
        let unquoted: String = command.replace(r"\'", "").split('\'').step_by(2).collect();
        assert!(!unquoted.contains(['$', '`', '&']), "{command}");
    }
}
