//! Notes Ctrl-C and other signals to end, so that a run can end its tools first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::flag;

/// While one exists, a signal to end is noted instead of obeyed: the tools are in a process group of their own, which
/// the signal does not reach.
pub(super) struct Interrupt(&'static Signals);

struct Signals {
    received: Arc<AtomicBool>,
    obeyed: Arc<AtomicBool>,
    catchers: Mutex<usize>,
}

impl Interrupt {
    pub fn catch() -> Interrupt {
        static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
            let signals = Signals { received: Arc::default(), obeyed: Arc::default(), catchers: Mutex::new(0) };
            let endings = signal_hook::consts::TERM_SIGNALS.iter();
            #[cfg(unix)]
            let endings = endings.chain(&[signal_hook::consts::SIGHUP]);
            for &signal in endings {
                // These fail only for signals that cannot be caught.
                _ = flag::register_conditional_default(signal, Arc::clone(&signals.obeyed));
                _ = flag::register(signal, Arc::clone(&signals.received));
            }
            signals
        });
        let interrupt = Interrupt(&SIGNALS);
        interrupt.count(1);
        interrupt
    }

    pub fn has_come(&self) -> bool {
        self.0.received.load(Ordering::SeqCst)
    }

    fn count(&self, change: isize) {
        let mut catchers = self.0.catchers.lock().unwrap_or_else(PoisonError::into_inner);
        *catchers = catchers.saturating_add_signed(change);
        self.0.obeyed.store(*catchers == 0, Ordering::SeqCst);
        self.0.received.fetch_and(*catchers > 0, Ordering::SeqCst);
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.count(-1);
    }
}
