//! The one name for a site. Derived passwords depend on it, so these rules can never change.

use unicode_normalization::UnicodeNormalization;

/// The most bytes in a site as it is given.
const LONGEST: usize = 8192;

/// The host of an address, or else the whole of a label, in one form and case.
pub fn canonical(site: &str) -> Result<String, &'static str> {
    if site.len() > LONGEST {
        return Err("the site is too long");
    }
    let site = site.trim_start_matches('\u{FEFF}').nfkc().collect::<String>().to_lowercase();
    let site = site.split_whitespace().collect::<Vec<_>>().join(" ");
    let protocol = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c));
    let address = site.split_once("://").filter(|parts| protocol(parts.0)).map(|parts| parts.1);
    let authority = address.unwrap_or(&site).split(['/', '\\', '?', '#']).next().unwrap_or("");
    // `ac/dc shop` and `alice@example.com` are labels, and no part of a label is dropped.
    let name =
        match address.is_some() || (authority.contains('.') && !authority.contains([' ', '@'])) {
            true => host(authority)?,
            false => site,
        };
    if name.is_empty() { Err("the site is empty") } else { Ok(name) }
}

/// `host` or `host:port`, out of `user@www.host.:port`.
fn host(authority: &str) -> Result<String, &'static str> {
    let place = authority.rsplit('@').next().unwrap_or("");
    let (name, port) = match place.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => (name, port),
        _ => (place, ""),
    };
    let name = name.trim_end_matches('.');
    let name = name.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(name);
    // A browser shows `bücher.example`, but copies `xn--bcher-kva.example`.
    let ascii = |label: &str| match label.is_ascii() {
        true => Ok(label.to_owned()),
        false if label.chars().count() > 63 => Err(()),
        false => punycode::encode(label).map(|code| format!("xn--{code}")),
    };
    let labels: Result<Vec<_>, ()> = name.split('.').map(ascii).collect();
    let name = labels.map_err(|()| "the site is not a valid address")?.join(".");
    Ok(if ["", "80", "443"].contains(&port) { name } else { format!("{name}:{port}") })
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn each_site_has_one_name() {
        for (name, spellings) in [
            (
                "example.com",
                &["https://www.Example.com/login", " EXAMPLE.com. ", "ｅxample.com"][..],
            ),
            ("example.com", &["http://me:pw@example.com:80?x#y", "example.com/?to=https://a.b"]),
            ("example.com:8443", &["https://example.com:8443/"]),
            ("mail.example.com", &["www.mail.example.com:443"]),
            ("www.com", &["www.com"]),
            ("xn--bcher-kva.example", &["Bücher.example", "bu\u{308}cher.example/"]),
            ("[::1]", &["http://[::1]/", "http://[::1]:80"]),
            ("ac/dc shop", &["AC/DC  shop"]),
            ("st. mary's/bank", &["St. Mary's/Bank"]),
            ("alice@example.com", &["Alice@example.com"]),
        ] {
            for spelling in spellings {
                assert_eq!(canonical(spelling).as_deref(), Ok(name));
            }
        }
        for empty in ["", " ", "https://", "https:///path"] {
            assert_eq!(canonical(empty), Err("the site is empty"));
        }
    }
}
