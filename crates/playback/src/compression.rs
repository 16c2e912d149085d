//! Recordings that are compressed with zstd or gzip, which their first bytes tell.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub type Stream = Box<dyn Read + Send>;

/// What `stream` holds, decompressed if need be.
pub fn decompressed(mut stream: Stream) -> io::Result<Stream> {
    let mut magic = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut magic)?;
    let whole: Stream = Box::new(Cursor::new(magic.clone()).chain(stream));
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
        // The second is a frame to be skipped, with which parallel compressors begin.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(ZstdFrames { source: BufReader::new(whole), decoder: FrameDecoder::new() })
        }
        _ => whole,
    })
}

/// A zstd file of any number of frames, as appending to a recording makes it. The library decodes
/// one frame at a time.
struct ZstdFrames {
    source: BufReader<Stream>,
    decoder: FrameDecoder,
}

impl Read for ZstdFrames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.decoder.decode_blocks(&mut self.source, one_block).map_err(damaged)?;
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.begin_frame()?;
            }
        }
        self.decoder.read(buffer)
    }
}

impl ZstdFrames {
    fn begin_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.source) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink()).map(drop)
            }
            result => result.map_err(damaged),
        }
    }
}

fn damaged(error: FrameDecoderError) -> io::Error {
    io::Error::other(format!("its zstd data is damaged or cut off ({error})"))
}
