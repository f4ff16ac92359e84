//! The formatter.

use pws_grammar::{format, parse, tokens};

use crate::TOUR;
use crate::outline::outline;

#[test]
fn tidy_text_stays() {
    assert_eq!(format(TOUR).unwrap(), TOUR);
    let saved = format!("\u{feff}{}", TOUR.replace('\n', "\r\n"));
    assert_eq!(format(&saved).unwrap(), saved);
    assert_eq!(format(" \n").unwrap(), "");
}

#[test]
fn untidy_text_is_tidied() {
    let text = "\n\n  scheme   a ;  \n\n\n\nstate{\n\n\tlevel:1 ..= 30 ,// why\n  items : flags{a,b},\n\n}
const T=[\n   1,  2,\n  10, 20,\n  ];
encode {\nmove lsb( a,b,\nc )\n->x:u4;\nif a\n&& ! b{\nx+=- 1*f (y) [0]-2;   // one\n                      // two\n// last\n}else{ }\nemit a,\nb;}";
    insta::assert_snapshot!(format(text).unwrap());
}

#[test]
fn faulty_text_is_refused() {
    assert_eq!(format("state { a }").unwrap_err()[0].message, "expected `:`, found `}`");
}

#[test]
fn any_spacing_keeps_its_meaning_and_settles() {
    let mut random = 1u32;
    for _ in 0..12 {
        let mut text = String::new();
        for piece in TOUR.split_inclusive([' ', ',', '(', ')', '[', ']']) {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            text += piece;
            let line = text.rsplit('\n').next().unwrap();
            if line.matches('"').count().is_multiple_of(2)
                && !line.contains("//")
                && !line.contains('\\')
            {
                let gaps = ["  ", "\t", "\n", "\n\n\n      ", " // c\n", "/* c */"];
                text += gaps.get((random >> 27) as usize).unwrap_or(&"");
            }
        }
        let once = format(&text).unwrap();
        assert_eq!(format(&once).unwrap(), once);
        assert_eq!(tokens(&once), tokens(&text));
        assert_eq!(once.matches('/').count(), text.matches('/').count());
        assert_eq!(outline(&parse(&once, 0).unwrap()), outline(&parse(&text, 0).unwrap()));
    }
}
