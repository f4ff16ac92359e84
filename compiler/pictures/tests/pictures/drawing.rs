use std::collections::HashSet;

use image::Rgba;
use pws_pictures::{Error, Face, Layout, Pictures, RgbaImage, draw};

fn lettered(text: &str, line: Option<usize>) -> Layout {
    let group = |group: &str| group.chars().map(|c| Face::Text(c.into())).collect();
    Layout::Groups { groups: text.split(' ').map(group).collect(), line }
}

fn image(layout: &Layout) -> RgbaImage {
    draw(layout, &Pictures::default()).unwrap().to_image().unwrap()
}

#[test]
fn every_symbol_has_lettering_of_its_own() {
    // The last is what the font draws for a character that it lacks.
    let symbols = "0OoIl1?-あぱばアー♠♥♦♣●■▲★☆↑↓←→é🗝\u{FFFD}";
    let drawn = |c: char| image(&lettered(&c.to_string(), None)).into_raw();
    assert_eq!(symbols.chars().map(drawn).collect::<HashSet<_>>().len(), symbols.chars().count());
}

#[test]
fn lines_break_between_groups() {
    let size = |text, line| image(&lettered(text, line)).dimensions();
    assert_eq!(size("1234 5678 1234", None).1, size("1", None).1);
    assert_eq!(size("12345 12345 12345 12345", None).0, size("12345 12345", None).0);
    assert_eq!(size("1234 5678", Some(6)), size("12345678", Some(4)));
}

#[test]
fn a_grid_shows_which_cell_is_marked() {
    let grid = |marked: usize| {
        let cells = (0..4).map(|i| if i == marked { Face::Dot } else { Face::Blank }).collect();
        let labels = |a: &str, b: &str| vec![a.to_owned(), b.to_owned()];
        image(&Layout::Grid { rows: labels("A", "B"), columns: labels("1", "2"), cells })
    };
    let empty = grid(4);
    let corner = |marked| {
        let image = grid(marked);
        let changed = image.enumerate_pixels().find(|&(x, y, pixel)| empty[(x, y)] != *pixel);
        changed.map(|(x, y, _)| (x, y)).unwrap()
    };
    let [a1, a2, b1, b2] = [0, 1, 2, 3].map(corner);
    assert!(a1.0 < a2.0 && a1.1 < b1.1);
    assert_eq!((a2.1, b1.0, b2), (a1.1, a1.0, (a2.0, b1.1)));
}

#[test]
fn pictures_are_drawn_and_embedded_once() {
    let green = Rgba([0, 200, 0, 255]);
    let pictures =
        Pictures { images: vec![RgbaImage::from_pixel(5, 7, green)], ..Pictures::default() };
    let layout = Layout::Groups { groups: vec![vec![Face::Picture(0); 3]], line: None };
    let mut scene = draw(&layout, &pictures).unwrap();
    scene.scale = 2;
    assert_eq!(scene.to_image().unwrap().pixels().filter(|&&p| p == green).count(), 3 * 35 * 4);
    let svg = scene.to_svg("</title><script>&\0").unwrap();
    assert_eq!((svg.matches("<image").count(), svg.matches("<use").count()), (1, 3));
    assert!(svg.contains("<title>&lt;/title&gt;&lt;script&gt;&amp; </title>"));
    scene.scale = u32::MAX;
    assert!(matches!(scene.to_image(), Err(Error::TooLarge(..))));
}
