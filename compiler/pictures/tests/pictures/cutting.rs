use std::io::Cursor;

use image::Rgba;
use pws_pictures::{Colour, Cut, Error, Frame, RgbaImage, Sheet, preview, to_png};

const WHITE: Colour = [255; 4];
const RED: Colour = [255, 0, 0, 255];

/// `#` is red, `+` half-clear blue, `.` white, and a space clear with a colour hidden in it.
fn sheet(rows: &[&str]) -> Sheet {
    let image = RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, |x, y| {
        Rgba(match rows[y as usize].as_bytes()[x as usize] {
            b'#' => RED,
            b'+' => [0, 0, 255, 128],
            b'.' => WHITE,
            _ => [x as u8, y as u8, 7, 0],
        })
    });
    Sheet::read(Cursor::new(to_png(&image)), None).unwrap()
}

fn cut(sheet: &Sheet, cut: Cut) -> Vec<[u32; 4]> {
    sheet.cut(cut).iter().map(|frame| [frame.x, frame.y, frame.width, frame.height]).collect()
}

#[test]
fn the_gap_joins_pieces_and_the_edges_are_kept() {
    let sheet = sheet(&["#..#....#", ".........", "........#"]);
    assert_eq!(sheet.background(), WHITE);
    assert_eq!(cut(&sheet, Cut::Gap(1)), [[0, 0, 1, 1], [3, 0, 1, 1], [8, 0, 1, 3]]);
    assert_eq!(cut(&sheet, Cut::Gap(2)), [[0, 0, 4, 1], [8, 0, 1, 3]]);
    assert_eq!(cut(&sheet, Cut::Gap(u32::MAX)), [[0, 0, 9, 3]]);
}

#[test]
fn clear_pixels_are_background_and_alpha_is_kept() {
    let sheet = sheet(&["     ", " #+  ", " +   "]);
    let frames = sheet.cut(Cut::Gap(0));
    assert_eq!(frames, [Frame { x: 1, y: 1, width: 2, height: 2 }]);
    let alphas: Vec<_> = sheet.picture(frames[0]).pixels().map(|pixel| pixel[3]).collect();
    assert_eq!(alphas, [255, 128, 128, 0]);
}

#[test]
fn plain_sprites_may_outnumber_a_clear_background() {
    assert_eq!(cut(&sheet(&["### ###", "### ###"]), Cut::Gap(0)), [[0, 0, 3, 2], [4, 0, 3, 2]]);
}

#[test]
fn rows_survive_uneven_tops_and_a_tall_frame() {
    let sheet = sheet(&["....#.#", "#.#.#.#", "#.#...#", "......#", "..#...#", "#.#...#"]);
    let corners: Vec<_> = cut(&sheet, Cut::Gap(0)).iter().map(|f| (f[0], f[1])).collect();
    assert_eq!(corners, [(0, 1), (2, 1), (4, 0), (6, 0), (0, 5), (2, 4)]);
}

#[test]
fn a_grid_keeps_empty_cells_before_the_last_drawn_one() {
    let sheet = sheet(&[".........", ".#......#", ".........", "..#......"]);
    let cells = cut(&sheet, Cut::Grid { cell: (2, 1), margin: 1, spacing: 1 });
    assert_eq!(cells, [[1, 1, 2, 1], [4, 1, 2, 1], [7, 1, 2, 1], [1, 3, 2, 1]]);
    for cell in [(0, 0), (10, 1), (u32::MAX, u32::MAX)] {
        assert_eq!(sheet.cut(Cut::Grid { cell, margin: 0, spacing: 0 }), []);
    }
}

/// The definition: merge any two boxes within the gap, until none are.
fn merge_pairs(mut boxes: Vec<[u32; 4]>, gap: u32) -> Vec<[u32; 4]> {
    let near =
        |a: [u32; 4], b: [u32; 4]| (0..2).all(|i| a[i].max(b[i]) <= a[i + 2].min(b[i + 2]) + gap);
    let mut apart: Vec<[u32; 4]> = Vec::new();
    while let Some(a) = boxes.pop() {
        match apart.iter().position(|&b| near(a, b)).map(|at| apart.swap_remove(at)) {
            Some(b) => boxes.push([a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]),
            None => apart.push(a),
        }
    }
    apart.iter().map(|&[x, y, right, bottom]| [x, y, right - x, bottom - y]).collect()
}

#[test]
fn noise_is_merged_as_the_definition_says() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut counts = std::collections::BTreeSet::new();
    for _ in 0..400 {
        let (gap, rarity) = (random.u32(0..4), random.u32(3..60));
        let pixel = |_, _| Rgba(if random.u32(0..rarity) == 0 { RED } else { WHITE });
        let image = RgbaImage::from_fn(40, 30, pixel);
        let red = image.enumerate_pixels().filter(|pixel| pixel.2.0 == RED);
        let mut expected = merge_pairs(red.map(|(x, y, _)| [x, y, x + 1, y + 1]).collect(), gap);
        let mut found = cut(&Sheet::new(image, None), Cut::Gap(gap));
        expected.sort_unstable();
        found.sort_unstable();
        assert_eq!(found, expected, "gap {gap}");
        counts.insert(found.len());
    }
    assert!(counts.len() > 30, "the sheets vary");
}

#[test]
fn other_files_and_huge_pictures_are_refused() {
    let read = |bytes: &[u8]| Sheet::read(Cursor::new(bytes), None).unwrap_err();
    let png = to_png(&RgbaImage::new(64, 64));
    for bytes in [&b""[..], b"scheme mmx;", &png[..png.len() / 2]] {
        assert!(matches!(read(bytes), Error::Unreadable(_)));
    }
    // The same file, with a header that claims 100,000 pixels each way.
    let mut huge = png;
    huge[16..24].copy_from_slice([100_000u32.to_be_bytes(); 2].as_flattened());
    let sum = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&sum.to_be_bytes());
    assert!(matches!(read(&huge), Error::TooLarge(100_000, 100_000)));
}

#[test]
fn the_preview_enlarges_and_outlines() {
    let sheet = sheet(&["......", ".##...", ".##...", "......"]);
    let image = preview(&sheet, &sheet.cut(Cut::Gap(0)));
    assert_eq!(image.dimensions(), (6 * 36, 4 * 36));
    assert_eq!((image[(80, 80)].0, image[(108, 80)].0), (RED, WHITE));
    assert!(![RED, WHITE].contains(&image[(107, 80)].0));
}
