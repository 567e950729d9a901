//! Runs the commands that the manual and `--help` show, and follows the manual's links.
#![cfg(target_os = "linux")]

mod pages;
mod stage;

use std::fs;

use pages::{Page, repository};
use stage::Stage;

use crate::support::run;

/// What no test runs, and why.
const NOT_RUN: [(&str, &str); 4] = [
    ("./dev test", "it runs the tests"),
    ("./dev build", "`./dev test` starts with it"),
    ("./dev test-gpu gfx90a", "it needs a GPU"),
    ("./dev bench", "it needs an idle machine, and 2 GB of libraries"),
];

/// Commands that build or install Kernarg take minutes, so two scripts in `tests` run them.
fn is_about_the_checkout(command: &str) -> bool {
    ["./dev ", "cargo ", "tar ", "pip "].iter().any(|start| command.starts_with(start))
        && !command.starts_with("./dev emulate")
}

fn without_comment(line: &str) -> &str {
    line.split("  #").next().unwrap().trim()
}

/// `…` on a line of its own stands for any lines, and within a line for any text.
fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], printed) => printed.is_empty(),
        (["…", rest @ ..], _) => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        (_, []) => false,
        ([line, rest @ ..], [first, others @ ..]) => {
            let is_same = match line.split_once('…') {
                Some((start, end)) => first.starts_with(start) && first.ends_with(end),
                None => *line == first.trim_end(),
            };
            is_same && matches(rest, others)
        }
    }
}

fn run_script(stage: &Stage, script: &str) {
    let read = |name| fs::read_to_string(repository().join("tests").join(name)).unwrap();
    let scripts = read("installs.sh") + &read("dev.sh");
    let (elsewhere, here): (Vec<_>, Vec<_>) =
        script.lines().partition(|line| is_about_the_checkout(line));
    for command in elsewhere.into_iter().map(without_comment) {
        let is_exempt = NOT_RUN.iter().any(|(exempt, _)| *exempt == command);
        assert!(is_exempt || scripts.contains(command), "no script in tests/ runs {command}");
    }
    stage.bash(&here.join("\n"));
}

fn run_session(stage: &Stage, session: &str) {
    for step in format!("\n{session}").split("\n$ ").skip(1) {
        let lines: Vec<_> = step.lines().collect();
        let length = lines.iter().position(|line| !line.ends_with('\\')).unwrap() + 1;
        let (command, shown) = (lines[..length].join("\n"), &lines[length..]);
        let printed = stage.bash(&command);
        let printed_lines: Vec<_> = printed.lines().collect();
        assert!(matches(shown, &printed_lines), "`{command}` now prints:\n{printed}");
    }
}

/// The scripts of a GitHub workflow's steps.
fn steps(yaml: &str) -> impl Iterator<Item = &str> {
    let scripts = yaml.split("run: ").skip(1);
    scripts.map(|script| script.trim_start_matches('|').split("\n\n").next().unwrap())
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut count = 0;
    for page in Page::all() {
        println!("{}", page.path.display());
        let stage = Stage::new();
        for (language, text) in &page.blocks {
            match language.as_str() {
                "sh" => run_script(&stage, text),
                "console" => run_session(&stage, text),
                "yaml" => steps(text).for_each(|script| run_script(&stage, script)),
                // `python/tests/test_manual.py` runs these, with the installed package.
                "pycon" | "python" => continue,
                "text" | "json" | "c" | "rust" => {
                    assert!(!text.contains("$ "), "a session must be marked `console`:\n{text}");
                    continue;
                }
                _ => panic!("a block in no known language:\n{text}"),
            }
            count += 1;
        }
    }
    assert!(count > 30, "only {count} blocks were found");
}

#[test]
fn every_help_has_examples_that_run() {
    let top = run(&["--help"]).ok().stdout;
    let list = top.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = list.lines().filter_map(|line| line[2..].split(' ').next());
    let commands: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"confirm"), "{commands:?}");
    let helps = commands.iter().map(|name| run(&[name, "--help"]).ok().stdout);
    for help in helps.chain([top.clone()]) {
        let examples = help.split_once("\nExample").and_then(|(_, rest)| rest.split_once('\n'));
        let (_, examples) = examples.unwrap_or_else(|| panic!("no example in\n{help}"));
        Stage::new().bash(examples);
    }
}

#[test]
fn the_diagrams_are_what_the_command_draws() {
    let stage = Stage::new();
    let script = repository().join("docs/pictures/draw.sh");
    stage.bash(&format!("'{}' drawn", script.display()));
    let drawn: Vec<_> = fs::read_dir(stage.path().join("drawn")).unwrap().flatten().collect();
    assert!(!drawn.is_empty());
    for file in drawn {
        let kept = fs::read(script.with_file_name(file.file_name())).ok();
        assert!(kept == fs::read(file.path()).ok(), "{file:?} is stale: run ./dev pictures");
    }
}

#[test]
fn links_lead_somewhere_and_every_page_is_listed() {
    let pages = Page::all();
    let page_at = |path: &_| pages.iter().find(|page| page.path == *path);
    let mut listed = Vec::new();
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let path = path.canonicalize().unwrap_or_else(|_| panic!("{:?}: {link}", page.path));
            let has_anchor = || page_at(&path).unwrap().anchors.iter().any(|it| it == anchor);
            assert!(anchor.is_empty() || has_anchor(), "{:?}: {link}", page.path);
            if page.path == pages[0].path {
                listed.push(path);
            }
        }
    }
    for page in &pages[1..] {
        assert!(listed.contains(&page.path), "the README does not list {:?}", page.path);
    }
}
