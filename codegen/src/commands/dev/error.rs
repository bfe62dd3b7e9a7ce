//! Why `dev` cannot serve a library.

use std::io;

use skillbake_files::disk;

use crate::template::bake;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Gate(#[from] crate::error::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("cannot run the server: {0}")]
    Io(#[from] io::Error),
    #[error("cannot bake the library: it fails the gate")]
    FailsGate,
    #[error("cannot bake the library: {0}")]
    Names(#[from] crate::emit::SameHash),
    #[error("cannot bake the library: {0}")]
    Bake(#[from] bake::Error),
    #[error("the config now names a search model, which needs another server; start `dev` again")]
    NewModel,
    #[error("the server has stopped; its message is above")]
    ServerEnded,
}
