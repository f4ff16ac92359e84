//! `pwsc derive`

mod site;
mod version1;

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use pws_runtime::schema::Value;
use zeroize::Zeroizing;

use crate::exit::{Result, Stop};
use crate::{load, terminal};
use version1::{Account, Draws};

/// The most bytes in a master password.
const LONGEST_MASTER: usize = 4096;
/// How many passwords are drawn to find one that meets a scheme's own rules.
const MOST_DRAWS: usize = 10_000;

/// Derive a site's password from a master password
///
/// The master password comes from a hidden prompt, or from standard input if that is no terminal.
/// Choose a strong one: a site that leaks your password there lets anyone test guesses offline.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc derive site-password --site example.com
  pwsc derive site-password --site https://www.example.com/login --name alice --counter 2
  pwsc derive pin.pws --site \"my bank\"")]
pub struct Args {
    /// A scheme with a policy, such as the bundled site-password
    scheme: PathBuf,
    /// The site's address, or any label
    #[arg(long)]
    site: String,
    /// Your name at that site, if you have several
    #[arg(long, default_value = "", hide_default_value = true)]
    name: String,
    /// Raise it when the site needs a new password
    #[arg(long, value_name = "N", default_value_t = 1)]
    counter: u32,
    // Taken here because the parser would quote it, and it may be the master password.
    #[arg(hide = true)]
    stray: Vec<std::ffi::OsString>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    if !args.stray.is_empty() {
        return Err(Stop::usage(
            "unexpected argument; the master password is read only from the prompt or standard \
             input, and a site or name with spaces needs quotes",
        ));
    }
    let scheme = load::scheme(&args.scheme)?.scheme;
    let (Some(policy), Some(text)) = (&scheme.policy, &scheme.text) else {
        return Err(Stop::no(format_args!(
            "`{}` has no `policy` block; the bundled `site-password` has one",
            scheme.name
        )));
    };
    let site = site::canonical(&args.site).map_err(Stop::usage)?;
    let master = match io::stdin().is_terminal() {
        true => prompt(&site)?,
        false => read_line()?,
    };
    if master.trim().is_empty() {
        return Err(Stop::no("the master password is empty"));
    }
    let account = Account { site: &site, name: &args.name, counter: args.counter };
    let draws = Draws::new(master, &account, policy);

    let key = Value::initial(&scheme.types()[2]);
    let allowed = draws.take(MOST_DRAWS).find(|symbols| scheme.decode(symbols, &key).is_ok());
    let symbols = allowed.ok_or_else(|| {
        Stop::no(format_args!("the scheme's rules refuse all of {MOST_DRAWS} passwords drawn"))
    })?;
    Ok(writeln!(out, "{}", text.print(&symbols))?)
}

fn prompt(site: &str) -> Result<Zeroizing<String>> {
    let question = format!("Master password for {}: ", terminal::safe(site));
    let master = rpassword::prompt_password(question).map(Zeroizing::new)?;
    if master.len() > LONGEST_MASTER { Err(too_long()) } else { Ok(master) }
}

/// The one line on standard input, without a byte-order mark or its ending.
fn read_line() -> Result<Zeroizing<String>> {
    // The buffer never moves, and reads this large bypass the standard library's own buffer, so
    // no copy is left unwiped.
    let mut buffer = Zeroizing::new(vec![0; 1 << 16]);
    let mut len = 0;
    while len <= 2 * LONGEST_MASTER {
        match io::stdin().read(&mut buffer[len..])? {
            0 => break,
            count => len += count,
        }
    }
    if len > 2 * LONGEST_MASTER {
        return Err(too_long());
    }
    let text = str::from_utf8(&buffer[..len]);
    let text = text.map_err(|_| Stop::no("the master password is not UTF-8 text"))?;
    let line = text.trim_start_matches('\u{FEFF}').trim_matches(['\r', '\n']);
    match line {
        _ if line.contains(['\r', '\n']) => Err(Stop::no("the master password must be one line")),
        _ if line.len() > LONGEST_MASTER => Err(too_long()),
        _ => Ok(Zeroizing::new(line.to_owned())),
    }
}

fn too_long() -> Stop {
    Stop::no(format_args!("the master password is longer than {LONGEST_MASTER} bytes"))
}
