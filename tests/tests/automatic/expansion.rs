//! The source that `pwsc expand` prints.

use pws_compiler::automatic;
use pws_tests::random::queries;
use pws_tests::trial::{Answer, reference};

use crate::{Project, meaning, password, states};

fn expanded(project: &Project) -> String {
    automatic::expanded(project.root(), &mut project.files())
        .unwrap_or_else(|failed| panic!("{}", crate::report(&failed)))
}

fn saga() -> Project {
    Project {
        text: include_str!("../../schemes/saga.pws").into(),
        lock: Some(include_str!("../../schemes/saga.pws.lock").into()),
    }
}

#[test]
fn it_reads_well() {
    insta::assert_snapshot!(expanded(&saga()));
}

#[test]
fn it_gives_the_same_passwords() {
    let drafts = [
        include_str!("../../schemes/deck.pws"),
        include_str!("../../schemes/named.pws"),
        include_str!("../../schemes/vault.pws"),
    ];
    for project in drafts.map(Project::new).into_iter().chain([saga()]) {
        let (automatic, plain) = (project.scheme(), Project::new(&expanded(&project)).scheme());
        for query in queries(&automatic, 1, 4) {
            match (reference(&automatic, &query), reference(&plain, &query)) {
                (Answer::Failed(..), Answer::Failed(..)) => {}
                (ours, theirs) => assert_eq!(ours, theirs),
            }
        }
    }
}

#[test]
fn the_schemes_names_never_clash_with_generated_ones() {
    let text = |more| {
        format!(
            "const SEED = 1; type Digit = u1; fn mix(a) {{ a }} const EASY = [easy, hard];
            state {{ digits: u1, variant: u1, version: u1, i: u1, h: u1, size: u1, check: u1, digits_: u1, in: u1, match: u1,
                if: u1, key: enum {{ {more} easy, key, hard, from, part_1 }}, all: flags {{ top, low }}, list: [u8; ..=9] }}"
        )
    };
    let first = Project::new(&text("")).release();
    let second = first.edit(&text("new,")).release();
    let (old, new) = (first.scheme(), Project::new(&expanded(&second)).scheme());
    for state in states(&old, 10) {
        let read = meaning(&new, &password(&old, &state)).unwrap();
        assert_eq!(read.show(&new.types()[0]).to_string(), state.show(&old.types()[0]).to_string());
    }
}
