//! Splits a stream of bytes into numbered lines, as they become whole.

use crate::limits;

pub struct Lines {
    decoder: encoding_rs::Decoder,
    unfinished: String,
    count: usize,
}

impl Default for Lines {
    fn default() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder(), unfinished: String::new(), count: 0 }
    }
}

impl Lines {
    /// The lines that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<(usize, String)> {
        self.unfinished.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(bytes, &mut self.unfinished, false);
        let whole = self.unfinished.rfind('\n').map_or(0, |at| at + 1);
        let lines: Vec<_> = (self.count + 1..)
            .zip(self.unfinished.drain(..whole).as_str().lines().map(String::from))
            .collect();
        self.count += lines.len();
        // A line this long is refused when it ends, so the rest of it need not be kept.
        self.unfinished.truncate(self.unfinished.floor_char_boundary(4 * limits::LINE_BYTES));
        lines
    }

    /// The last line, if the stream ended without a line break.
    pub fn finish(&mut self) -> Option<(usize, String)> {
        Some((self.count + 1, std::mem::take(&mut self.unfinished))).filter(|(_, line)| !line.is_empty())
    }
}
