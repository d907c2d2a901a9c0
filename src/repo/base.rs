//! Chooses the commit that a change is compared with.

use super::ci::{self, Target};
use super::merge_base::nearest_fork;
use super::{CommitId, Repo, RepoError, Result};

const DEFAULT_BRANCHES: [&str; 5] = ["main", "master", "trunk", "develop", "development"];

/// What to compare with, and how that was decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// `None` when no commit is safe to compare with, so that every test must be selected.
    pub commit: Option<CommitId>,
    /// The commit given as the head, or else the one that is checked out.
    pub head: CommitId,
    /// How the base was chosen, such as `origin/main, the nearest default or release branch`.
    pub origin: String,
    /// Whether it was chosen without `--base`.
    pub is_default: bool,
    pub in_ci: bool,
    /// Why there is no commit, and how to get one.
    pub why_none: Option<String>,
}

/// How the base was chosen, and the base or the reason that there is none.
type Choice = (String, Result<CommitId, String>);

struct Branch {
    /// Such as `origin/main`, or `main` for a local one.
    label: String,
    /// Without its remote.
    name: String,
    /// The label of the branch that this one points to, if it is a remote's `HEAD`.
    points_to: Option<String>,
    tip: Option<CommitId>,
}

impl Repo {
    /// The merge base of `head` (default: `HEAD`) and `base` (default: see `docs/changes.md`).
    pub fn choose_base(&self, base: Option<&str>, head: Option<&str>) -> Result<Base> {
        self.choose_base_in(base, head, &|name| std::env::var(name).ok())
    }

