//! What CI services say about the pull request or merge queue that is being built.

/// Looks up an environment variable.
pub(super) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// One way to find what the change will be merged into.
pub(super) enum Target {
    Commit(String),
    Branch(String),
    /// The service merged the change into its target to make this commit, whose first parent is thus the target.
    FirstParentOf(String),
}

const SERVICES: [&str; 15] = [
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "JENKINS_URL",
    "TF_BUILD",
    "BITBUCKET_BUILD_NUMBER",
    "BUILDKITE",
    "CIRCLECI",
    "TRAVIS",
    "TEAMCITY_VERSION",
    "DRONE",
    "APPVEYOR",
    "CODEBUILD_BUILD_ID",
    "CI_PIPELINE_NUMBER",
    "CIRRUS_CI",
    "bamboo_buildKey",
];

const COMMIT_VARIABLES: [&str; 4] = [
    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "BUILDKITE_MERGE_QUEUE_BASE_COMMIT",
    "BITBUCKET_PR_DESTINATION_COMMIT",
];

/// Each variable, and the one that must be set for it to name a pull request's target.
const BRANCH_VARIABLES: [(&str, Option<&str>); 15] = [
    ("GITHUB_BASE_REF", None),
    ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", None),
    ("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", None),
    ("CHANGE_TARGET", None),
    ("ghprbTargetBranch", None),
    ("GERRIT_BRANCH", None),
    ("SYSTEM_PULLREQUEST_TARGETBRANCH", None),
    ("BITBUCKET_PR_DESTINATION_BRANCH", None),
    ("BUILDKITE_PULL_REQUEST_BASE_BRANCH", None),
    ("CODEBUILD_WEBHOOK_BASE_REF", None),
    ("CIRRUS_BASE_BRANCH", None),
    ("CI_COMMIT_TARGET_BRANCH", Some("CI_COMMIT_PULL_REQUEST")),
    ("TRAVIS_BRANCH", Some("TRAVIS_PULL_REQUEST")),
    ("DRONE_TARGET_BRANCH", Some("DRONE_PULL_REQUEST")),
    ("APPVEYOR_REPO_BRANCH", Some("APPVEYOR_PULL_REQUEST_NUMBER")),
];

/// The variable that holds the ref being built, and the one that holds its commit.
const MERGE_REF_VARIABLES: [(&str, &str); 2] =
    [("GITHUB_REF", "GITHUB_SHA"), ("BUILD_SOURCEBRANCH", "BUILD_SOURCEVERSION")];

fn value(env: Environment<'_>, name: &str) -> Option<String> {
    let value = env(name)?.trim().to_owned();
    (!value.is_empty() && value != "0" && !value.eq_ignore_ascii_case("false")).then_some(value)
}

/// Whether a known CI service runs this process. `CI` alone is also set by people who want tools not to prompt.
pub(super) fn on_service(env: Environment<'_>) -> bool {
    SERVICES.iter().any(|name| value(env, name).is_some())
}

pub(super) fn in_ci(env: Environment<'_>) -> bool {
    value(env, "CI").is_some() || on_service(env)
}

/// The ways to find the target, best first, each with the variable that gave it.
pub(super) fn targets(env: Environment<'_>) -> Vec<(Target, &'static str)> {
    let mut targets = Vec::new();
    for (reference, commit) in MERGE_REF_VARIABLES {
        if value(env, reference).is_some_and(|name| name.starts_with("refs/pull/") && name.ends_with("/merge")) {
            targets.extend(value(env, commit).map(|id| (Target::FirstParentOf(id), reference)));
        }
    }
    let event = github_event(env);
    let in_event = |pointer| {
        let id = event.as_ref()?.pointer(pointer)?.as_str()?;
        Some((Target::Commit(id.to_owned()), "GITHUB_EVENT_PATH"))
    };
    targets.extend(in_event("/merge_group/base_sha"));
    for name in COMMIT_VARIABLES {
        targets.extend(value(env, name).map(|id| (Target::Commit(id), name)));
    }
    for (name, condition) in BRANCH_VARIABLES {
        let branch = value(env, name).filter(|_| condition.is_none_or(|condition| value(env, condition).is_some()));
        targets
            .extend(branch.map(|branch| (Target::Branch(branch.trim_start_matches("refs/heads/").to_owned()), name)));
    }
    targets.extend(value(env, "GITHUB_REF").and_then(|name| {
        let (branch, _) = name.strip_prefix("refs/heads/gh-readonly-queue/")?.rsplit_once("/pr-")?;
        Some((Target::Branch(branch.to_owned()), "GITHUB_REF"))
    }));
    targets.extend(in_event("/pull_request/base/sha"));
    targets
}

fn github_event(env: Environment<'_>) -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(value(env, "GITHUB_EVENT_PATH")?).ok()?).ok()
}
