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
        ("ushort", "255 128 0 65535", [255, 128, 0, 255]),
        ("ushort", "514 257 0 257", [2, 1, 0, 1]),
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
    assert_refused(xyz("ascii", 2, "1 2 3\n1 two 3\n"), &["a.ply:9", "`y`", "not a number"]);
    assert_refused(xyz("ascii", 1, "1 2 1e39\n"), &["a.ply:8", "32-bit"]);
    assert_refused(xyz("ascii", 2, "1 2\n1 2 3\n"), &["a.ply:8", "ends too soon"]);
    assert_refused(xyz("ascii", 1, "3 0 1 2\n"), &["a.ply:8", "more values"]);
    assert_refused(xyz("ascii", 1, "1 2 3\n1 2 3\n"), &["a.ply:9", "more data"]);
    assert_refused(xyz("ascii", 3, "1 2 3\n"), &["a.ply:3", "truncated"]);
    let row = [[0; 8], f64::to_le_bytes(1e300)].concat();
    assert_refused(xyz("binary_little_endian", 1, row), &["`z` of `vertex` 1", "32-bit"]);
}

/// Rows start on line 5 + the number of `names`.
fn with_floats(names: &str, rows: &[&str]) -> Result<PointCloud> {
    let properties: String = names.split(' ').map(|n| format!("property float {n}\n")).collect();
    let (count, rows) = (rows.len(), rows.join("\n"));
    load(
        "a.ply",
        format!("ply\nformat ascii 1.0\nelement vertex {count}\n{properties}end_header\n{rows}"),
    )
}

#[test]
fn missing_points_are_left_out_with_a_warning() {
    let rows = ["1 2 3 4", "nan nan nan nan", "0 -nan(ind) 0 1", "1.#QNAN 0 0 1", "5 6 7 8"];
    let cloud = with_floats("x y z mass", &rows).unwrap();
    assert_eq!((cloud.positions.len(), cloud.masses), (2, Some(vec![4.0, 8.0])));
    assert_warned(&cloud.warnings, &["a.ply:10", "left out (line 10, line 11, line 12)"]);
    assert_refused(
        with_floats("x y z mass", &["1 2 3 nan"]),
        &["a.ply:9", "`mass`", "not a finite"],
    );

    let heights = [1.0, f64::NAN, f64::INFINITY, 2.0];
    let rows = heights.map(|z| [[0; 8], z.to_le_bytes()].concat()).concat();
    let cloud = xyz("binary_little_endian", 4, rows).unwrap();
    assert_eq!(cloud.positions, [DVec3::Z, 2.0 * DVec3::Z]);
    assert_warned(&cloud.warnings, &["a.ply:3", "(vertex 2, vertex 3)"]);
}

#[test]
fn a_splat_has_the_colour_of_its_constant_term() {
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity";
    let rows = ["0 0 0 1.7725 -1.7725 -1.7725 10", "0 0 0 1 -1 90 -1", "0 0 0 -9 -9 -9 inf"];
    let colors = Some(vec![[255, 0, 0, 255], [199, 56, 255, 69], [0, 0, 0, 255]]);
    assert_eq!(with_floats(names, &rows).unwrap().colors, colors);
    assert_eq!(load("a.csv", format!("{names}\n{}", rows.join("\n"))).unwrap().colors, colors);
    let both = with_floats(&format!("{names} red green blue"), &["0 0 0 9 9 9 -9 0 1 0"]);
    assert_eq!(both.unwrap().colors.unwrap(), [[0, 255, 0, 255]]);
}

#[test]
fn a_property_that_may_be_the_height_is_named() {
    let cloud = with_floats("x y height", &["1 2 3"]).unwrap();
    assert_warned(&cloud.warnings, &["a.ply:3", "no `z`", "`height`"]);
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
