use super::*;

fn las(point_format: u8) -> Vec<u8> {
    let mut header = [&b"LASF"[..], &[0; 223]].concat();
    header[104] = point_format;
    header
}

#[test]
fn a_signature_names_the_format_whatever_the_file_is_called() {
    let pcd = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1\nDATA ascii\n1 2 3\n";
    let packed = "ply\nformat binary_little_endian 1.0\nelement chunk 0\nproperty float min_x\n\
                  element vertex 0\nproperty uint packed_position\nend_header\n";
    for (bytes, format, command) in [
        (&las(3)[..], "a LAS point cloud", "pdal translate in.las"),
        (&las(0x83), "a LAZ point cloud", "pdal translate in.laz"),
        (b"ASTM-E57\x01\0\0\0", "an E57 scan", "pdal translate in.e57"),
        (pcd.as_bytes(), "a PCD point cloud", "pdal translate in.pcd"),
        (b"NGSP\x04\0\0\0", "SPZ", "splat-transform in.spz"),
        (b"PK\x03\x04\0\0means_l.webp", "SOG", "splat-transform in.sog"),
        (packed.as_bytes(), "compressed PLY", "splat-transform in.compressed.ply"),
        (b"\x1f\x8b\x08\0", "gzip", "unpack it"),
        (b"PK\x03\x04\0\0xl/workbook.xml", "spreadsheet", "save the table as CSV"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS", "git lfs pull"),
    ] {
        for name in ["a.ply", "a.csv", "a.ksplat", "a"] {
            assert_refused(load(name, bytes), &[name, format, command]);
        }
    }
}

#[test]
fn binary_data_with_no_signature_goes_by_its_name() {
    let floats = [1f32, 2.0, 3.0].map(f32::to_le_bytes).concat();
    assert_refused(load("a.SPLAT", &floats), &["Gaussian splats", "in.splat"]);
    assert_refused(load("a.ksplat", &floats), &["Gaussian splats", "in.ksplat"]);
    assert_refused(load("a.spz", b"\x1f\x8b\x08\0"), &["SPZ", "in.spz"]);
    assert_refused(load("a.bin", &floats), &["neither a PLY file nor UTF-8 text"]);
}

#[test]
fn a_table_is_read_whatever_it_is_called() {
    for name in ["a.las", "a.pcd", "a.splat"] {
        assert_eq!(load(name, "LASF,x,y\na,1,2").unwrap().positions.len(), 1);
    }
}
