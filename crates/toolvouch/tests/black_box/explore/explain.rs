use toolvouch_core::analysis::all_rules::IDS;
use toolvouch_testkit::root;

use crate::harness::Project;

#[test]
fn each_finding_has_a_complete_page() {
    let project = Project::new();
    let parts = ["What it is", "Who it breaks", "Source", "TypeScript SDK", "Python SDK"];
    for id in IDS {
        println!("`{id}` needs a section in docs/findings");
        project.run(&format!("explain {id}")).exits(0, &parts);
    }
    assert_eq!(project.run("explain").exits(0, IDS).stdout.lines().count(), IDS.len());
}

#[test]
fn each_page_has_a_finding() {
    for file in std::fs::read_dir(root().join("docs/findings")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for id in text.lines().filter_map(|line| line.strip_prefix("## ")) {
            assert!(IDS.contains(&id), "{id}");
        }
    }
}

#[test]
fn an_unknown_id_gets_the_nearest_one() {
    Project::new().run("explain stdout-nois").exits(2, &["Did you mean `stdout-noise`?"]);
    Project::new().run("explain zzz").exits(2, &["lists all ids"]);
}
