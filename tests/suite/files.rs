//! Matrix Market and NumPy files.

use std::io::Write;

use tileblas::io::{self, FileError};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Cpu:
        written_files_read_back_exactly, symmetries_are_expanded, files_as_people_save_them, faults_name_file_line_and_cause,
        every_npy_layout_gives_the_same_matrix, bad_npy_files_are_refused, a_failed_write_changes_nothing,
    );
    suite.needing_matrices().add("files::a_large_arrow_stays_sparse", a_large_arrow_stays_sparse);
    suite.needing_matrices().add("files::public_matrices_have_their_norms", public_matrices_have_their_norms);
}

fn read_as<T: Scalar>(name: &str, contents: impl AsRef<[u8]>) -> Result<Dense, FileError> {
    let (folder, ctx) = (tempfile::tempdir().unwrap(), ExecutionContext::new().unwrap());
    std::fs::write(folder.path().join(name), contents).unwrap();
    let dense = Dense::of(&io::read::<T>(folder.path().join(name), &ctx)?, &ctx).unwrap();
    if name.contains(".mtx") {
        let mut from_sparse = Dense::filled(dense.shape(), 0.0);
        io::read_sparse::<T>(folder.path().join(name))
            .unwrap()
            .triplets()
            .for_each(|(i, j, value)| from_sparse[(i, j)] = value.to_c64());
        assert!(from_sparse == dense || dense.norm().is_nan(), "the sparse reader differs");
    }
    Ok(dense)
}

fn market(rest: &str) -> Dense {
    read_as::<c64>("a.mtx", format!("%%MatrixMarket matrix {rest}")).unwrap()
}

fn written_files_read_back_exactly(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    fn round_trip<T: Scalar>(ctx: &ExecutionContext<Cpu>) -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let special = [-0.0, 1e-40, 5e-324, 3e38, f64::NEG_INFINITY].map(T::from_f64);
        for (name, (rows, cols)) in ["a.mtx", "a.MTX.gz", "a.npy"]
            .into_iter()
            .flat_map(|name| [(0, 4), (3, 0), (70, 5)].map(|shape| (name, shape)))
        {
            let a =
                Matrix::from_fn(rows, cols, |i, j| if i == 0 { special[j] } else { random::element(1, i, j) }, ctx)?;
            io::write(folder.path().join(name), &a).unwrap();
            let back = io::read::<T>(folder.path().join(name), ctx).unwrap();
            assert_eq!(back.shape(), a.shape());
            assert_eq!(
                bytemuck::cast_slice::<T, u8>(&back.to_col_major(ctx)?),
                bytemuck::cast_slice::<T, u8>(&a.to_col_major(ctx)?)
            );
        }
        Ok(())
    }
    round_trip::<f32>(ctx).and(round_trip::<f64>(ctx)).and(round_trip::<c32>(ctx)).and(round_trip::<c64>(ctx))
}

fn symmetries_are_expanded(_: &ExecutionContext<Cpu>) -> Result<()> {
    let symmetric = Dense::real(&[[1.0, 2.0], [2.0, 3.0]]);
    assert_eq!(market("array real symmetric\n2 2\n1\n2\n3"), symmetric);
    assert_eq!(market("coordinate integer symmetric\n2 2 3\n1 1 1\n2 1 2\n2 2 3"), symmetric);
    assert_eq!(market("coordinate real symmetric\n2 2 3\n1 1 1\n1 2 2\n2 2 3"), symmetric);
    assert_eq!(market("coordinate pattern symmetric\n2 2 2\n1 1\n2 1"), Dense::real(&[[1.0, 1.0], [1.0, 0.0]]));

    let skew = Dense::real(&[[0.0, -1.0, -2.0], [1.0, 0.0, -3.0], [2.0, 3.0, 0.0]]);
    assert_eq!(market("array real skew-symmetric\n3 3\n1\n2\n3"), skew);
    assert_eq!(market("coordinate real skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 3"), skew);

    let mut hermitian = symmetric;
    (hermitian[(1, 0)].im, hermitian[(0, 1)].im) = (5.0, -5.0);
    assert_eq!(market("array complex hermitian\n2 2\n1 0\n2 5\n3 0"), hermitian);
    assert_eq!(market("coordinate complex hermitian\n2 2 3\n1 1 1 0\n2 1 2 5\n2 2 3 0"), hermitian);
    assert_eq!(market("array complex symmetric\n2 2\n1 0\n2 5\n3 0")[(0, 1)], c64::new(2.0, 5.0));
    Ok(())
}

