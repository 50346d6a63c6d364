use glam::DVec3;

use super::*;

const MIXED: &str = "comment a mesh\nelement camera 1\nproperty list uchar short view\n\
    element vertex 2\nproperty double x\nproperty short y\nproperty list uchar int links\n\
    property float z\nproperty ushort red\nproperty ushort green\nproperty ushort blue\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n";

fn mixed_binary(is_big_endian: bool) -> Vec<u8> {
    let order = if is_big_endian { "big" } else { "little" };
    let mut bytes = format!("ply\nformat binary_{order}_endian 1.0\n{MIXED}").into_bytes();
    let mut put = |little: &[u8]| match is_big_endian {
        true => bytes.extend(little.iter().rev()),
        false => bytes.extend(little),
    };
    put(&[1]);
    put(&7i16.to_le_bytes());
    for (x, y, z) in [(1.5f64, -2i16, 3f32), (4.0, 5, -6.25)] {
        put(&x.to_le_bytes());
        put(&y.to_le_bytes());
        put(&[0]);
        put(&z.to_le_bytes());
        [65535u16, 0x8080, 0].iter().for_each(|channel| put(&channel.to_le_bytes()));
    }
    put(&[3]);
    [0i32, 1, 0].iter().for_each(|index| put(&index.to_le_bytes()));
    bytes
}

fn mixed_text() -> String {
    let rows = "1 7\n1.5 -2 0 3 65535 32896 0\n4 5 2 8 9 -6.25 65535 32896 0\n3 0 1 0\n";
    format!("ply\nformat ascii 1.0\n{MIXED}{rows}")
}

/// Rows start on line 8.
fn xyz(format: &str, count: u64, rows: impl AsRef<[u8]>) -> Result<PointCloud> {
    let properties = "property float x\nproperty float y\nproperty double z";
    let header =
        format!("ply\nformat {format} 1.0\nelement vertex {count}\n{properties}\nend_header\n");
    load("a.ply", [header.as_bytes(), rows.as_ref()].concat())
}

#[test]
fn every_format_gives_the_same_particles() {
    let expected = PointCloud {
        positions: vec![DVec3::new(1.5, -2.0, 3.0), DVec3::new(4.0, 5.0, -6.25)],
        colors: Some(vec![[255, 128, 0, 255]; 2]),
        ..PointCloud::default()
    };
    let text = mixed_text();
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
    let typed = text.to_uppercase().replace(' ', "\t").replace('\n', "\n\n");
    for bytes in [mixed_binary(false), mixed_binary(true), windows.into(), typed.into()] {
        assert_eq!(load("a.ply", bytes).unwrap(), expected);
    }
    assert_eq!(load("no-extension", text).unwrap(), expected);
}

#[test]
fn colours_are_scaled_by_their_type_or_range() {
    for (kind, row, color) in [
        ("uchar", "1 0 1 1", [1, 0, 1, 1]),
        ("float", "1 0.5 1.5 0.2", [255, 128, 255, 51]),
        ("float", "255 128 0 1", [255, 128, 0, 255]),
        ("int", "65535 257 0 65535", [255, 1, 0, 255]),
    ] {
        let channels = ["red", "green", "blue", "alpha"].map(|c| format!("property {kind} {c}\n"));
        let start = "ply\nformat ascii 1.0\nelement vertex 1\nproperty int x\nproperty int y\n";
        let text = format!("{start}{}end_header\n0 0 {row}", channels.concat());
        assert_eq!(load("a.ply", text).unwrap().colors.unwrap(), [color], "{kind} {row}");
    }
}

#[test]
fn bad_rows_name_their_place() {
    assert_refused(xyz("ascii", 2, "1 2 3\n1 nan 3\n"), &["a.ply:9", "`y`", "not a finite"]);
    assert_refused(xyz("ascii", 1, "1 2 1e39\n"), &["a.ply:8", "32-bit"]);
    assert_refused(xyz("ascii", 2, "1 2\n1 2 3\n"), &["a.ply:8", "ends too soon"]);
    assert_refused(xyz("ascii", 1, "3 0 1 2\n"), &["a.ply:8", "more values"]);
    assert_refused(xyz("ascii", 1, "1 2 3\n1 2 3\n"), &["a.ply:9", "more data"]);
    assert_refused(xyz("ascii", 3, "1 2 3\n"), &["a.ply:3", "truncated"]);
    for (z, words) in [(1e300, "32-bit"), (f64::INFINITY, "not a finite")] {
        let row = [[0; 8], f64::to_le_bytes(z)].concat();
        assert_refused(xyz("binary_little_endian", 1, row), &["`z` of `vertex` 1", words]);
    }
}

#[test]
fn bad_headers_name_their_line() {
    assert_refused(xyz("binary_big_endian", u64::MAX, ""), &["a.ply:3", "truncated"]);
    assert_refused(xyz("binary", 1, ""), &["a.ply:2", "unknown format"]);
    assert_refused(load("a.ply", "1 2 3"), &["a.ply:1", "starts with `ply`"]);
    assert_refused(load("a.ply", mixed_text().replace("short y", "short v")), &[":6", "no `y`"]);
    assert_refused(load("a.ply", mixed_text().replace("double", "real")), &[":7", "`real`"]);
    assert_refused(load("a.ply", mixed_text().replace("vertex 2", "vertex -2")), &["not a count"]);
}

#[test]
fn a_binary_file_cut_anywhere_is_refused() {
    let bytes = mixed_binary(false);
    for len in 0..bytes.len() {
        assert_refused(load("a.ply", &bytes[..len]), &["a.ply"]);
    }
}

#[test]
fn damage_is_survived() {
    survives_damage("a.ply", &mixed_binary(true), |path| read_particles(path, None));
    survives_damage("a.ply", mixed_text().as_bytes(), |path| read_particles(path, None));
}
