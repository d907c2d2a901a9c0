//! Turns recordings and other tools' coverage into per-test records.

pub mod recording;
