//! The log, on standard error.

use std::io::Write;
use std::sync::OnceLock;

use clap::ValueEnum;
use skillbake_text::visible;

static SETTINGS: OnceLock<(Level, Format)> = OnceLock::new();

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, ValueEnum)]
pub enum Level {
    Off,
    Error,
    #[default]
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn configure(level: Level, format: Format) {
    let _ = SETTINGS.set((level, format));
}

pub fn shows(level: Level) -> bool {
    level <= SETTINGS.get().copied().unwrap_or_default().0
}

/// The message is made only if it will be shown. It must hold no secret.
pub fn write(level: Level, message: impl FnOnce() -> String) {
    if !shows(level) {
        return;
    }
    let (_, format) = SETTINGS.get().copied().unwrap_or_default();
    let time = format!("{:.3}", jiff::Timestamp::now());
    let level = level.to_possible_value().expect("no level is skipped");
    let line = match format {
        Format::Text => format!("{time} {} {}\n", level.get_name(), visible(&message())),
        Format::Json => format!(
            "{}\n",
            serde_json::json!({"time": time, "level": level.get_name(), "message": message()})
        ),
    };
    let _ = std::io::stderr().write_all(line.as_bytes());
}
