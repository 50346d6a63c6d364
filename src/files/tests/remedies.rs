//! A table that is in doubt gets a message with its line, and doing as the message says works.

use glam::DVec3;

use super::*;

const POSITIONS: [DVec3; 2] = [DVec3::new(1.5, 2.0, 3.0), DVec3::new(4.0, 5.0, 6.0)];

fn read(text: &str, columns: Option<&[String]>) -> Result<PointCloud> {
    with_file("a.txt", text, |path| read_particles(path, columns))
}

/// The error, or else the warnings.
fn said(text: &str) -> String {
    read(text, None).map_or_else(|error| error.to_string(), |cloud| cloud.warnings.join("\n"))
}

#[track_caller]
fn assert_right(text: &str, columns: Option<&[String]>) {
    let cloud = read(text, columns).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!((cloud.positions, cloud.warnings), (POSITIONS.into(), vec![]), "{text:?}");
}

#[test]
fn each_edit_that_a_message_offers_gives_the_right_particles() {
    // The table, the line that is named, the words of the remedy, and the edit that follows them.
    for (text, line, remedy, (from, to)) in [
        ("id,x,y,z\n#1,1.5,2,3\nA,4,5,6", 2, "in quotes", ("#1", "\"#1\"")),
        ("id x y z\n%a 1.5 2 3\nA 4 5 6", 2, "in quotes", ("%a", "\"%a\"")),
        ("id,x,y,z\nA,1.5,2,3\n//b,4,5,6", 3, "in quotes", ("//b", "\"//b\"")),
        ("x;y;z\n1,5;2;3\n#NV;5;6", 3, "with a number", ("#NV", "4")),
        ("x;y;z\n1,5;2;3\n####;5;6", 3, "with a number", ("####", "4")),
        ("#WERT!;2;3\n4;5;6", 1, "with a number", ("#WERT!", "1,5")),
        ("1.5 2 3\n#NV #NV #NV\n4 5 6", 2, "delete the line", ("#NV #NV #NV", "")),
        ("0,1,2\n1.5,2,3\n4,5,6", 1, "replace it with names", ("0,1,2", "x,y,z")),
        ("x,y,z_m\n1.5,2,3\n4,5,6", 1, "`z_m` goes unused; rename it `z`", ("z_m", "z")),
        ("x,y,t,Höhe\n1.5,2,a,3\n4,5,b,6", 1, "`Höhe` goes unused", ("Höhe", "z")),
        ("x y z vx vy w\n1.5 2 3 0 0 1\n4 5 6 0 0 1", 1, "with `_`", (" w", " _w")),
        ("x y z vx_ms\n1.5 2 3 1\n4 5 6 1", 1, "rename it `vx`", ("vx_ms", "vx")),
        ("# columns: z/m y/m x/m\n3 2 1.5\n6 5 4", 1, "put a header", ("\n3", "\nz y x\n3")),
        ("# 1: z\n# 2: y\n# 3: x\n3 2 1.5\n6 5 4", 1, "put a header", ("\n3", "\nz y x\n3")),
        ("# x y z\n1.5 2 3\n# z y x\n4 5 6", 3, "delete the comment", ("# z y x", "")),
        ("1.5 two\n4 5 6", 1, "complete it", ("two", "2 3")),
        ("3 stars\n1.5 2 3\n4 5 6", 1, "delete it", ("3 stars", "")),
        ("3\n1.5 2 3\n4 5 6", 1, "correct or delete it", ("3\n1", "2\n1")),
        ("x,y,z,n\n1.5,2,3,\"\n4,5,6,\"", 3, "remove the quotes", ("\"", "")),
        ("x,y,z,n\n1.5,2,3,\"a\n4,5,6,b", 2, "close it", ("\"a", "\"a\"")),
        ("1.5 2 3\nnan nan nan\n4 5 6", 2, "left out", ("nan nan nan", "")),
        ("x,y,z\n1.5,2,3\n4,5", 3, "complete the row", ("4,5", "4,5,6")),
        ("x,y,z\n1.5,2,3\n7\n4,5,6", 3, "or delete it", ("7", "")),
        ("x,y,z\n1.5 2 3\n4 5 6", 2, "the same separator", (",", " ")),
        ("# columns: x y z\n1.5 2 3 9\n4 5 6 9", 2, "add one", ("1.5", "x y z _\n1.5")),
        ("x,y,z,n\n1.5,2,3\n4,5,6", 2, "as many names", (",n", "")),
        ("x y z\n1 1.5 2 3\n2 4 5 6", 2, "`_` ignores one", ("x y", "_ x y")),
        ("n,x,y,z\na,1.5,2,3\nb,c,4,5,6", 3, "quote a cell", ("b,c", "\"b,c\"")),
        ("n,x,y,z\na,1.5,2,3\nb,4,5,6\nSumme,5.5,7,9", 4, "delete it", ("Summe,5.5,7,9", "")),
        ("n,x,y,z\na,1.5,2,3\nSum,4,5,6", 3, "rename it", ("Sum", "b")),
        ("x,y,z,X\n1.5,2,3,0\n4,5,6,0", 1, "rename one", ("X", "u")),
        ("e,n,h\n1.5,2,3\n4,5,6", 1, "rename its columns", ("e,n,h", "x,y,z")),
        ("My two stars\n1.5 2 3\n4 5 6", 1, "start a title with #", ("My", "# My")),
        ("1.5 2 3 9\n4 5 6 9", 1, "add one", ("1.5", "x y z _\n1.5")),
        ("x\ty\tz\n1,500\t2\t3\n4\t5\t6", 2, "write decimal points", (",", ".")),
        ("x;y;z\n1,5;2;3\n4.0;5;6", 3, "use one mark", (".", ",")),
        ("x,y,z\n1.5,,3\n4,5,6", 2, "fill it in", (",,", ",2,")),
    ] {
        let said = said(text);
        let is_told = said.contains(&format!("a.txt:{line}: ")) && said.contains(remedy);
        assert!(is_told, "{text:?}: {said}");
        assert_right(&text.replace(from, to), None);
    }
}

