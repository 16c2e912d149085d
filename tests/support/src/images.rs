//! Images for a session to show.

use crate::Instance;

/// The command of kitty's protocol that is written to `FILE.apc` for the pixels in `FILE`.
const ENCODE: &str =
    r#"{ printf '\033_Ga=T,f=24,%s;' "$2"; base64 "$1"; printf '\033\\'; } >"$1.apc""#;

impl Instance {
    /// Writes RGB pixels that do not compress to the file `name`, and output that shows them to
    /// `NAME.apc`, in ten by two cells. Gives them as RGBA.
    pub fn write_image(&self, name: &str, width: usize, height: usize) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(name.bytes().map(u64::from).sum());
        let mut rgb = vec![0; 3 * width * height];
        random.fill(&mut rgb);
        let path = self.write(name, &rgb);
        let keys = format!("s={width},v={height},c=10,r=2");
        crate::run(self.program("sh").args(["-c", ENCODE, "sh"]).arg(path).arg(keys)).success();
        rgb.chunks(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect()
    }
}
