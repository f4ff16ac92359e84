//! Every vector through `--batch`, in both directions, from source and from bytecode.

use std::fs;

use serde_json::Value;

use crate::{Folder, root};

fn parse(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_vector_passes_in_both_directions() {
    let folder = Folder::new();
    let mut total = 0;
    for entry in fs::read_dir(root().join("tests/vectors")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let places = ["schemes", "tests/schemes"].map(|at| root().join(format!("{at}/{name}.pws")));
        let source = places.iter().find(|place| place.exists()).expect("vectors have a scheme");
        let (source, compiled) = (source.to_str().unwrap(), format!("{name}.pwb"));
        folder.run(&["compile", source, "-o", &compiled]).ok();
        let text = fs::read_to_string(&path).unwrap();
        let vectors = parse(&text);
        for scheme in [source, &compiled] {
            let answers = |command| {
                let answers = parse(&folder.feed(&[command, scheme, "--batch"], &*text).out);
                assert_eq!(answers.len(), vectors.len(), "{command} {scheme}");
                answers
            };
            let both = answers("decode").into_iter().zip(answers("encode"));
            for (vector, (decoded, encoded)) in vectors.iter().zip(both) {
                let context = format!("{scheme}: {:.80}", vector["password"].as_str().unwrap());
                let rejected = vector.get("error").is_some();
                assert_eq!(decoded["error"].is_string(), rejected, "{context}");
                for member in ["state", "salt", "canonical", "special"] {
                    assert_eq!(decoded[member], vector[member], "{context}: {member}");
                }
                if vector["state"].is_object() {
                    let printed = vector.get("canonical").unwrap_or(&vector["password"]);
                    assert_eq!(&encoded["password"], printed, "{context}: {encoded}");
                }
            }
        }
        total += vectors.len();
    }
    assert!(total > 1000);
}
