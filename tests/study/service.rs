//! `record --service`, against a service on loopback that has JaCoCo's real agent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::sandbox::{Run, Sandbox, assert_contains, by_test};
use crate::{command_with_jars, jvm};

const TILL: &str = "src/main/java/till/Till.java";

static AGENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let jar = folder.join("org.jacoco.agent-0.8.16-runtime.jar");
    if !jar.is_file() {
        let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
        maven.args([
            "--batch-mode",
            "--quiet",
            "dependency:copy",
            "-Dartifact=org.jacoco:org.jacoco.agent:0.8.16:jar:runtime",
        ]);
        Run::of(maven.arg(format!("-DoutputDirectory={}", folder.display())).current_dir(folder)).success();
    }
    jar
});

struct Till {
    project: Sandbox,
    process: Child,
    agent: String,
    http: String,
}

impl Drop for Till {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn compile(project: &Sandbox) {
    Run::of(project.program("javac").args(["-d", "../classes", TILL, "src/main/java/till/Server.java"])).success();
}

impl Till {
    fn start() -> Self {
        let project = Sandbox::repository("till");
        jvm::copy_folder(&jvm::fixture("study/till"), &project.root).unwrap();
        project.commit("base");
        compile(&project);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let agent = format!("-javaagent:{}=output=tcpserver,address=127.0.0.1,port={port}", AGENT.display());
        let mut java = project.program("java");
        let mut process =
            java.args([&agent, "-cp", "../classes", "till.Server"]).stdout(Stdio::piped()).spawn().unwrap();
        let http = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { project, process, agent: format!("127.0.0.1:{port}"), http: format!("127.0.0.1:{http}") }
    }

    fn record(&self, agent: &str, more: &[&str]) -> Run {
        let arguments = [&["record", "--service", agent, "--classes", "../classes"], more].concat();
        Run::of(command_with_jars(&self.project, &arguments).env("TILL", format!("http://{}", self.http)))
    }

    fn by_name(&self, name: &str, path: &str) -> Run {
        self.record(&self.agent, &["--start", name]).success();
        let mut stream = TcpStream::connect(&self.http).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_exact(&mut [0; 12]).unwrap();
        self.project.testreach(&["record", "--stop"])
    }

    fn selected_for(&self, old: &str, new: &str) -> Vec<String> {
        self.project.replace(TILL, old, new);
        let selected = self.project.selected(&[]);
        self.project.git(&["checkout", TILL]);
        selected
    }
}

#[test]
fn a_suite_s_tests_are_selected_for_what_they_ran_in_the_service() {
    let till = Till::start();
    till.record(&till.agent, &[]).success();
    assert_eq!(till.selected_for("return 204;", "return 205;"), ["checks.TillTest#voids"]);
    assert_eq!(till.selected_for("= 201", "= 202"), ["checks.TillTest#pays"]);
    assert_eq!(
        till.selected_for("parseInt(path)", "parseInt(path, 8)"),
        ["checks.TillTest#refuses"],
        "JaCoCo saw no line of it"
    );
    assert_eq!(
        by_test(&till.project.report(&["--lines", &format!("{TILL}:11")]), "mark")["checks.TillTest#voids"],
        "line-precise"
    );

    // An agent that answers once and then hangs up.
    let (map, listener) = (
        || std::fs::read(till.project.root.join(".testreach/map")).unwrap(),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let (before, address) = (map(), listener.local_addr().unwrap().to_string());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        stream.read_exact(&mut [0; 8]).and_then(|()| stream.write_all(&[0x20])).unwrap();
    });
    let lost = till.record(&address, &[]);
    assert_eq!(lost.code, Some(3), "{lost:?}");
    assert_contains(&lost.stderr, &["lost the connection", &address]);
    assert_eq!(map(), before);
}

#[test]
fn named_tests_are_selected_and_other_class_files_are_refused() {
    let till = Till::start();
    till.project.testreach(&["record", "--stop"]).refused(&["no test is under way"]);
    till.by_name("pay by card", "/pay").success();
    till.by_name("void a sale", "/void").success();
    assert_eq!(till.selected_for("return 204;", "return 205;"), ["void a sale"]);
    assert_eq!(till.selected_for("path.equals(\"/pay\")", "path.endsWith(\"/pay\")"), ["pay by card", "void a sale"]);
    assert!(till.selected_for("= 201", "= 202").contains(&"pay by card".into()));
    assert_eq!(till.selected_for("parseInt(path)", "parseInt(path, 8)"), [""; 0]);

    till.project.replace(TILL, "return 204;", "return 205;");
    compile(&till.project);
    till.by_name("void a sale", "/pay").refused(&["other class files", "till/Till.java"]);
    assert_eq!(till.project.selected(&[]), ["void a sale"]);
}