fn files_as_people_save_them(_: &ExecutionContext<Cpu>) -> Result<()> {
    let clean = "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 3 0.015\n2 1 10\n";
    let expected = Dense::real(&[[0.0, 0.0, 0.015], [10.0, 0.0, 0.0]]);
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', " \t"),
        clean.replace('\n', "  \n\n% a comment, déjà vu\n "),
        clean.to_uppercase(),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        clean.replace("0.015", "1.5D-02"),
        clean.replace("2 1 10", "2.0e+00 1.0 +1e1 % a remark"),
        clean.replace("2 3 2", "2 3 5").replace("2 1 10", "2 1 4\n2 1 3\n2 1 2\n2 1 1"),
    ];
    for text in variants {
        assert_eq!(read_as::<f64>("a.mtx", &text).as_ref(), Ok(&expected), "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_as::<f64>("a.mtx", utf16).as_ref(), Ok(&expected));
    Ok(())
}

fn faults_name_file_line_and_cause(_: &ExecutionContext<Cpu>) -> Result<()> {
    let coordinate = |rest: &str| format!("%%MatrixMarket matrix coordinate real {rest}");
    let faults = [
        (String::new(), 1, "ends before a %%MatrixMarket banner"),
        ("1,2\n3,4".to_owned(), 1, "expected a %%MatrixMarket banner, found `1,2`"),
        (coordinate("sparse\n"), 1, "the symmetry is `sparse`"),
        (coordinate("general\n% only this\n"), 2, "ends before its size line"),
        (coordinate("general\n2 2\n"), 2, "number of entries is missing"),
        (coordinate("general\n2 -2 0\n"), 2, "`-2` is not a whole number"),
        (coordinate("symmetric\n2 3 0\n"), 2, "2x3 is not square"),
        (coordinate("general\r\n2 2 3\r\n1 1 1\r\n\r\n2 2 1\r\n"), 5, "ends after 2 of its 3 entries"),
        (coordinate("general\n2 2 2\n1 1 1\n2 2"), 4, "the value is missing"),
        (coordinate("general\n2 2 1\n1 1 1\n2 2 1\n"), 4, "more than the 1 entries"),
        (coordinate("general\n2 2 1\n0 1 1\n"), 3, "row 0 is outside 1 to 2"),
        (coordinate("general\n2 2 1\n1 3 1\n"), 3, "column 3 is outside 1 to 2"),
        (coordinate("general\n2 2 1\n1 1 1,5\n"), 3, "`1,5` is not a number"),
        (coordinate("general\n2 2 1\n1 1 1 2\n"), 3, "`2` follows a complete entry"),
        (coordinate("general\n2 2 1\n1 1 1e40\n"), 3, "1e40 is too large for f32"),
        (coordinate("general\n2 2 1\n1 1 1e400\n"), 3, "`1e400` is too large for f64"),
        (coordinate("symmetric\n2 2 2\n2 1 1\n1 2 1\n"), 4, "both sides of the diagonal"),
        (coordinate("skew-symmetric\n2 2 1\n1 1 1\n"), 3, "only zeros on its diagonal"),
        (coordinate(&format!("general\n{}", "7".repeat(1 << 20))), 2, "longer than 256 KiB"),
    ];
    for (text, line, cause) in faults {
        let message = read_as::<f32>("broken.mtx", text).unwrap_err().to_string();
        assert!(message.contains(&format!("broken.mtx:{line}: ")) && message.contains(cause), "{message}");
    }
    let cause = |name, text: &[u8]| read_as::<f64>(name, text).unwrap_err().cause;
    assert!(cause("a.mtx", coordinate("general\n3000000000 3000000000 0").as_bytes()).contains("does not fit"));
    assert!(cause("a.mtx", b"%%MatrixMarket matrix array complex general\n1 1\n1 1").contains("complex"));
    assert!(cause("a.mtx", b"%%MatrixMarket matrix array real general\n40000 40000\n1").contains("too short"));
    assert!(cause("a.csv", b"1").contains(".mtx, .mtx.gz or .npy"));

    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(coordinate("general\n1 1 1\n1 1 1\n").as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    assert!(
        read_as::<f64>("a.mtx.gz", &packed).is_ok() && read_as::<f64>("a.mtx.gz", &packed[..packed.len() - 2]).is_err()
    );
    Ok(())
}

fn npy(version: u8, descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}  \n");
    let length = (header.len() as u32).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), data].concat()
}

