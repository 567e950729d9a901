//! Lends each test a new tab in a browser that is already running, since starting one takes seconds.

use std::ops::Deref;
use std::sync::Mutex;
use std::thread;

use fantoccini::{Client, error::CmdError};

use super::driver::{Browser, Session};

const HEIGHT: u32 = 900;

/// A browser and the width of its window.
type Kind = (Browser, u32);

static IDLE: Mutex<Vec<(Kind, Session)>> = Mutex::new(Vec::new());

pub struct Tab {
    kind: Kind,
    session: Option<Session>,
}

impl Tab {
    pub fn open(browser: Browser, width: u32) -> Self {
        let kind = (browser, width);
        let idle = IDLE.lock().unwrap().extract_if(.., |(idle, _)| *idle == kind).next();
        let session = idle.map_or_else(|| Session::start(browser, width, HEIGHT), |(_, it)| it);
        Self { kind, session: Some(session) }
    }
}

impl Deref for Tab {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session.as_ref().unwrap()
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        // A test that failed may have left its browser in any state.
        let Some(session) = self.session.take().filter(|_| !thread::panicking()) else { return };
        session.runtime.block_on(replace_tab(&session.client)).unwrap();
        IDLE.lock().unwrap().push((self.kind, session));
    }
}

async fn replace_tab(client: &Client) -> Result<(), CmdError> {
    // A later server may get the same port, and so the same storage.
    client.execute("if (location.host) localStorage.clear()", vec![]).await?;
    let next = client.new_window(true).await?;
    client.close_window().await?;
    client.switch_to_window(next.handle).await
}