#[test]
fn the_columns_that_a_message_offers_can_be_copied() {
    for text in [
        "1.5 2 3 9\n4 5 6 9",
        "1.5,2,3,0.1,0.2,0.3\n4,5,6,0.1,0.2,0.3",
        "1.5 2 3 1 2 3 0 0.6 0.8\n4 5 6 1 2 3 0 0.6 0.8",
        "2\ncarbon monoxide\nC 1.5 2 3\nO 4 5 6",
        ",1.5,2,3,9,\n,4,5,6,9,",
    ] {
        let said = said(text);
        let offered = said.split("`columns = ").nth(1).and_then(|rest| rest.split('`').next());
        let columns: Vec<String> = serde_json::from_str(offered.expect(&said)).unwrap();
        assert_right(text, Some(&columns));
    }
    assert_right("e,n,h\n1.5,2,3\n4,5,6", Some(&["x", "y", "z"].map(String::from)));
}

#[test]
fn a_header_above_a_numbered_row_keeps_it() {
    let cloud = read("x,y,z\n0,1,2", None).unwrap();
    assert_eq!((cloud.positions, cloud.warnings), (vec![DVec3::new(0.0, 1.0, 2.0)], vec![]));
}

#[test]
fn a_flat_table_with_labels_gets_no_warning() {
    assert_eq!(said("id,name,x,y,vx,vy,r,_t\n1,sun,2,3,4,5,6,7"), "");
}

#[test]
fn many_skipped_rows_are_one_warning() {
    let rows: String = (0..5000).map(|row| format!("#{row},1,2\n")).collect();
    let warnings = read(&format!("id,x,y\n{rows}"), None).unwrap().warnings;
    assert_warned(&warnings, &["a.txt:2: ", "line 6 and 4995 more"]);
}

#[test]
fn whatever_its_first_cell_a_row_is_read_or_its_line_is_named() {
    let mut random = fastrand::Rng::with_seed(5);
    let labels = ["#1", "#ff8800", "#N/A", "#NV", "%", "%5", "//a", "#", "a", "7", "nan", "Total"];
    let columns = ["_", "x", "y", "z"].map(String::from);
    for _ in 0..400 {
        let separator = random.choice([",", ";", "\t", " ", "|"]).unwrap();
        let has_header = random.bool();
        let mut lines = Vec::from_iter(has_header.then(|| "name x y z".to_owned()));
        let first = lines.len() + 1;
        for line in first..first + 4 {
            lines.push(format!("{} {line} 0.5 -1", random.choice(labels).unwrap()));
        }
        let text = lines.join("\n").replace(' ', separator);
        let Ok(cloud) = read(&text, (!has_header).then_some(&columns[..])) else { continue };
        let said = cloud.warnings.concat();
        for line in first..first + 4 {
            let is_read = cloud.positions.contains(&DVec3::new(line as f64, 0.5, -1.0));
            let is_named = [format!(":{line}: "), format!("line {line}")];
            assert_ne!(
                is_read,
                is_named.iter().any(|name| said.contains(name)),
                "{text:?}: {said}"
            );
        }
    }
}
