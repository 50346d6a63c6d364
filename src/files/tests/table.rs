use glam::{DVec3, Vec3};

use super::*;

const POSITIONS: [DVec3; 2] = [DVec3::new(1.5, -2.0, 3.0), DVec3::new(1234.5, 0.25, 0.0)];

fn with_columns(text: &str, columns: &str) -> Result<PointCloud> {
    let columns: Vec<_> = columns.split(' ').map(String::from).collect();
    with_file("a.txt", text, |path| read_particles(path, Some(&columns)))
}

#[test]
fn every_dialect_gives_the_same_positions() {
    for text in [
        "x,y,z\n1.5,-2,3\n1234.5,0.25,0",
        "\u{feff}X, Y, Z,\r\n\r\n1.5, -2, 3,\r\n,,,\r\n1234.5, .25, 0,\r\n",
        "x,y,z\r1.5,-2,+3\r1.2345E+03,0.25,0\r",
        "sep=;\nx;y;z\n1,5;-2;3\n1.234,5;0,25;0\n",
        "x\ty\tz\n1,5\t\u{2212}2\t3\n1\u{a0}234,5\t0,25\t0\n",
        "x\ty\tz\n1.5 \t\t-2\t\t3\n1234.5 0.25 0\n",
        "\"x\",\"y\",\"z\"\n\"1.5\",\"-2\",\"3\"\n\"1,234.5\",\"0.25\",\"0\"\n",
        "x,y,z\n\"1,5\",-2,3\n\"1234,5\",\"0,25\",0\n",
        "Stars in x and y,,\nExported,2024,\n\nx [m],y [m],z (m)\n1.5,-2,3\n1234.5,0.25,0\n",
        "name,z,Pos_Y,position.x\n\"a, \"\"b\"\"\n\nc\",3,-2,1.5\nStar #2,0,0.25,1234.5\n",
        "tint,x,y,z\n#ff8800,1.5,-2,3\n#N/A,1234.5,0.25,0\n",
        ",x,y,z,note\n0,1.5,-2,3,\n1,1234.5,0.25,0,\n",
        "x|y|z\n1.5|-2|3\nx|y|z\n1234.5|0.25|0\n",
        "1.5 -2 3 # first\n// none\n  1.2345D3   0.25\t0\n",
        "1.5,-2,3 # first, of two\n1234.5,0.25,0\n",
        ",1.5,,-2,3\n,1234.5,,0.25,0\n",
        "1,5 -2 3\n1234,5 0,25 0\n",
        "1,5;-2;3\n1234,5;0,25;0\n",
        "Run 42\n1.5, -2, 3\n1234.5, 0.25, 0\n",
        "# x and y are in metres\n# z y x n\n3,-2,1.5,9\n0,0.25,1234.5,9\n",
        "# z [m] y [m] x [m]\n3 -2 1.5\n0 0.25 1234.5\n",
        "x (m) y (m) t [km / s] z (m)\n1.5 -2 9 3\n1234.5 0.25 9 0\n",
        "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3\n\"2\" 1234.5 0.25 0\n",
        "\"x\",\"y\",\"z\"\n\"a\",1.5,-2,3\n\"b\",1234.5,0.25,0\n",
        "2\n1.5 -2 3\n1234.5 0.25 0\n",
        "//X Y Z\n1\n1.5 -2 3\n1\n1234.5 0.25 0\n",
        "x,y,z\n2\n1.5,-2,3\n1234.5,0.25,0\n",
        "x,y,z\n1.5,-2,3\n#7,8,9\n# 7,8,9\n% a, b, c\n1234.5,0.25,0\n",
        "1.5 -2 3\n# 7 8 9\n# run 5\n#-------\n1234.5 0.25 0\n",
        "# Columns: z y x\n3 -2 1.5\n0 0.25 1234.5\n",
        "//X,Y,Z,Intensity\n1.5,-2,3,9\n1234.5,0.25,0,9\n",
    ] {
        let cloud = load("a.csv", text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            cloud,
            PointCloud { positions: POSITIONS.into(), ..Default::default() },
            "{text:?}"
        );
    }
}

#[test]
fn every_role_is_read() {
    let cloud = load("a.csv", "ID,x,y,vx,M,mass,age,R,G,B\n7,1,2,3,-9,4,5,255,128,0").unwrap();
    let expected = PointCloud {
        gaussians: None,
        positions: vec![DVec3::new(1.0, 2.0, 0.0)],
        velocities: Some(vec![Vec3::new(3.0, 0.0, 0.0)]),
        masses: Some(vec![4.0]),
        ages: Some(vec![5.0]),
        colors: Some(vec![[255, 128, 0, 255]]),
        warnings: Vec::new(),
    };
    assert_eq!(cloud, expected);
}

#[test]
fn catalogue_names_and_radii_are_ignored() {
    for id in ["HD 1234", "-1", "4295806720123456"] {
        let cloud = load("a.csv", format!("id,x,y,r\n1,0,0,big\n{id},1,2,big")).unwrap();
        assert_eq!((cloud.positions.len(), cloud.colors), (2, None));
    }
}

#[test]
fn columns_name_a_table_and_replace_its_header() {
    for header in ["", "a b c d e\n", "x y z u v\n"] {
        let text = format!("{header}-1 2 1.5 -2 3\nsun 4 1234.5 0.25 0\n");
        let cloud = with_columns(&text, "_ Mass x y z").unwrap();
        assert_eq!((cloud.positions, cloud.masses), (POSITIONS.into(), Some(vec![2.0, 4.0])));
    }
    assert_refused(with_columns("1 2 3 4", "x y z"), &["a.txt:1", "`columns` names 3", "has 4"]);
    assert_refused(with_columns("1 2 3", "x why z"), &["in `columns`", "no `y`"]);
    assert_refused(with_columns("ply\n", "x y"), &["remove `columns`"]);
}

