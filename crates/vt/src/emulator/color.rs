//! The palette and the default colours, as programs set and query them.

use std::sync::Arc;

use oriel_screen::{ColorOverrides, Rgb};

use super::Emulator;

/// Reads X11's `rgb:r/g/b`, `rgbi:r/g/b` and `#rgb`, with one to four digits for each part.
fn parse(spec: &str) -> Option<Rgb> {
    let number = |digits: &str| {
        let valid = digits.len() <= 4 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        u32::from_str_radix(digits, 16).ok().filter(|_| valid)
    };
    let parts: Option<Vec<u32>> = if let Some(digits) = spec.strip_prefix('#') {
        // These are the high bits of each part, so `#fff` is not quite white.
        let len = Some(digits.len() / 3).filter(|len| len * 3 == digits.len())?;
        let part =
            |index| Some(number(digits.get(index * len..(index + 1) * len)?)? << 8 >> (4 * len));
        (0..3).map(part).collect()
    } else if let Some(parts) = spec.strip_prefix("rgb:") {
        let scale =
            |digits: &str| Some((number(digits)? * 0xffff / ((1 << (4 * digits.len())) - 1)) >> 8);
        parts.split('/').map(scale).collect()
    } else {
        let scale =
            |part: &str| Some((part.parse::<f32>().ok()?.clamp(0.0, 1.0) * 255.0).round() as u32);
        spec.strip_prefix("rgbi:")?.split('/').map(scale).collect()
    };
    let [r, g, b] = parts?.try_into().ok()?;
    Some(Rgb(r as u8, g as u8, b as u8))
}

/// The colour that OSC `number`, from 10 to 12, sets.
fn dynamic(colors: &mut ColorOverrides, number: u32) -> &mut Option<Rgb> {
    match number {
        10 => &mut colors.foreground,
        11 => &mut colors.background,
        _ => &mut colors.cursor,
    }
}

impl Emulator {
    fn report_color(&mut self, name: std::fmt::Arguments<'_>, color: Rgb, end: &str) {
        let Rgb(r, g, b) = color;
        let [r, g, b] = [r, g, b].map(|part| u16::from(part) * 0x101);
        self.outbox.reply(format_args!("\x1b]{name};rgb:{r:04x}/{g:04x}/{b:04x}{end}"));
    }

    /// OSC 4.
    pub(super) fn indexed_colors(&mut self, args: &str, end: &str) {
        let mut args = args.split(';');
        while let (Some(Ok(index)), Some(spec)) = (args.next().map(str::parse), args.next()) {
            if spec == "?" {
                let color = self.colors.indexed.get(&index).copied();
                let color = color.unwrap_or(self.options.palette.indexed(index));
                self.report_color(format_args!("4;{index}"), color, end);
            } else if let Some(color) = parse(spec) {
                Arc::make_mut(&mut self.colors).indexed.insert(index, color);
            }
        }
    }

    /// OSC 104.
    pub(super) fn reset_indexed_colors(&mut self, args: &str) {
        let indexed = &mut Arc::make_mut(&mut self.colors).indexed;
        if args.is_empty() {
            indexed.clear();
        }
        for index in args.split(';').flat_map(str::parse) {
            indexed.remove(&index);
        }
    }

    /// OSC 10 to 12. Further arguments go on to the next number.
    pub(super) fn dynamic_colors(&mut self, first: u32, args: &str, end: &str) {
        for (number, spec) in (first..=12).zip(args.split(';')) {
            if spec == "?" {
                let foreground = self.colors.foreground.unwrap_or(self.options.palette.foreground);
                let color = match number {
                    10 => foreground,
                    11 => self.colors.background.unwrap_or(self.options.palette.background),
                    _ => self.colors.cursor.or(self.options.palette.cursor).unwrap_or(foreground),
                };
                self.report_color(format_args!("{number}"), color, end);
            } else if let Some(color) = parse(spec) {
                self.set_dynamic_color(number, Some(color));
            }
        }
    }

    pub(super) fn set_dynamic_color(&mut self, number: u32, color: Option<Rgb>) {
        *dynamic(Arc::make_mut(&mut self.colors), number) = color;
    }
}
