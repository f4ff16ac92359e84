//! Save blocks.

use std::sync::Mutex;

use pws_macros::password_scheme;
use pws_runtime::{DecodeError, EncodeError};

#[password_scheme("../../schemes/smrpg.pws")]
#[derive(Debug, PartialEq)]
struct Pouch;

#[password_scheme("schemes/warehouse.pws")]
struct Warehouse;

#[test]
fn blocks_go_to_and_from_the_callers_bytes() {
    let mut save = [0xEE; 32];
    let pouch = Pouch { items: [0x60, 0x60, 0x63].into() };
    assert_eq!(pouch.encode_into(&mut save[1..]), Ok(Pouch::LENGTH));
    assert_eq!(
        (&save[..5], &save[29..]),
        (&[0xEE, 0x60, 0x60, 0x63, 0xFF][..], &[0xFF, 0xEE, 0xEE][..])
    );
    assert_eq!(pouch.encode().unwrap(), save[1..30]);

    let mut read = Pouch { items: [1; 29].into() };
    read.decode_into(&save[1..30]).unwrap();
    assert_eq!(read, pouch);
    assert_eq!(Pouch::decode(&save), Err(DecodeError::WrongLength { found: 32, min: 29, max: 29 }));
}

#[test]
fn an_error_leaves_a_small_buffer_alone() {
    let mut save = [0xEE; 29];
    let error = Pouch::default().encode_into(&mut save[1..]).unwrap_err();
    assert_eq!(error.to_string(), "the buffer has 28 bytes, but needs 29");
    let error = Pouch { items: [1, 255].into() }.encode_into(&mut save);
    assert!(matches!(error, Err(EncodeError::OutOfRange { detail: 255, .. })));
    assert_eq!(save, [0xEE; 29]);
}

/// The state alone is many times as large as this thread's stack.
#[test]
fn a_large_block_needs_little_stack() {
    static WAREHOUSE: Mutex<Warehouse> = Mutex::new(Warehouse::INITIAL);
    let round_trip = || {
        let (mut warehouse, mut bytes) = (WAREHOUSE.lock().unwrap(), vec![0; Warehouse::LENGTH]);
        for number in 0..150_000 {
            let (kind, count) = ((number % 60_000) as u16, (number % 999) as u16 + 1);
            warehouse.items.push(warehouse::Item { kind, count }).unwrap();
        }
        warehouse.encode_into(&mut bytes).unwrap();
        let items = warehouse.items.to_vec();
        warehouse.items.fill(warehouse::Item::default());
        warehouse.items.clear();
        warehouse.decode_into(&bytes).unwrap();
        assert!(warehouse.items == items);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(round_trip).unwrap().join().unwrap();
}
