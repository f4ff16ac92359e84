//! Times reading and cutting sheets, beside decoding their PNG alone, at two sizes.

use std::io::Cursor;
use std::time::Instant;

use image::Rgba;
use pws_pictures::{Colour, Cut, RgbaImage, Sheet, to_png};

const WHITE: Colour = [255; 4];

fn ink(x: u32, y: u32) -> Colour {
    [(x * 7) as u8, (y * 5) as u8, 0, 255]
}

/// A disc in each cell of 40 pixels: 10,000 of them at the full size.
fn disc(x: u32, y: u32) -> bool {
    x.max(y) < 4000 && (x % 40).abs_diff(20).pow(2) + (y % 40).abs_diff(20).pow(2) < 14 * 14
}

fn fastest(mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..3).map(time).fold(f64::MAX, f64::min)
}

fn main() {
    type Painter = fn(u32, u32) -> Colour;
    let sheets: [(&str, u32, Painter); 6] = [
        ("discs on clear", 3, |x, y| if disc(x, y) { ink(x, y) } else { [0; 4] }),
        ("discs on white", 3, |x, y| if disc(x, y) { ink(x, y) } else { WHITE }),
        ("colour noise", 3, |_, _| (fastrand::u32(..) | 0xFF).to_be_bytes()),
        ("sparse noise", 3, |x, y| if fastrand::u8(..) == 0 { ink(x, y) } else { WHITE }),
        ("dense noise", 0, |x, y| if fastrand::u8(..) < 30 { ink(x, y) } else { WHITE }),
        ("lone pixels", 0, |x, y| if (x | y) % 2 == 0 { ink(x, y) } else { WHITE }),
    ];
    fastrand::seed(1);
    println!("sheet            side   frames  decoding ms  all ms  ns/pixel");
    for (name, gap, painter) in sheets {
        for side in [1024, 4096] {
            let png = to_png(&RgbaImage::from_fn(side, side, |x, y| Rgba(painter(x, y))));
            let read = |background| Sheet::read(Cursor::new(&png), background).unwrap();
            let mut frames = 0;
            let decoding = fastest(|| drop(read(Some(WHITE))));
            let all = fastest(|| frames = read(None).cut(Cut::Gap(gap)).len());
            let each = all * 1e6 / f64::from(side * side);
            println!("{name:15} {side:5} {frames:8} {decoding:12.1} {all:7.1} {each:9.1}");
        }
    }
}