fn every_npy_layout_gives_the_same_matrix(_: &ExecutionContext<Cpu>) -> Result<()> {
    type Encode = fn(i8) -> Vec<u8>;
    let types: [(&str, Encode); 8] = [
        ("<f8", |x| f64::from(x).to_le_bytes().into()),
        (">f8", |x| f64::from(x).to_be_bytes().into()),
        (">f4", |x| f32::from(x).to_be_bytes().into()),
        ("<i8", |x| i64::from(x).to_le_bytes().into()),
        (">i2", |x| i16::from(x).to_be_bytes().into()),
        ("|i1", |x| x.to_le_bytes().into()),
        ("<c16", |x| [f64::from(x).to_le_bytes(), [0; 8]].concat()),
        (">c8", |x| [f32::from(x).to_be_bytes(), [0; 4]].concat()),
    ];
    let expected = Dense::real(&[[1.0, -2.0, 3.0], [4.0, 5.0, -6.0]]);
    for (version, (descr, encode)) in (1..=3).flat_map(|version| types.map(|kind| (version, kind))) {
        for (order, values) in [("False", [1, -2, 3, 4, 5, -6]), ("True", [1, 4, -2, 5, 3, -6])] {
            let file = npy(version, descr, order, "(2, 3)", &values.map(encode).concat());
            assert_eq!(read_as::<c64>("a.npy", file).as_ref(), Ok(&expected), "{descr}");
        }
    }
    assert_eq!(read_as::<f32>("a.npy", npy(1, "|u1", "False", "(2,)", &[7, 200])), Ok(Dense::real(&[[7.0], [200.0]])));
    Ok(())
}

fn bad_npy_files_are_refused(_: &ExecutionContext<Cpu>) -> Result<()> {
    let good = npy(1, "<f8", "False", "(2, 2)", &[0; 32]);
    let faults = [
        (good[..good.len() - 1].to_vec(), "promises 32 bytes of data for 2x2; the file has 31"),
        (good[..20].to_vec(), "ends inside its header"),
        (b"PK\x03\x04 an archive".to_vec(), "does not start as a NumPy file"),
        (npy(4, "<f8", "False", "(1,)", &[0; 8]), "version is 4"),
        (npy(1, "<f8", "False", "(9999999999, 9999999999)", &[]), "promises"),
        (npy(1, "<f8", "False", "(1, 1, 1)", &[0; 8]), "3 dimensions"),
        (npy(1, "|O", "False", "(1,)", &[0; 8]), "the type `|O`"),
        (npy(1, "<f8", "Maybe", "(1,)", &[0; 8]), "fortran_order"),
    ];
    for (file, cause) in faults {
        let message = read_as::<f64>("broken.npy", file).unwrap_err().to_string();
        assert!(message.contains("broken.npy: ") && message.contains(cause), "{message}");
    }
    Ok(())
}

fn a_failed_write_changes_nothing(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let a = Matrix::<f64, _>::identity(2, ctx)?;
    std::fs::create_dir(folder.path().join("taken.npy")).unwrap();
    assert!(io::write(folder.path().join("taken.npy"), &a).is_err());
    assert!(io::write(folder.path().join("missing/a.npy"), &a).is_err());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "no temporary file is left");
    Ok(())
}

fn public_matrices_have_their_norms() -> Result<()> {
    let norms = [
        ("bcsstk03", 3.4686625553e+11),
        ("west0479", 7.1045915184e+05),
        ("jpwh_991", 1.9362592802e+02),
        ("mhd1280b", 1.1021057775e+02),
        ("illc1033", 1.7888543820e+01),
        ("illc1033_rhs1", 6.5977921543e+03),
        ("ash219", 2.0928449536e+01),
        ("lp_share1b", 6.3866980352e+03),
        ("bcspwr01", 1.1445523142e+01),
        ("plskz362", 8.1523479004e+00),
        ("a04", 0.0),
        ("3by0", 0.0),
        ("array_symmetric", 8.3857021173e+01),
        ("array_skew-symmetric", 8.3773504165e+01),
        ("windows_lineendings_nist_ex1_more_freeformat", 3.7756022384e+02),
    ];
    let (folder, ctx) = (tileblas_testkit::public_matrices()?, ExecutionContext::new()?);
    for (name, norm) in norms {
        let read = Dense::of(&io::read::<c64>(folder.join(format!("{name}.mtx")), &ctx).unwrap(), &ctx)?.norm();
        assert!((read - norm).abs() <= 1e-10 * norm, "{name}: {read}");
    }
    Ok(())
}

fn a_large_arrow_stays_sparse() -> Result<()> {
    let (ctx, path) = (
        &ExecutionContext::<Cpu>::builder().threads(1).build()?,
        tileblas_testkit::public_matrices()?.join("arrow.mtx"),
    );
    let usage = crate::allocations::usage_of(|| {
        let host = io::read_sparse::<f64>(&path).unwrap();
        let (a, n) = (sparse::SparseMatrix::new(&host, ctx)?, host.rows().shape.0);
        let (ones, mut y, mut sums) =
            (Matrix::from_fn(n, 1, |_, _| 1.0, ctx)?, Matrix::zeros(n, 1, ctx)?, vec![0.0; n]);
        sparse::spmv(Op::Trans, 1.0, &a, &ones, 0.0, &mut y, ctx)?;
        host.triplets().for_each(|(_, j, value)| sums[j] += value);
        assert!(n == 46500 && y.to_col_major(ctx)? == sums);
        Ok(())
    })?;
    assert!(usage.most_bytes < 50 << 20, "{}", usage.most_bytes);
    Ok(())
}
