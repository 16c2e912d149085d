//! The references in `docs/` say what the code does: no tool, argument, field or setting more or less.

use std::collections::BTreeSet;

use oriel_config::Settings;
use oriel_protocol::tools::TOOLS;
use oriel_protocol::{ErrorCode, Front};
use oriel_test_support::Instance;
use regex::Regex;

fn page(name: &str) -> String {
    std::fs::read_to_string(crate::root().join("docs").join(name)).unwrap().replace("\r\n", "\n")
}

/// The text under a heading, up to the next one.
fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let Some((_, rest)) = page.split_once(&format!("# {heading}\n")) else {
        panic!("no section {heading}")
    };
    rest.split("\n##").next().unwrap()
}

/// The cells of each table row that starts with a name in backticks.
fn rows(section: &str) -> Vec<Vec<&str>> {
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    rows.map(|line| line.split('|').skip(1).map(str::trim).collect()).collect()
}

fn quoted(text: &str) -> BTreeSet<String> {
    text.split('`').skip(1).step_by(2).map(String::from).collect()
}

fn first_column(section: &str) -> BTreeSet<String> {
    rows(section).iter().flat_map(|row| quoted(row[0])).collect()
}

/// The names that serde lists when it refuses an unknown one.
fn expected_names(error: impl ToString) -> BTreeSet<String> {
    quoted(error.to_string().split_once("expected").unwrap().1)
}

#[test]
fn every_tool_is_described_with_exactly_its_arguments() {
    let page = page("tools.md");
    let headings: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`')).collect();
    assert_eq!(headings, TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>());
    for tool in TOOLS {
        let (text, (_, schema)) =
            (section(&page, &format!("`{}`", tool.name)), tool.describe(Front::Ctl));
        let properties = schema["properties"].as_object().unwrap();
        assert_eq!(first_column(text), properties.keys().cloned().collect(), "{}", tool.name);
        for row in rows(text) {
            for name in quoted(row[0]) {
                let required = schema
                    .get("required")
                    .is_some_and(|names| names.as_array().unwrap().contains(&name.clone().into()));
                let kind = format!(
                    "{}{}",
                    properties[&name]["type"].as_str().unwrap(),
                    if required { ", required" } else { "" }
                );
                assert_eq!(row[1], kind, "{} {name}", tool.name);
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn every_field_of_a_real_result_is_described() {
    let (page, oriel) = (page("tools.md"), Instance::open());
    let status_fields = first_column(section(&page, "Status fields"));
    for line in [
        "spawn_session --name a",
        "list_sessions",
        "get_session_status a",
        "run_command a false",
        "read_screen a --attributes",
        "read_screen a --since 1",
        "read_scrollback a",
        "wait_for_events",
        "wait_for a --status idle",
        "send_input a --text x --until x --timeout-ms 0",
        "resize_session a --cols 50 --rows 9",
        "capture_screen a --render-details --inline",
        "export_replay a",
        "read_metadata a",
        "close_session a",
    ] {
        let words: Vec<_> = line.split(' ').collect();
        let (text, result) = (section(&page, &format!("`{}`", words[0])), oriel.ctl(&words));
        let described = quoted(text.split_once("Result:").unwrap().1);
        let entries = ["sessions", "events"].map(|list| &result[list][0]);
        for field in entries
            .into_iter()
            .chain([&result])
            .filter_map(|value| value.as_object())
            .flat_map(|value| value.keys())
        {
            let is_status = text.contains("status fields") && status_fields.contains(field);
            assert!(described.contains(field) || is_status, "{line} gives `{field}`");
        }
    }
}

#[test]
fn every_error_code_is_described() {
    let codes = expected_names(serde_json::from_str::<ErrorCode>("\"?\"").unwrap_err());
    assert_eq!(first_column(section(&page("tools.md"), "Errors")), codes);
}

fn load(text: &str) -> Result<Settings, oriel_config::Error> {
    Settings::load(&Instance::with_settings(text).settings())
}

#[test]
fn every_setting_is_described_with_its_true_default() {
    let page = page("settings.md");
    let tables: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("## `[")?.strip_suffix("]`")).collect();
    let mut top_level = first_column(section(&page, "Sessions"));
    top_level.extend(tables.iter().map(|table| table.split('.').next().unwrap().to_owned()));
    assert_eq!(top_level, expected_names(load("unknown = 1").unwrap_err().message));

    let sections = tables
        .iter()
        .filter(|&&table| table != "keys")
        .map(|table| (format!("[{table}]"), format!("`[{table}]`")));
    for (header, heading) in sections.chain([(String::new(), "Sessions".into())]) {
        let text = section(&page, &heading);
        if !header.is_empty() {
            assert_eq!(
                first_column(text),
                expected_names(load(&format!("{header}\nunknown = 1")).unwrap_err().message),
                "{header}"
            );
        }
        let base =
            if header.contains("providers") { format!("{header}\ncommand = 'a'") } else { header };
        for row in rows(text) {
            // A default in backticks is TOML; any other is a description.
            let Some(default) = row[1].strip_prefix('`').and_then(|rest| rest.strip_suffix('`'))
            else {
                continue;
            };
            let assignment = format!("{} = {default}", row[0].trim_matches('`'));
            assert_eq!(
                load(&format!("{base}\n{assignment}")).unwrap(),
                load(&base).unwrap(),
                "{assignment}"
            );
        }
    }
}

#[test]
fn every_example_of_settings_loads() {
    let page = page("settings.md");
    let examples: Vec<_> = Regex::new("(?s)```toml\n(.*?)```")
        .unwrap()
        .captures_iter(&page)
        .map(|found| load(&found[1]))
        .collect();
    assert!(examples.len() >= 3 && examples.iter().all(Result::is_ok), "{examples:#?}");
}
