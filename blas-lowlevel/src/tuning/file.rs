//! The tuning file: TOML, with a section for each machine that has been tuned.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::class::nearest_power;
use super::{SizeClass, Tuning};
use crate::Locality;
use crate::prelude::*;

const FORMAT: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;

/// The contents of a tuning file. Its `Display` is the text of the file.
#[derive(Clone, Debug)]
pub struct TuningFile {
    path: PathBuf,
    contents: Contents,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    format: u32,
    #[serde(default)]
    machine: Vec<Machine>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Machine {
    backend: String,
    device: String,
    /// The version of each provider.
    libraries: BTreeMap<String, String>,
    /// By size class, as in `"trsm f64 left lower 512x256x512"`.
    #[serde(default)]
    providers: BTreeMap<String, String>,
    #[serde(default)]
    tile_sizes: BTreeMap<String, NonZeroUsize>,
}

impl Machine {
    /// The one that `ctx` works on, with nothing tuned.
    fn of<B: Backend>(ctx: &ExecutionContext<B>) -> Result<Self> {
        let version = |provider: &&crate::Provider<B>| Some((provider.name.to_owned(), provider.version().ok()?));
        Ok(Self {
            backend: B::NAME.to_owned(),
            device: B::describe(ctx.queue())?,
            libraries: B::providers().iter().filter_map(version).collect(),
            providers: BTreeMap::new(),
            tile_sizes: BTreeMap::new(),
        })
    }

    fn is(&self, other: &Self) -> bool {
        (&self.backend, &self.device, &self.libraries) == (&other.backend, &other.device, &other.libraries)
    }
}

impl TuningFile {
    /// Reads a file. One that does not exist is empty, and one that is damaged gives an error with its path.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let mut file = Self { path: path.into(), contents: Contents { format: FORMAT, machine: Vec::new() } };
        let mut text = String::new();
        match std::fs::File::open(&file.path).and_then(|opened| opened.take(MOST_BYTES + 1).read_to_string(&mut text)) {
            // Also in a folder that this user may not enter.
            Err(_) if !file.path.exists() => return Ok(file),
            Err(error) => return Err(file.fault(error)),
            Ok(len) if len as u64 > MOST_BYTES => return Err(file.fault("it is larger than 16 MiB")),
            Ok(_) => {}
        }
        let at_line = |error: toml::de::Error| {
            let line =
                1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
            file.fault(format_args!("line {line}: {}", error.message()))
        };
        let Version { format } = toml::from_str(&text).map_err(at_line)?;
        if format != FORMAT {
            return Err(file.fault(format_args!("it has format {format}, and this version reads format {FORMAT}")));
        }
        file.contents = toml::from_str(&text).map_err(at_line)?;
        Ok(file)
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds for the device, the threads and the library versions of `ctx`.
    pub fn tuning_for<B: Backend>(&self, ctx: &ExecutionContext<B>) -> Result<Option<Tuning<B>>> {
        // Asking for the versions loads the libraries.
        if self.contents.machine.iter().all(|machine| machine.backend != B::NAME) {
            return Ok(None);
        }
        let here = Machine::of(ctx)?;
        let Some(machine) = self.contents.machine.iter().find(|machine| machine.is(&here)) else { return Ok(None) };
        let class = |key: &str| parse_class(key).ok_or_else(|| self.fault(format_args!("{key:?} is no size class")));
        let mut tuning = Tuning::default();
        for (key, name) in &machine.providers {
            let provider = B::providers().iter().chain(B::algorithms()).find(|provider| provider.name == name);
            let provider = provider.ok_or_else(|| self.fault(format_args!("{} has no provider {name:?}", B::NAME)))?;
            tuning.providers.insert(class(key)?, Some(provider));
        }
        for (key, size) in &machine.tile_sizes {
            tuning.tile_sizes.insert(class(key)?, Some(size.get()));
        }
        Ok(Some(tuning))
    }