    /// [`Repo::choose_base`], with the given environment variables in place of the process's.
    pub fn choose_base_in(
        &self,
        base: Option<&str>,
        head: Option<&str>,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Base> {
        let reads_working_tree = head.is_none();
        let head = self.resolve(head.unwrap_or("HEAD"))?;
        let targets = ci::targets(env);
        let in_ci = ci::in_ci(env) || !targets.is_empty();
        let (origin, mut commit) = match base {
            Some(base) => (base.to_owned(), self.fork_from(head, self.resolve(base)?, base)),
            None if targets.is_empty() => self.nearest_branch(head)?,
            None => self.ci_target(head, &targets)?,
        };
        if base.is_none() && in_ci && commit == Ok(head) {
            // On a service, edits in the checkout come from earlier steps of the job and are not the change.
            let may_be_a_person = reads_working_tree && targets.is_empty() && !ci::on_service(env);
            if !(may_be_a_person && self.has_edited_files(head)?) {
                commit = Err(format!(
                    "in CI there is nothing to compare: the commit is already part of {origin}; \
                     pass --base with the last commit whose tests passed"
                ));
            }
        }
        let why_none = commit.as_ref().err().cloned();
        Ok(Base { commit: commit.ok(), head, origin, is_default: base.is_none(), in_ci, why_none })
    }

    fn has_edited_files(&self, head: CommitId) -> Result<bool> {
        let committed = self.snapshot(head)?;
        Ok(committed.changed_paths(&self.working_tree()?).iter().any(|path| committed.get(path).is_some()))
    }

    fn fork_from(&self, head: CommitId, tip: CommitId, label: &str) -> Result<CommitId, String> {
        let fork = self.with_git(|git| nearest_fork(git, head, &[tip]));
        fork.map(|fork| fork.commit).ok_or_else(|| self.why_no_fork(label))
    }

    fn why_no_fork(&self, label: &str) -> String {
        if self.is_shallow() {
            format!(
                "the clone is too shallow to hold the merge base with {label}; fetch the history with \
                 `git fetch --unshallow` (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"
            )
        } else {
            format!("the change shares no history with {label}; pass --base with a commit that it builds on")
        }
    }

    /// No other branch stands in for a target that is missing: it might hide a part of the change.
    fn ci_target(&self, head: CommitId, targets: &[(Target, &str)]) -> Result<Choice> {
        let mut unreachable = None;
        for (target, variable) in targets {
            let Some((label, tip)) = self.find_target(head, target)? else { continue };
            let origin = format!("{label}, the merge target according to {variable}");
            match self.fork_from(head, tip, &label) {
                Ok(commit) => return Ok((origin, Ok(commit))),
                Err(why) => unreachable = unreachable.or(Some((origin, Err(why)))),
            }
        }
        Ok(unreachable.unwrap_or_else(|| {
            let branch = targets.iter().find_map(|(target, _)| match target {
                Target::Branch(name) => Some(format!(" `{name}`")),
                _ => None,
            });
            let origin = format!("the merge target{}", branch.unwrap_or_default());
            let kind = if self.is_shallow() { "shallow clone" } else { "clone" };
            let why = format!(
                "{origin} is not in this {kind}; fetch it with its history \
                 (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab), or pass --base"
            );
            (origin, Err(why))
        }))
    }

    fn find_target(&self, head: CommitId, target: &Target) -> Result<Option<(String, CommitId)>> {
        let commit = |id: &str| self.try_resolve(id).map(|tip| (format!("{tip:.7}"), tip));
        Ok(match target {
            Target::Commit(id) => commit(id),
            Target::FirstParentOf(id) => match self.parents(head)?.as_slice() {
                [first, _] if self.try_resolve(id) == Some(head) => commit(&first.to_string()),
                _ => None,
            },
            Target::Branch(name) => {
                let mut remote = self.branches("refs/remotes/")?;
                // Where both exist, `upstream` is the target and `origin` a fork.
                remote.sort_by_key(|branch| {
                    (!branch.label.starts_with("upstream/"), !branch.label.starts_with("origin/"))
                });
                let mut branches = remote.into_iter().chain(self.branches("refs/heads/")?);
                branches.find(|branch| branch.name == *name).and_then(|branch| Some((branch.label, branch.tip?)))
            }
        })
    }

    fn nearest_branch(&self, head: CommitId) -> Result<Choice> {
        let (candidates, kind) = match self.shared_branches()? {
            shared if shared.is_empty() => (self.local_defaults()?, "the local default branch"),
            shared => (shared, "the nearest default or release branch"),
        };
        let (labels, tips): (Vec<_>, Vec<_>) =
            candidates.into_iter().filter_map(|branch| Some((branch.label, branch.tip?))).unzip();
        Ok(match (self.with_git(|git| nearest_fork(git, head, &tips)), labels.first()) {
            (Some(fork), _) => (format!("{}, {kind}", labels[fork.branch]), Ok(fork.commit)),
            (None, Some(label)) => (format!("{label}, {kind}"), Err(self.why_no_fork(label))),
            (None, None) => {
                let kind = if self.is_shallow() { "shallow clone" } else { "clone" };
                let why = format!(
                    "this {kind} has no default or release branch to compare with; fetch one with its history, \
                     or pass --base (`--base HEAD` compares only what is not committed)"
                );
                ("no default branch".to_owned(), Err(why))
            }
        })
    }

    /// The remote-tracking default and release branches, defaults first.
    fn shared_branches(&self) -> Result<Vec<Branch>> {
        let mut branches = self.branches("refs/remotes/")?;
        let remote_heads: Vec<String> = branches.iter().filter_map(|branch| branch.points_to.clone()).collect();
        let checked_out = self.with_git(|git| Some(git.head_name().ok()??.shorten().to_string()));
        let is_default =
            |branch: &Branch| remote_heads.contains(&branch.label) || DEFAULT_BRANCHES.contains(&branch.name.as_str());
        // `junit-5.x` may be a pushed feature branch, and comparing that with itself would hide its commits.
        let is_release = |branch: &Branch| {
            is_release_name(&branch.name)
                || (is_series_name(&branch.name) && checked_out.as_ref() != Some(&branch.name))
        };
        branches.retain(|branch| is_default(branch) || is_release(branch));
        branches.sort_by_key(|branch| (!remote_heads.contains(&branch.label), !is_default(branch)));
        Ok(branches)
    }

    fn local_defaults(&self) -> Result<Vec<Branch>> {
        let mut branches = self.branches("refs/heads/")?;
        // The only branch of a repository without remotes is its default, whatever its name.
        if branches.len() > 1 || self.with_git(|git| !git.remote_names().is_empty()) {
            let configured = self.with_git(|git| git.config_snapshot().string("init.defaultBranch"));
            branches.retain(|branch| {
                DEFAULT_BRANCHES.contains(&branch.name.as_str())
                    || configured.as_ref().is_some_and(|name| *name == branch.name)
            });
        }
        Ok(branches)
    }

    fn branches(&self, namespace: &str) -> Result<Vec<Branch>> {
        let label = |name: &gix::refs::FullNameRef| name.as_bstr().to_string().replacen(namespace, "", 1);
        let describe = |reference: gix::Reference<'_>| {
            let own_label = label(reference.name());
            let after_remote = own_label.split_once('/').filter(|_| namespace == "refs/remotes/");
            Branch {
                name: after_remote.map_or(own_label.as_str(), |(_, name)| name).to_owned(),
                points_to: reference.target().try_name().map(label),
                tip: reference.target().try_id().map(CommitId::from_git),
                label: own_label,
            }
        };
        self.with_git(|git| Ok(git.references()?.prefixed(namespace)?.flatten().map(describe).collect()))
            .map_err(RepoError::git("list the branches"))
    }
}

/// `6.2.x`, `v2`, `1.4`, `9x`.
fn is_version(text: &str) -> bool {
    let text = text.strip_prefix('v').unwrap_or(text);
    text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_digit() || "._xX".contains(c))
}

/// `6.2.x`, `release/1.4`, `stable-2`. A bare number is more often a ticket's than a release's.
fn is_release_name(name: &str) -> bool {
    const WORDS: [&str; 7] = ["release", "releases", "stable", "maintenance", "maint", "support", "branch"];
    match name.split_once(['/', '-', '_']) {
        Some((word, version)) if WORDS.contains(&word.to_ascii_lowercase().as_str()) => is_version(version),
        _ => is_version(name) && !name.chars().all(|c| c.is_ascii_digit()),
    }
}

/// One word and a series of versions: `GROOVY_4_0_X`, `camel-4.8.x`.
fn is_series_name(name: &str) -> bool {
    name.ends_with(['x', 'X'])
        && name.split_once(['-', '_']).is_some_and(|(word, rest)| !word.contains('/') && is_version(rest))
}
