//! A POM as a tree without comments and layout, and the part of it that can matter to a test.

use quick_xml::events::Event;

use crate::layout::rules::RULES;

/// Far deeper than any real POM.
const MAX_DEPTH: usize = 64;

/// Elements of a project or profile that only describe it or say where it is published.
const DESCRIPTIVE: [&str; 15] = [
    "name",
    "description",
    "url",
    "inceptionYear",
    "organization",
    "licenses",
    "developers",
    "contributors",
    "mailingLists",
    "scm",
    "issueManagement",
    "ciManagement",
    "distributionManagement",
    "reporting",
    "prerequisites",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn parse(text: &str) -> Option<Element> {
        let text = Some(text.trim_start()).filter(|text| is_shallow(text))?;
        let parse = |text: &str| {
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            Some(Self::from_node(roxmltree::Document::parse_with_options(text, options).ok()?.root_element()))
        };
        // Maven also knows HTML's entities, such as `&oslash;` in a developer's name.
        let mut project = parse(text).or_else(|| parse(&text.replace('&', "&amp;")))?;
        project.attributes.clear();
        Some(project)
    }

    fn from_node(node: roxmltree::Node<'_, '_>) -> Element {
        let text: String = node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect();
        Element {
            name: node.tag_name().name().to_owned(),
            attributes: node.attributes().map(|pair| (pair.name().to_owned(), pair.value().to_owned())).collect(),
            text: text.trim().to_owned(),
            children: node.children().filter(|child| child.is_element()).map(Self::from_node).collect(),
        }
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn text_of(&self, child: &str) -> Option<&str> {
        self.child(child).map(|child| child.text.as_str())
    }

    /// The elements at a path such as `build/plugins/plugin`, in which `*` is any name.
    pub fn all(&self, path: &str) -> Vec<&Element> {
        path.split('/').fold(vec![self], |level, name| {
            level
                .into_iter()
                .flat_map(|element| &element.children)
                .filter(|child| name == "*" || child.name == name)
                .collect()
        })
    }

    /// The elements at a path in the project and in each of its profiles, since any profile may be active.
    pub fn in_any_profile(&self, path: &str) -> Vec<&Element> {
        let sections = std::iter::once(self).chain(self.all("profiles/profile"));
        sections.flat_map(|section| section.all(path)).collect()
    }

    /// This element and all below it.
    pub fn descendants(&self) -> Vec<&Element> {
        std::iter::once(self).chain(self.children.iter().flat_map(Element::descendants)).collect()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.text.as_str()).chain(self.attributes.iter().map(|(_, value)| value.as_str()))
    }

    /// The folders or files of the modules that it lists.
    pub fn listed_modules(&self) -> Vec<&str> {
        let listed = ["modules/module", "subprojects/subproject"].map(|path| self.in_any_profile(path));
        listed.into_iter().flatten().map(|module| module.text.as_str()).collect()
    }

    /// A project or profile without its list of modules and without what no test can observe. `is_live` judges
    /// properties, and descriptive elements under names such as `project.url`.
    pub fn essence(&self, is_live: &dyn Fn(&str) -> bool) -> Element {
        let mut section = self.clone();
        section.children.retain_mut(|child| {
            match child.name.as_str() {
                "modules" | "subprojects" => return false,
                name if DESCRIPTIVE.contains(&name) => return is_live(&format!("project.{name}")),
                "properties" => {
                    child.children.retain(|property| is_live(&property.name));
                    child.children.sort_by(|a, b| a.name.cmp(&b.name));
                }
                "profiles" => {
                    child.children = child.children.iter().map(|profile| profile.essence(is_live)).collect();
                    let does_something = |part: &Element| part.name != "id" && part.name != "activation";
                    child.children.retain(|profile| profile.children.iter().any(does_something));
                }
                "build" => child.drop_inert_plugins(),
                "repositories" | "pluginRepositories" => {
                    let lists = child.children.iter_mut().map(|repository| &mut repository.children);
                    lists.for_each(|settings| settings.retain(|part| part.name != "id" && part.name != "name"));
                }
                _ => return true,
            }
            !child.children.is_empty()
        });
        section.children.sort_by(|a, b| a.name.cmp(&b.name));
        section
    }

    /// Forgets the project's own version, also where it names a parent or a dependency that is released with it.
    pub fn forget_version(&mut self, has_own_parent: bool) {
        let inherited = |field| {
            let own = self.text_of(field);
            own.or_else(|| self.child("parent")?.text_of(field)).unwrap_or_default().to_owned()
        };
        let (group, version) = (inherited("groupId"), inherited("version"));
        self.forget_released_with(&group, &version);
        self.children.retain(|child| child.name != "version");
        for parent in self.children.iter_mut().filter(|child| child.name == "parent" && has_own_parent) {
            parent.children.retain(|child| child.name != "version");
        }
    }

    fn forget_released_with(&mut self, group: &str, version: &str) {
        let is_ours = self.text_of("groupId").is_some_and(|named| [group, "${project.groupId}"].contains(&named));
        if self.name == "dependency" && is_ours {
            self.children.retain(|child| child.name != "version" || child.text != version);
        }
        self.children.iter_mut().for_each(|child| child.forget_released_with(group, version));
    }

    fn drop_inert_plugins(&mut self) {
        self.children.retain_mut(|child| match child.name.as_str() {
            "defaultGoal" => false,
            "plugin" => {
                let artifact = child.text_of("artifactId").unwrap_or_default().to_owned();
                child.children.retain_mut(|part| {
                    part.children.retain(|inner| inner.name != "execution" || !inner.is_inert_execution(&artifact));
                    part.name != "executions" || !part.children.is_empty()
                });
                !RULES.build.is_inert_plugin(&artifact)
            }
            "plugins" | "pluginManagement" => {
                child.drop_inert_plugins();
                !child.children.is_empty()
            }
            _ => true,
        });
    }

    fn is_inert_execution(&self, artifact: &str) -> bool {
        let goals = self.all("goals/goal");
        !goals.is_empty() && goals.iter().all(|goal| RULES.build.is_inert_goal(artifact, &goal.text))
    }

    /// Where two trees first differ, such as `dependencies/junit/version`.
    pub fn first_difference(&self, other: &Element) -> String {
        let label = |element: &Element| element.text_of("artifactId").unwrap_or(&element.name).to_owned();
        let only_in =
            |a: &'_ Element, b: &Element| a.children.iter().find(|child| !b.children.contains(child)).cloned();
        match (only_in(self, other), only_in(other, self)) {
            (Some(old), Some(new)) if label(&old) == label(&new) && !old.children.is_empty() => {
                format!("{}/{}", label(&new), old.first_difference(&new)).trim_end_matches('/').to_owned()
            }
            (old, new) => new.or(old).as_ref().map(label).unwrap_or_default(),
        }
    }
}

/// The tree parser recurses, so a streaming one checks the depth first.
fn is_shallow(text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    while depth <= MAX_DEPTH {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) => return true,
            Ok(_) => {}
            Err(_) => break,
        }
    }
    false
}
