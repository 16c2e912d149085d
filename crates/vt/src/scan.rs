//! Finds where a run of text ends.

/// One bit for each byte of `block` that is a control, and one for each that is not ASCII.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn classify(block: &[u8; 16]) -> (u64, u64) {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the load reads exactly `block`.
    let (controls, high) = unsafe {
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        let c0 = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1f)), bytes);
        let del = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x7f));
        (_mm_movemask_epi8(_mm_or_si128(c0, del)), _mm_movemask_epi8(bytes))
    };
    (controls as u16 as u64, high as u16 as u64)
}

#[cfg(not(target_arch = "x86_64"))]
use classify_by_word as classify;

/// Like `classify`, for any processor.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn classify_by_word(block: &[u8; 16]) -> (u64, u64) {
    const ONES: u64 = u64::MAX / 255;
    const HIGH: u64 = ONES * 0x80;
    let gather = |word: u64| (word & HIGH).wrapping_mul(0x0002_0408_1020_4081) >> 56;
    let (words, _) = block.as_chunks();
    words.iter().rev().fold((0, 0), |(controls, high), word| {
        let word = u64::from_le_bytes(*word);
        // Adding one, modulo 128, puts DEL and the C0 controls below 0x21.
        let shifted = ((word & !HIGH) + ONES) & !HIGH;
        let found = !((shifted + ONES * (0x80 - 0x21)) | word);
        (controls << 8 | gather(found), high << 8 | gather(word))
    })
}

/// The length of the text before the first control, and whether that text is ASCII.
///
/// It looks at 64 bytes at a time, so that most runs end without a mispredicted branch.
#[inline(always)]
pub fn scan_text(bytes: &[u8]) -> (usize, bool) {
    let (blocks, tail) = bytes.as_chunks::<64>();
    let mut seen = 0;
    for (index, block) in blocks.iter().enumerate() {
        let parts = block.as_chunks().0.iter().rev().map(classify);
        let (controls, high) = parts.fold((0, 0), |(a, b), (c, d)| (a << 16 | c, b << 16 | d));
        if controls != 0 {
            seen |= high & (controls ^ (controls - 1));
            return (index * 64 + controls.trailing_zeros() as usize, seen == 0);
        }
        seen |= high;
    }
    let len = tail.iter().position(u8::is_ascii_control).unwrap_or(tail.len());
    (blocks.len() * 64 + len, seen == 0 && tail[..len].is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_classed_right_in_every_place() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (byte, place) in (0..=255).flat_map(|byte| (0..16).map(move |place| (byte, place))) {
            let mut block = [0; 16].map(|_| rng.u8(..));
            block[place] = byte;
            let bits = |test: fn(&u8) -> bool| {
                block.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(test(byte)))
            };
            let expected = (bits(u8::is_ascii_control), bits(|byte| !byte.is_ascii()));
            assert_eq!((classify(&block), classify_by_word(&block)), (expected, expected));
        }
    }
}
