//! A line of output for each line of input, in constant memory.

use std::io::{self, Read, Write};

/// The longest line that is answered; a longer one gets an error.
const LONGEST_LINE: usize = 64 << 20;
/// How much is read at a time.
const CHUNK: usize = 64 << 10;

/// Hands each line that is not blank to `answer`, which appends its reply without a line feed.
/// All replies are sent before more input is awaited, so a line that comes alone is answered at once.
pub fn each(
    input: &mut dyn Read,
    out: &mut dyn Write,
    mut answer: impl FnMut(Result<&str, String>, &mut Vec<u8>),
) -> io::Result<()> {
    let mut reply = |line: Option<&[u8]>, replies: &mut Vec<u8>| {
        let line = match line.map(str::from_utf8) {
            None => Err(format!("this line is longer than {} MB", LONGEST_LINE >> 20)),
            Some(Err(_)) => Err("this line is not UTF-8 text".to_owned()),
            Some(Ok(line)) => Ok(line.trim_start_matches('\u{FEFF}').trim()),
        };
        if line != Ok("") {
            answer(line, replies);
            replies.push(b'\n');
        }
    };
    let (mut chunk, mut replies) = (vec![0; CHUNK], Vec::new());
    // The start of a line that began in an earlier chunk; `None` once it is too long.
    let mut carried = Some(Vec::new());
    loop {
        let len = match input.read(&mut chunk) {
            Ok(0) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result?,
        };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &chunk[..len]) {
            if carried.as_ref().is_some_and(Vec::is_empty) {
                reply(Some(&chunk[start..end]), &mut replies);
            } else {
                carry(&mut carried, &chunk[start..end]);
                reply(carried.as_deref(), &mut replies);
                carried.get_or_insert_default().clear();
            }
            start = end + 1;
            // Short lines can have long replies.
            if replies.len() >= 4 * CHUNK {
                send(&mut replies, out)?;
            }
        }
        carry(&mut carried, &chunk[start..len]);
        send(&mut replies, out)?;
    }
    reply(carried.as_deref(), &mut replies);
    send(&mut replies, out)
}

fn carry(carried: &mut Option<Vec<u8>>, more: &[u8]) {
    match carried {
        Some(line) if line.len() + more.len() <= LONGEST_LINE => line.extend_from_slice(more),
        _ => *carried = None,
    }
}

fn send(replies: &mut Vec<u8>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(replies)?;
    replies.clear();
    out.flush()
}
