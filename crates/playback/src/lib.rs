//! From recordings and screens to text, pictures and verdicts: all that `oriel replay` does.
//!
//! [`play`] reads an [`Input`] once, up to a [`Moment`], and gives the screen there. On the way it
//! can write a [`Listing`], an animation and frames. [`Masks`] blank what differs from run to run,
//! [`Pictures`] draws a screen, and a [`Golden`] compares either form with a file.
//!
//! ```
//! use oriel_playback::{Input, Mask, Masks, Moment, Options, play};
//!
//! # let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../replays/vim.cast").as_ref();
//! let options = Options {
//!     at: Some(Moment::Marker("selected".into())),
//!     masks: Masks(vec![Mask::pattern(r"\d")?]),
//!     ..Options::default()
//! };
//! let played = play(&mut Input::new(file, None), &options, &mut std::io::sink(), &mut |_| {})?;
//! assert!(played.screen.text().contains("let answer =   *  ;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compression;
mod error;
mod frames;
mod golden;
mod input;
mod mask;
mod moment;
pub mod named_files;
pub mod output_file;
mod picture;
mod play;
mod read_ahead;
mod scrollback;
mod text;
mod time;
mod timeline;

pub use error::Error;
pub use frames::FrameOptions;
pub use golden::{Actual, Golden, GoldenMode, text_diff};
pub use input::{Input, Progress, Survey};
pub use mask::{Area, Mask, Masks};
pub use moment::{Moment, Stop};
pub use picture::{PictureOptions, Pictures};
pub use play::{Listing, Options, Played, play};
pub use text::{Detail, is_blank, screen_text};
pub use time::parse_time;
pub use timeline::TimelineFormat;
