//! The control data of a command in kitty's graphics protocol: `a=T,f=100,i=7`.

/// The value of each key, which is 0 if it was not given. What a key means depends on the action.
#[derive(Clone, Debug)]
pub struct Keys([u32; 64]);

impl Keys {
    /// `None` if it is malformed. Keys that we do not know are skipped.
    pub fn parse(text: &str) -> Option<Self> {
        let mut values = [0; 64];
        for pair in text.split(',').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=')?;
            let (&[key @ b'A'..=b'z'], letters) = (key.as_bytes(), value.as_bytes()) else {
                continue;
            };
            values[usize::from(key - b'A')] = match (key, letters) {
                (b'a' | b'd' | b'o' | b't', &[letter]) => letter.into(),
                (b'a' | b'd' | b'o' | b't', _) => return None,
                (b'z' | b'H' | b'V', _) => value.parse::<i32>().ok()?.cast_unsigned(),
                _ => value.parse().ok()?,
            };
        }
        Some(Self(values))
    }

    pub fn get(&self, key: char) -> u32 {
        self.0[key as usize - usize::from(b'A')]
    }

    /// The value of a key for which 0 means the same as leaving it out.
    pub fn given(&self, key: char) -> Option<u32> {
        Some(self.get(key)).filter(|&value| value != 0)
    }

    pub fn signed(&self, key: char) -> i32 {
        self.get(key).cast_signed()
    }

    pub fn letter(&self, key: char) -> Option<char> {
        self.given(key).and_then(char::from_u32)
    }

    pub fn action(&self) -> char {
        self.letter('a').unwrap_or('t')
    }

    /// Whether the command comes with an image, or names a file that has one.
    pub fn has_data(&self) -> bool {
        matches!(self.action(), 't' | 'T' | 'q' | 'f')
    }

    /// Whether that image is in the command itself.
    pub fn is_direct(&self) -> bool {
        matches!(self.letter('t'), None | Some('d'))
    }

    /// How many bytes the image has, if they are plain pixels.
    pub fn raw_bytes(&self) -> Option<u64> {
        let channels = match (self.get('f'), self.letter('o')) {
            (24, None) => 3,
            (0 | 32, None) => 4,
            _ => return None,
        };
        Some((u64::from(self.get('s')) * u64::from(self.get('v'))).saturating_mul(channels))
    }

    /// Takes the `q` of the last chunk, if that has one.
    pub fn take_quietness(&mut self, last: &Self) {
        self.0[usize::from(b'q' - b'A')] = last.given('q').unwrap_or(self.get('q'));
    }

    /// Whether this can be a later chunk of the command `first`. Programs should leave the other
    /// keys out, but some repeat them.
    pub fn continues(&self, first: &Self) -> bool {
        let agrees = |key| self.given(key).is_none_or(|value| value == first.get(key));
        ['a', 'i', 'I', 'f', 's', 'v'].into_iter().all(agrees)
    }
}
