use super::*;

#[test]
fn a_byte_order_mark_is_not_text() {
    let utf16: Vec<u8> = "\u{feff}größe".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["größe".as_bytes(), "\u{feff}größe".as_bytes(), &utf16] {
        assert_eq!(with_file("a", bytes, |path| read_text(path, 99)).unwrap(), "größe");
    }
    assert_refused(with_file("a", b"ok\n\xe9", |path| read_text(path, 99)), &["a:2", "UTF-8"]);
}

#[test]
fn the_limit_is_exact() {
    assert_eq!(with_file("a", "1234", |path| read_bytes(path, 4)).unwrap(), b"1234");
    assert_refused(with_file("a", "1234", |path| read_bytes(path, 3)), &["4 bytes", "limit is 3"]);
}

#[test]
fn a_file_in_memory_hides_the_disk_under_every_spelling_of_its_path() {
    with_file("a", "disk", |path| {
        let (before, mut source) = (AssetSource::default(), AssetSource::default());
        source.insert(&path.with_file_name("no such folder/.././a"), b"memory");
        source.insert(Path::new("scenes/../../b"), b"above");
        assert_eq!(before.read_text(path, 99).unwrap(), "disk");
        assert_eq!(source.read_text(path, 99).unwrap(), "memory");
        assert_eq!(source.read_text(Path::new("./../b"), 99).unwrap(), "above");
        assert_refused(source.read_text(Path::new("b"), 99), &["b"]);
        assert_refused(source.read_bytes(path, 5), &["6 bytes", "limit is 5"]);
    });
}

#[test]
fn only_ordinary_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(read_bytes(folder.path(), 99), &["a folder"]);
    assert_refused(read_particles(&folder.path().join("gone.csv"), None), &["gone.csv"]);
    #[cfg(unix)]
    assert_refused(read_text(Path::new("/dev/zero"), 99), &["a device"]);
}

#[cfg(unix)]
#[test]
fn huge_files_are_refused_without_reading_them() {
    for (size, words) in [(particles::MAX_FILE_BYTES + 1, "limit"), (1 << 32, "this line is over")]
    {
        let result = with_file("huge.csv", "", |path| {
            std::fs::File::create(path).unwrap().set_len(size).unwrap();
            read_particles(path, None)
        });
        assert_refused(result, &["huge.csv", words]);
    }
}
