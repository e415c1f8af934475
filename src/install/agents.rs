//! Registers the guard in coding agents' settings, beside whatever is there.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::files;
use crate::agents::{Agent, read_settings};
use crate::model::{Context, Error, Fix, Result};

/// Gives the lines to show.
pub fn install(root: &Path, agent: Agent) -> Result<Vec<String>> {
    let dialect = agent.dialect();
    let mut file = Settings::open(root, agent)?;
    let mut wanted = json!({ "hooks": {} });
    for (event, entry) in agent.entries() {
        wanted["hooks"][event] = json!([entry]);
    }
    let (have, want) = (agent.hooks_in(&file.value), agent.hooks_in(&wanted));
    if have.len() == want.len() && want.iter().all(|hook| have.contains(hook)) {
        return Ok(vec![format!("the guard is already in {}", dialect.settings)]);
    }
    if let (Some(version), None) = (dialect.version, file.value.get("version")) {
        file.value["version"] = version.into();
    }
    file.remove_guard();
    for (event, entry) in agent.entries() {
        file.list(event)?.push(entry);
    }
    file.save()?;
    let done = format!("registered the guard for {} in {}", dialect.product, dialect.settings);
    Ok([done].into_iter().chain(dialect.next_step.map(str::to_owned)).collect())
}

/// Takes the guard out of every agent's settings. Gives the lines to show.
pub fn uninstall(root: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for agent in registered(root) {
        let mut file = Settings::open(root, agent)?;
        file.remove_guard();
        file.save()?;
        notes.push(format!("removed the guard from {}", agent.dialect().settings));
    }
    Ok(notes)
}

pub fn registered(root: &Path) -> Vec<Agent> {
    Agent::ALL.into_iter().filter(|agent| agent.is_registered(root)).collect()
}

struct Settings {
    agent: Agent,
    path: PathBuf,
    text: String,
    value: Value,
}

impl Settings {
    fn open(root: &Path, agent: Agent) -> Result<Self> {
        let path = root.join(agent.dialect().settings);
        let bytes = files::read(&path)?.unwrap_or_default();
        let value = read_settings(&bytes).map_err(|cause| unfit(agent, &cause.to_string()))?;
        Ok(Self { agent, path, text: String::from_utf8_lossy(&bytes).into_owned(), value })
    }

    fn list(&mut self, event: &str) -> Result<&mut Vec<Value>> {
        let agent = self.agent;
        let hooks = &mut self.value["hooks"];
        if !hooks.is_object() && !hooks.is_null() {
            return Err(unfit(agent, "\"hooks\" is not an object"));
        }
        if hooks[event].is_null() {
            hooks[event] = json!([]);
        }
        hooks[event]
            .as_array_mut()
            .ok_or_else(|| unfit(agent, &format!("\"{event}\" is not a list")))
    }

    /// Also removes the groups, lists and tables that held nothing else.
    fn remove_guard(&mut self) {
        let agent = self.agent;
        let emptied = |list: Option<&mut Value>, is_ours: &dyn Fn(&mut Value) -> bool| {
            list.and_then(Value::as_array_mut).filter(|list| !list.is_empty()).is_some_and(|list| {
                list.retain_mut(|item| !is_ours(item));
                list.is_empty()
            })
        };
        let is_ours = |entry: &mut Value| {
            agent.is_guard(entry) || emptied(entry.get_mut("hooks"), &|hook| agent.is_guard(hook))
        };
        let Some(settings) = self.value.as_object_mut() else { return };
        if let Some(events) = settings.get_mut("hooks").and_then(Value::as_object_mut) {
            events.retain(|_, entries| !emptied(Some(entries), &is_ours));
            if events.is_empty() {
                settings.shift_remove("hooks");
            }
        }
    }

    /// A link is followed, and the file keeps its mode: settings may hold secrets.
    fn save(&self) -> Result<()> {
        let settings = self.value.as_object().cloned().unwrap_or_default();
        if settings.keys().all(|key| key == "version") && !self.path.is_symlink() {
            files::remove(&self.path)?;
            // This fails, as it should, where the folder holds anything else.
            let _ = self.path.parent().map(fs::remove_dir);
            return Ok(());
        }
        let failure = || format!("cannot write {}", self.path.display());
        let text = self.render(&settings).context(failure)?;
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mode = path.metadata().map(|metadata| metadata.permissions());
        files::write(&path, text)?;
        mode.map_or(Ok(()), |mode| fs::set_permissions(&path, mode)).context(failure)
    }

    /// Every key but `hooks` keeps its own text, and the file its indent and line ends.
    fn render(&self, settings: &Map<String, Value>) -> serde_json::Result<String> {
        let old = self.text.trim_start_matches('\u{feff}');
        let kept: IndexMap<String, &RawValue> = serde_json::from_str(old).unwrap_or_default();
        let second = old.lines().nth(1).unwrap_or_default();
        let indent = &second[..second.len() - second.trim_start().len()];
        let indent = if indent.is_empty() { "  " } else { indent };
        let mut members = Vec::new();
        for (key, value) in settings {
            let text = match kept.get(key).filter(|_| key != "hooks") {
                Some(raw) => raw.get().replace("\r\n", "\n"),
                None => {
                    let mut out = Vec::new();
                    let pretty = PrettyFormatter::with_indent(indent.as_bytes());
                    value.serialize(&mut Serializer::with_formatter(&mut out, pretty))?;
                    String::from_utf8_lossy(&out).replace('\n', &format!("\n{indent}"))
                }
            };
            members.push(format!("\n{indent}{}: {text}", json!(key)));
        }
        let mark = &self.text[..self.text.len() - old.len()];
        let end = if old.ends_with('}') { "" } else { "\n" };
        let text = format!("{mark}{{{}\n}}{end}", members.join(","));
        Ok(if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }
}

fn unfit(agent: Agent, cause: &str) -> Error {
    let fix = Fix::new("make it plain JSON, with no comments, then register again");
    Error::new(format!("cannot add the guard to {}", agent.dialect().settings))
        .detail(cause)
        .fix(fix.run(format!("hooks install --agent {}", agent.name())))
}