#[test]
fn a_first_row_with_few_numbers_is_no_title() {
    let cloud = with_columns("sun big 1.5 -2\n7 8 1234.5 0.25", "_ _ x y").unwrap();
    assert_eq!(cloud.positions, POSITIONS.map(|at| at.with_z(0.0)));
}

#[test]
fn scanners_files_need_no_header() {
    let colors = Some(vec![[117, 73, 49, 255], [1, 0, 1, 255]]);
    for (name, text, colors) in [
        ("a.xyz", "1.5 -2 3 117 73 49\n1234.5 0.25 0 1 0 1", colors.clone()),
        ("a.XYZ", "1.5 -2 3 117 73 49 255\n1234.5 0.25 0 1 0 1 255", colors.clone()),
        ("a.asc", "1.5,-2,3,0.5,117,73,49\n1234.5,0.25,0,1,1,0,1", colors.clone()),
        ("a.pts", "2\r\n1.5 -2 3 -512 117 73 49\r\n1234.5 0.25 0 9 1 0 1", colors.clone()),
        ("a.pts", "1\n1.5 -2 3 7 117 73 49\n1\n1234.5 0.25 0 9 1 0 1", colors),
        ("a.pts", "2\n1.5 -2 3 -512\n1234.5 0.25 0 9", None),
    ] {
        let expected = PointCloud { positions: POSITIONS.into(), colors, ..Default::default() };
        assert_eq!(load(name, text).unwrap(), expected, "{text:?}");
    }
    // Normals, velocities, and an intensity or an alpha.
    for (name, text) in
        [("a.xyz", "1 2 3 0 -0.6 0.8"), ("a.txt", "1 2 3 4 5 6"), ("a.xyz", "1 2 3 4 5 6 7")]
    {
        assert_refused(load(name, text), &[":1", "no header says"]);
    }
    let late = "1 2 3 4 5 6\n".repeat(3000) + "1 2 3 4 5 0.5";
    assert_refused(load("a.xyz", late), &["a.xyz:3001", "no colour"]);
}

#[test]
fn rows_past_the_opening_lines_keep_their_order_and_number() {
    let rows: String = (0..5000).map(|row| format!("{row} 0 0\n")).collect();
    let positions = load("a.xyz", &rows).unwrap().positions;
    assert!(positions.iter().map(|p| p.x as usize).eq(0..5000));
    assert_refused(load("a.xyz", rows + "1 2\n"), &["a.xyz:5001"]);
}

#[test]
fn errors_name_the_line_and_the_remedy() {
    for (text, place, words) in [
        ("", "a.csv", "empty"),
        ("\n# nothing\n", ":1", "no row of numbers"),
        ("x,y,z\n1,2,3\n1,NaN,3", ":3", "column `y`: `NaN` is not a finite"),
        ("x,y,z\n-inf,2,3", ":2", "not a finite"),
        ("x,y,z\n1,2,1e39", ":2", "32-bit"),
        ("x,y,z\n1,,3", ":2", "missing"),
        ("x\ty\tz\n1\t\t3", ":2", "missing"),
        ("x,y,z\n#N/A,2,3", ":2", "not a number"),
        ("x,y,z\n\n1,2", ":3", "complete the row"),
        ("x,y,z\n1,5,2,5,3,5", ":2", "has 6"),
        ("x,y,n\n1,2,\"a\n3,4,b\n", ":2", "never closes"),
        ("name,x,y\na,1,2\nTotal,1,2", ":3", "sums up others"),
        ("x,y,X\n1,2,3", ":1", "both `x`"),
        ("1,two,3\n4,5,6", ":1", "`two` is not a number"),
        ("1 two 3\n4 5 6", ":1", "`two` is not a number"),
        ("1 2 3\nx y z\n4 5 6", ":2", "`x` is not a number"),
        ("a,1,2\nid,x,y\nb,4,5", ":1", "`a` is not a number"),
        ("NA NA 3\n4 5 6", ":1", "`NA` is not a number"),
        ("x y z\n1 1.5 2 3", ":2", "name every column"),
        ("\"x\",\"y\"\n\"1\",\"2\",\"3\"", ":2", "name every column"),
        ("name,x,y\n\"a\",1,5,2", ":2", "name every column"),
        ("e (m) n (m) h (m)\n1 2 3", ":1", "no `x` and `y`"),
        ("x;y;z\n1;2;3\n5", ":3", "complete the row"),
        ("1\n2\n3", ":1", "x and y at least"),
        ("1 2 3 4", ":1", "columns = ["),
        ("lat,lon,alt\n1,2,3", ":1", "no `x` and `y`"),
        ("x\ty\n1,234\t5", ":2", "decimals or thousands"),
        ("x;y\n1,5;2\n1.234;2", ":3", "different decimal marks"),
        ("\u{1}\0\0", ":1", "save the table as CSV"),
    ] {
        assert_refused(load("a.csv", text), &["a.csv", place, words]);
    }
}

#[test]
fn damage_is_survived() {
    let text = "Größe\nname;x;y\n\"ü;\"\"b\";1,5;\u{2212}2 # c\nd;1\u{a0}234,5;4\n";
    survives_damage("a.csv", text.as_bytes(), |path| read_particles(path, None));
}
