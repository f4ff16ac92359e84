//! Every string of the right length, through generated code, at six sizes of alphabet.

use std::collections::HashSet;

use pws_macros::password_scheme;

/// Checks that exactly the `printed` passwords are accepted, and that no typo in one is.
fn check(size: u8, printed: &HashSet<Vec<u8>>, accepts: impl Fn(&[u8]) -> bool) {
    let length = printed.iter().next().unwrap().len();
    let (mut symbols, mut accepted) = (vec![0; length], 0);
    loop {
        if accepts(&symbols) {
            assert!(printed.contains(&symbols), "{symbols:?}");
            accepted += 1;
        }
        let Some(at) = symbols.iter().position(|&symbol| symbol + 1 < size) else { break };
        symbols[..at].fill(0);
        symbols[at] += 1;
    }
    assert_eq!(accepted, printed.len());
    assert!(accepted * 100 <= usize::from(size).pow(length as u32));

    for password in printed {
        let refuses = |change: &dyn Fn(&mut Vec<u8>)| {
            let mut typo = password.clone();
            change(&mut typo);
            assert!(typo == *password || !accepts(&typo), "{password:?} as {typo:?}");
        };
        for at in 0..length {
            refuses(&|typo| typo.swap(at, at.saturating_sub(1)));
            refuses(&|typo| _ = typo.remove(at));
            (0..size).for_each(|symbol| refuses(&|typo| typo[at] = symbol));
        }
        for at in 0..=length {
            (0..size).for_each(|symbol| refuses(&|typo| typo.insert(at, symbol)));
        }
    }
}

macro_rules! exhaustive {
    ($($name:ident: $path:literal, $size:literal symbols, $states:literal states;)*) => {$(
        #[test]
        fn $name() {
            #[password_scheme($path, module = scheme)]
            struct Save;

            let encode = |(x, variant)| Save { x }.encode_symbols_salted(scheme::Salt { variant }).unwrap().to_vec();
            let all = (0..$states).flat_map(|x| (0..4).map(move |variant| (x, variant)));
            let printed: HashSet<_> = all.map(encode).collect();
            assert_eq!(printed.len(), 4 * $states);
            check($size, &printed, |symbols| Save::decode_symbols(symbols).is_ok());
        }
    )*};
}

exhaustive! {
    eight: "schemes/typos/8.pws", 8 symbols, 80 states;
    ten: "schemes/typos/10.pws", 10 symbols, 240 states;
    twenty: "schemes/typos/20.pws", 20 symbols, 300 states;
    twenty_six: "schemes/typos/26.pws", 26 symbols, 100 states;
    thirty_two: "schemes/typos/32.pws", 32 symbols, 81 states;
    sixty_four: "schemes/typos/64.pws", 64 symbols, 600 states;
}