    /// Takes in what was measured with `ctx`. Other classes and other machines stay as they are.
    pub fn update<B: Backend>(&mut self, tuning: &Tuning<B>, ctx: &ExecutionContext<B>) -> Result<()> {
        let (mut merged, mut here) = (self.tuning_for(ctx)?.unwrap_or_default(), Machine::of(ctx)?);
        merged.providers.extend(&tuning.providers);
        merged.tile_sizes.extend(&tuning.tile_sizes);
        here.providers = merged
            .providers
            .iter()
            .filter_map(|(class, &provider)| Some((class.to_string(), provider?.name.to_owned())))
            .collect();
        here.tile_sizes = merged
            .tile_sizes
            .iter()
            .filter_map(|(class, &size)| Some((class.to_string(), NonZeroUsize::new(size?)?)))
            .collect();
        self.contents.machine.retain(|machine| !machine.is(&here));
        self.contents.machine.push(here);
        Ok(())
    }

    /// Whether it has no machine at all.
    pub fn is_empty(&self) -> bool {
        self.contents.machine.is_empty()
    }

    fn fault(&self, cause: impl Display) -> Error {
        Error::invalid(
            "context",
            "tuning_file",
            format_args!("{}: {cause}. Mend or delete the file", self.path.display()),
        )
    }
}

impl Display for TuningFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Measured by `tileblas tune`. Sizes are rows x columns x depth, each to the nearest power of two."
        )?;
        f.write_str(&toml::to_string(&self.contents).map_err(|_| fmt::Error)?)
    }
}

const SIDES: [(Side, &str); 2] = [(Side::Left, "left"), (Side::Right, "right")];
const LOCALITIES: [(Locality, &str); 2] = [(Locality::Local, "local"), (Locality::Scattered, "scattered")];
const UPLOS: [(Uplo, &str); 2] = [(Uplo::Lower, "lower"), (Uplo::Upper, "upper")];

impl Display for SizeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", self.routine, self.dtype)?;
        let side = SIDES.iter().filter(|(side, _)| Some(*side) == self.side).map(|(_, word)| word);
        let uplo = UPLOS.iter().filter(|(uplo, _)| Some(*uplo) == self.uplo).map(|(_, word)| word);
        let locality = LOCALITIES.iter().filter(|(locality, _)| Some(*locality) == self.locality).map(|(_, word)| word);
        side.chain(uplo).chain(locality).try_for_each(|word| write!(f, "{word} "))?;
        if self.block > 1 {
            write!(f, "block{} ", self.block)?;
        }
        match self.sizes {
            [rows, cols, 0] => write!(f, "{rows}x{cols}"),
            [rows, cols, depth] => write!(f, "{rows}x{cols}x{depth}"),
        }
    }
}

fn parse_class(key: &str) -> Option<SizeClass> {
    let mut words = key.split_whitespace().peekable();
    let (routine, dtype) = (Routine::named(words.next()?)?, words.next()?.parse().ok()?);
    let side = SIDES.into_iter().find_map(|(side, name)| words.next_if_eq(&name).map(|_| side));
    let uplo = UPLOS.into_iter().find_map(|(uplo, name)| words.next_if_eq(&name).map(|_| uplo));
    let locality = LOCALITIES.into_iter().find_map(|(locality, name)| words.next_if_eq(&name).map(|_| locality));
    let block =
        words.next_if(|word| word.starts_with("block")).map_or(Some(1), |word| word["block".len()..].parse().ok())?;
    let sizes: Vec<usize> =
        words.next()?.split('x').map(|size| size.parse().ok().map(nearest_power)).collect::<Option<_>>()?;
    let sizes = match sizes[..] {
        [rows, cols] => [rows, cols, 0],
        [rows, cols, depth] => [rows, cols, depth],
        _ => return None,
    };
    words.next().is_none().then_some(SizeClass { routine, dtype, uplo, side, locality, block, sizes })
}
