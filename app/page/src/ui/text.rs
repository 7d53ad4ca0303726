//! The few numbers that the page formats itself. Those of the data come formatted from the worker.

pub use podium_protocol::words::length as duration;

/// `48,210`
pub fn grouped(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1000), large % 1000),
    }
}

/// `1 row`, `48,210 rows`
pub fn counted(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `12 kB`, `1,200 MB`
pub fn size(bytes: u64) -> String {
    if bytes < 1 << 20 {
        format!("{} kB", grouped(bytes.div_ceil(1 << 10)))
    } else {
        format!("{} MB", grouped(bytes >> 20))
    }
}

/// A fraction as a CSS length.
pub fn percent(fraction: f64) -> String {
    format!("{:.3}%", fraction * 100.0)
}

pub fn css_colour(colour: u32) -> String {
    format!("#{colour:06x}")
}
