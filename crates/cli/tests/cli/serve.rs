//! `kernarg serve`, on a page of two files.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::{fs, thread, time::Duration};

use tempfile::TempDir;

use crate::support::{Run, fixtures, run};

struct Install {
    prefix: TempDir,
    server: Option<Child>,
}

impl Install {
    fn new() -> Self {
        let prefix = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = |name| prefix.path().join(name);
        fs::create_dir_all(path("share/kernarg/site")).and(fs::create_dir(path("bin"))).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_kernarg"), path("bin/kernarg")).unwrap();
        fs::write(path("share/kernarg/site/index.html"), "the page").unwrap();
        fs::write(path("share/kernarg/site/page.wasm"), "its code").unwrap();
        for name in ["share/kernarg/site/notes.txt", "share/kernarg/other.html", "other.html"] {
            fs::write(path(name), "private").unwrap();
        }
        Self { prefix, server: None }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.prefix.path().join("bin/kernarg"));
        command.arg("serve").args(args).current_dir(self.prefix.path());
        command
    }

    /// Gives the address that it prints.
    fn start(&mut self, mut command: Command) -> String {
        let server = self.server.insert(command.stdout(Stdio::piped()).spawn().unwrap());
        BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    }
}

impl Drop for Install {
    fn drop(&mut self) {
        self.server.iter_mut().for_each(|it| drop(it.kill().and_then(|()| it.wait())));
    }
}

fn connect(url: &str) -> TcpStream {
    TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap()
}

fn ask(url: &str, request: &str) -> String {
    let mut stream = connect(url);
    write!(stream, "{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn it_serves_the_page_and_nothing_else() {
    let mut install = Install::new();
    let url = install.start(install.command(&["--port=0"]));
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    // A browser opens connections that it never uses.
    let _idle = connect(&url);
    assert!(ask(&url, "GET /?from=review").ends_with("the page"));
    let code = ask(&url, "GET /page.wasm");
    assert!(code.contains("application/wasm") && code.ends_with("its code"), "{code}");
    assert!(ask(&url, "HEAD /index.html").ends_with("\r\n\r\n"));

    let whole = install.prefix.path().join("other.html").display().to_string();
    for path in ["/notes.txt", "/other.html", "/../other.html", "/%2e%2e/other.html", "/.", &whole]
    {
        let answer = ask(&url, &format!("GET {path}"));
        assert!(answer.starts_with("HTTP/1.1 404") && !answer.contains("private"), "{answer}");
    }
    assert!(ask(&url, "PUT /index.html").starts_with("HTTP/1.1 405"));
}

#[test]
fn links_name_its_default_port() {
    let link = run(&["link", fixtures().join("padded.co").to_str().unwrap()]).ok().stdout;
    let port = link.strip_prefix("http://127.0.0.1:").unwrap().split('/').next().unwrap();
    assert!(run(&["serve", "--help"]).ok().stdout.contains(&format!("[default: {port}]")));
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_address_to_the_desktop() {
    let mut install = Install::new();
    let (bin, opened) = (install.prefix.path().join("bin"), install.prefix.path().join("opened"));
    fs::write(bin.join("xdg-open"), "#!/bin/sh\necho \"$1\" > opened\n").unwrap();
    fs::set_permissions(bin.join("xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = install.command(&["--port=0", "--open"]);
    command.env("PATH", bin);
    let url = install.start(command);
    let read = |_| {
        thread::sleep(Duration::from_millis(50));
        fs::read_to_string(&opened).ok().filter(|text| !text.is_empty())
    };
    assert_eq!((0..600).find_map(read), Some(url + "\n"));
}

#[test]
fn refusals_give_the_way_out() {
    run(&["serve"]).refuses(&["without the page", "./dev serve", "wheel"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let install = Install::new();
    let server = install.command(&["--port", &port]).stderr(Stdio::piped()).spawn().unwrap();
    Run::of(server).refuses(&[&port, "--port"]);
}
