//! Files that earlier releases wrote still open and run. They are never made again.

use pws_runtime::bytecode::Image;
use pws_runtime::{Program, Salting};

#[test]
fn version_1_files_open_and_run() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bytecode/version-1");
    let expected = include_str!("version-1/expected.txt");
    for line in expected.lines() {
        let [name, password, state] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            panic!("{line:?} needs a file, a password and a state")
        };
        let bytes = std::fs::read(folder.join(name)).unwrap();
        let program = Program::load(&bytes).unwrap();
        assert_eq!(program.check_examples(), Ok(program.examples().len()));
        let decoded = program.decode(password).unwrap();
        assert_eq!(decoded.state.to_string(), state);
        assert_eq!(program.encode(&decoded.state).unwrap().password, password);
        // So far the readers may have run, but not the printer. This is the other way round.
        let mut machine = program.machine();
        machine.decode(&format!("\u{3000}{password}")).unwrap();
        assert_eq!(machine.encode(Salting::Given), Ok(password));
        assert_eq!(Image::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    }
    assert_eq!(expected.lines().count(), std::fs::read_dir(folder).unwrap().count() - 1);
}
