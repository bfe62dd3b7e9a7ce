//! Output: colour on a terminal and none in a pipe, progress, and calm at a closed pipe.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::ColorChoice;
use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

/// The most columns that a line of progress takes.
const LINE: usize = 60;

/// When progress may next be shown, and whether a line of it is on the screen.
static PROGRESS: Mutex<(Option<Instant>, bool)> = Mutex::new((None, false));

/// Whether standard output takes colour.
pub fn color() -> bool {
    anstream::stdout().current_choice() != ColorChoice::Never
}

/// Writes a result to standard output. A reader that has seen enough is no error.
pub fn print(text: &str) -> Result<()> {
    clear_progress();
    let mut out: Box<dyn Write> =
        if color() { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

/// Writes the last result of a command that has succeeded.
pub fn finish(text: &str) -> Result<ExitStatus> {
    print(text)?;
    Ok(ExitStatus::Success)
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    clear_progress();
    let _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}

/// Shows how far work has come, once it has gone on for long enough to make one wonder.
pub fn progress(doing: &str, count: usize) {
    let Ok(mut state) = PROGRESS.lock() else { return };
    let now = Instant::now();
    let pause = |on_terminal| {
        now + Duration::from_millis(if io::stderr().is_terminal() { on_terminal } else { 5000 })
    };
    if now < *state.0.get_or_insert_with(|| pause(500)) {
        return;
    }
    let in_place = io::stderr().is_terminal();
    *state = (Some(pause(100)), in_place);
    let _ = write!(
        io::stderr(),
        "{}{doing}… {count}{}",
        if in_place { "\r" } else { "" },
        if in_place { "    " } else { "\n" }
    );
}

/// Names the step that is under way, on a terminal only. The next output takes its place.
pub fn step(doing: &str) {
    if !io::stderr().is_terminal() {
        return;
    }
    clear_progress();
    if let Ok(mut state) = PROGRESS.lock() {
        state.1 = true;
        let _ = write!(io::stderr(), "{doing:.*}… ", LINE - 2);
    }
}

pub fn clear_progress() {
    if PROGRESS.lock().is_ok_and(|mut state| std::mem::take(&mut state.1)) {
        let _ = write!(io::stderr(), "\r{:LINE$}\r", "");
    }
}
