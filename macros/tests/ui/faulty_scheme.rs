use pws_macros::password_scheme;

#[password_scheme("faulty.pws")]
#[derive(Debug)]
struct Save;

fn main() {
    let mut save = Save::decode("1234").unwrap();
    save.items.insert(dungeon::Items::LAMP);
    let _: dungeon::Salt = dungeon::Salt { variant: 1 };
    println!("{:?} {}", Save { level: 2, ..Save::default() }, save.encode().unwrap());
}
