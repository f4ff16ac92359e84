//! Generated Rust beside codecs that were written by hand.

use crate::baselines::{Baseline, dq1, faxanadu, metroid, mmx, punch_out};
use crate::codecs::COLUMNS;
use crate::inputs::{Inputs, Loaded, texts};
use crate::table::{self, with_ratio};
use crate::timing::{self, Case};

fn cases<B: Baseline>(inputs: &Inputs) -> [Case<'_>; 4] {
    let saves: Vec<_> = inputs.saves.iter().map(|(state, salt)| B::save(state, salt)).collect();
    for (save, password) in saves.iter().zip(&inputs.valid) {
        assert_eq!(B::encode(save).ok().as_ref().map(AsRef::as_ref), Some(&password[..]));
    }
    let [valid, invalid, messy] = [&inputs.valid, &inputs.invalid, &inputs.messy]
        .map(|all| Case::new(texts(all), |text| B::decode(text)));
    [Case::new(saves, B::encode), valid, invalid, messy]
}

/// Prints the five hand-written codecs.
pub fn handwritten(schemes: &[Loaded]) {
    type Cases = for<'a> fn(&'a Inputs) -> [Case<'a>; 4];
    fn entry<B: Baseline>() -> (&'static str, Cases) {
        (B::NAME, cases::<B>)
    }
    let baselines = [
        entry::<mmx::Mmx>(),
        entry::<metroid::Metroid>(),
        entry::<dq1::Dq1>(),
        entry::<faxanadu::Faxanadu>(),
        entry::<punch_out::PunchOut>(),
    ];
    let about = "Nanoseconds a call for careful hand-written Rust with the same text handling, \
        and how many times as fast generated Rust is.";
    table::begin("Beside hand-written Rust", about, &COLUMNS);
    let (mut products, mut count) = ([1.0; 4], 0.0);
    for (name, cases) in baselines {
        let Some(scheme) = schemes.iter().find(|scheme| scheme.subject.name == name) else {
            continue;
        };
        let generated = (scheme.subject.cases)(&scheme.inputs);
        let times = timing::least(cases(&scheme.inputs).into_iter().chain(generated));
        let ratio = |at: usize| times[at] / times[at + 4];
        table::row(&scheme.label(), (0..4).map(|at| with_ratio(times[at], ratio(at))));
        (products, count) = (std::array::from_fn(|at| products[at] * ratio(at)), count + 1.0);
    }
    table::row(
        "geometric mean",
        products.map(|product: f64| format!("{:.2}x", product.powf(1.0 / count))),
    );
}

/// Prints Mega Man X through every technique, on twelve plain digits.
pub fn digits(schemes: &[Loaded]) {
    let Some(scheme) = schemes.iter().find(|scheme| scheme.subject.name == "mmx") else { return };
    let undashed = |all: &[Vec<u8>]| -> Vec<Vec<u8>> {
        texts(all).iter().map(|text| text.replace('-', "").into_bytes()).collect()
    };
    let Inputs { key, saves, valid, invalid, .. } = &scheme.inputs;
    let (valid, invalid) = (undashed(valid), undashed(invalid));
    let inputs =
        Inputs { key: key.clone(), saves: saves.clone(), valid, invalid, messy: Vec::new() };
    let plain = Loaded { inputs, ..Loaded::new(scheme.subject) };

    let saves: Vec<_> = saves.iter().map(|(state, salt)| mmx::Mmx::save(state, salt)).collect();
    let [valid, invalid] = [&plain.inputs.valid, &plain.inputs.invalid].map(|all| {
        all.iter().map(|digits| digits[..].try_into().unwrap()).collect::<Vec<mmx::Password>>()
    });
    let (mut names, mut cases) = (vec!["generated Rust", "the interpreter"], Vec::new());
    cases.extend((plain.subject.cases)(&plain.inputs).into_iter().take(3));
    cases.extend(crate::codecs::interpreted(&plain).into_iter().take(3));
    macro_rules! codec {
        ($name:literal, $module:ident) => {
            names.push($name);
            cases.push(Case::new(&saves, |&(state, salt)| mmx::$module::encode(state, salt)));
            cases.extend([&valid, &invalid].map(|all| Case::new(all, mmx::$module::decode)));
        };
    }
    codec!("hand-written, on packed integers", handwritten);
    codec!("hand-written, with fused tables", fused);
    #[cfg(feature = "peers")]
    codec!("deku", with_deku);

    let about = "Nanoseconds a call on twelve plain digits, and how many times as long as \
        generated Rust takes. The last rows handle no text: they take and give an array.";
    table::begin("Mega Man X by technique", about, &["Codec", "encode", "decode", "reject"]);
    let times = timing::least(cases);
    for (name, row) in names.iter().zip(times.chunks(3)) {
        table::row(name, (0..3).map(|at| with_ratio(row[at], row[at] / times[at])));
    }
}
