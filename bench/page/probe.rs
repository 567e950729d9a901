//! Takes times inside the page, so that WebDriver's own delays do not count.

use serde_json::json;

use crate::harness::Page;

/// A moment is taken once the frame that shows it has been painted.
const SCRIPT: &str = "const probe = window.probe = {tasks: [], keys: [], moments: {}};
    const painted = then => requestAnimationFrame(() => {
        const {port1, port2} = new MessageChannel();
        port1.onmessage = () => then(performance.now());
        port2.postMessage(null);
    });
    new PerformanceObserver(list => probe.tasks.push(...list.getEntries().map(e => e.duration)))
        .observe({type: 'longtask'});
    addEventListener('keydown', key => painted(now => probe.keys.push(now - key.timeStamp)), true);
    addEventListener('drop', drop => {
        const moments = probe.moments = {};
        const reach = name => painted(now => moments[name] ??= now - drop.timeStamp);
        const observer = new MutationObserver(() => {
            if (!document.querySelector('.inspect svg[data-kernel]')) return;
            reach('drawn');
            if (document.querySelector('[role=progressbar]')) return;
            reach('listed');
            observer.disconnect();
        });
        observer.observe(document.body, {subtree: true, childList: true});
    }, true)";

pub struct Probe<'a>(&'a Page);

impl<'a> Probe<'a> {
    pub fn install(page: &'a Page) -> Self {
        page.run::<()>(SCRIPT, json!([]));
        // Nobody drops a file in the instant that a browser starts.
        std::thread::sleep(std::time::Duration::from_secs(2));
        Self(page)
    }

    /// From the last drop.
    pub fn seconds_until(&self, moment: &str) -> f64 {
        let script = "return new Promise(done =>
            setTimeout(() => done(window.probe.moments[arguments[0]] ?? null), 300))";
        let ask = || self.0.run::<Option<f64>>(script, json!([moment]));
        crate::harness::poll(|| ask().ok_or_else(|| format!("never {moment}"))) / 1000.0
    }

    /// Of `tasks` or `keys` since the last call, in milliseconds.
    pub fn take_longest(&self, list: &str) -> Option<f64> {
        let script = "return new Promise(done =>
            setTimeout(() => done(window.probe[arguments[0]].splice(0)), 300))";
        self.0.run::<Vec<f64>>(script, json!([list])).into_iter().reduce(f64::max)
    }
}
