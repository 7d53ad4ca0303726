//! What of a feed's settings may leave this browser.
//!
//! A key can be in the login, the query, the fragment or the path, so only the place and `{id}` are kept. The label
//! then says that the address is incomplete, which needs no field of its own in the stored format. Headers keep only their
//! names, and a subscription only the fact that there is one.

use crate::{Feed, Origin, Source};

const INCOMPLETE: &str = " (address incomplete)";
const PLACEHOLDER: &str = "{id}";
/// Words in a path are shorter than this, or have no digit.
const SHORTEST_KEY: usize = 16;

impl Source {
    /// The address of a feed that connects somewhere.
    pub fn address(&self) -> Option<&str> {
        match &self.origin {
            Origin::Feed(feed) if !feed.address.is_empty() => Some(&feed.address),
            _ => None,
        }
    }

    pub fn without_secrets(&self) -> Source {
        let mut shared = self.clone();
        if let Origin::Feed(feed) = &mut shared.origin {
            let (host, address) = public_parts(&feed.address);
            if address != feed.address {
                (shared.label, feed.address) = (host + INCOMPLETE, address);
            }
            feed.headers.iter_mut().map(|(_, value)| value).chain(&mut feed.subscription).for_each(String::clear);
        }
        shared.options.fetched_from.take_if(|address| public_parts(address).1 != *address);
        shared
    }

    /// Whether it came in a link or a file that left out a part of its address.
    pub fn has_incomplete_address(&self) -> bool {
        self.address().is_some() && self.label.ends_with(INCOMPLETE)
    }

    pub fn complete_address(&mut self, address: String) {
        if let Origin::Feed(feed) = &mut self.origin {
            (self.label, feed.address) = (public_parts(&address).0, address);
        }
    }
}

impl Feed {
    /// Whether it came in a link or a file that left out its headers' values or its subscription.
    pub fn lacks_secrets(&self) -> bool {
        self.headers.iter().map(|(_, value)| value).chain(&self.subscription).any(String::is_empty)
    }

    /// All that connecting would send, for a person to see first.
    pub fn sent(&self) -> String {
        let shown = |secret: &String| if secret.is_empty() { "…".to_owned() } else { secret.clone() };
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {}", shown(value)));
        let subscription = self.subscription.iter().map(|message| format!("Sends {}", shown(message)));
        [self.address.clone()].into_iter().chain(headers).chain(subscription).collect::<Vec<_>>().join("\n")
    }
}

pub fn host_of(address: &str) -> String {
    public_parts(address).0
}

/// For a file that came from an address. Its name goes into links, so it must not be a key.
pub fn file_name_of(address: &str) -> String {
    let (host, public) = public_parts(address);
    let last = public.split('?').next().and_then(|place| place.rsplit('/').next());
    last.filter(|name| !["", "…"].contains(name)).map_or(host, str::to_owned)
}

/// The host, and the address without anything that could be a key.
fn public_parts(address: &str) -> (String, String) {
    let (scheme, rest) = address.split_at(address.find("://").map_or(0, |end| end + "://".len()));
    let rest = without_login(rest).split('#').next().unwrap_or_default();
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (host, path) = place.split_at(place.find(['/', '\\']).unwrap_or(place.len()));
    let path: Vec<&str> = path.split('/').map(|part| if may_be_key(part) { "…" } else { part }).collect();
    let resumes = |parameter: &&str| parameter.split_once('=').map_or(*parameter, |(_, value)| value) == PLACEHOLDER;
    let kept: Vec<&str> = query.split('&').filter(resumes).collect();
    let mark = if kept.is_empty() { "" } else { "?" };
    (host.into(), format!("{scheme}{host}{}{mark}{}", path.join("/"), kept.join("&")))
}

fn without_login(rest: &str) -> &str {
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let port = host.rsplit_once(':').filter(|_| !host.ends_with(']')).map_or("", |(_, port)| port);
    // What is no port is the start of a password with a `/` in it. Otherwise a later `@` belongs to the path.
    let is_host = port.bytes().all(|byte| byte.is_ascii_digit());
    if is_host { &rest[authority.len() - host.len()..] } else { rest.rsplit('@').next().unwrap_or_default() }
}

/// A parameter, a UUID, or a long run of letters and digits that is no word.
fn may_be_key(path_part: &str) -> bool {
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let capitals = path_part.bytes().filter(u8::is_ascii_uppercase).count();
    let is_random = path_part.len() >= SHORTEST_KEY && capitals >= 4 && capitals < path_part.len() * 3 / 4;
    let is_hex = path_part.len() >= SHORTEST_KEY && path_part.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    let mut runs = path_part.split(|c: char| !c.is_ascii_alphanumeric());
    let is_parameter = path_part.split(';').any(|it| it.split_once('=').is_some_and(|(_, value)| value != PLACEHOLDER));
    is_parameter || is_random || is_hex || runs.any(|run| run.len() >= SHORTEST_KEY && has_digit(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_place_and_the_placeholder_are_public() {
        for (address, public) in [
            ("wss://ann:sesame@feed.example:8443/live", "wss://feed.example:8443/live"),
            ("wss://ann:se/s@me@feed.example/live", "wss://feed.example/live"),
            ("https://feed.example/live?key=sesame&since={id}&sesame", "https://feed.example/live?since={id}"),
            ("https://feed.example?key=a@sesame&from=sesame:{id}", "https://feed.example"),
            ("https://feed.example#sesame?since={id}", "https://feed.example"),
            ("wss://feed.example/v3/9aa3d95b3bc440fa88ea12eaa4456161/{id}", "wss://feed.example/v3/…/{id}"),
            ("wss://feed.example/123e4567-e89b-12d3-a456-426614174000", "wss://feed.example/…"),
            ("wss://feed.example/v2/xK_pQr-sTuVw_yZabcD", "wss://feed.example/v2/…"),
            ("wss://feed.example/live;session=sesame", "wss://feed.example/…"),
        ] {
            assert_eq!(public_parts(address).1, public);
            assert!(public_parts(address).0.starts_with("feed.example"), "{address}");
        }
    }

    #[test]
    fn a_file_is_not_named_after_a_key() {
        assert_eq!(file_name_of("https://a.example/logs/access.log.gz?key=sesame"), "access.log.gz");
        assert_eq!(file_name_of("https://a.example/export/9aa3d95b3bc440fa88ea12eaa4456161.csv"), "a.example");
        assert_eq!(file_name_of("https://a.example/"), "a.example");
    }

    #[test]
    fn an_address_with_no_secret_stays_whole() {
        for address in [
            "",
            "https://stream.wikimedia.org/v2/stream/recentchange",
            "wss://[::1]/ws/btcusdt@kline_1m",
            "ws://127.0.0.1:9000/?after={id}",
        ] {
            assert_eq!(public_parts(address).1, address);
        }
    }
}
