//! Where an index and its archives are: a web server, or a directory. Only this file uses the network.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::header::LOCATION;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::{Host, Url};

use super::error::PackageError;
use super::index::{INDEX_FILE, Index, IndexError, MAX_INDEX_BYTES, Release};
use crate::mods::archive::ArchiveError;
use crate::mods::signature::copy_and_hash;

/// For connecting, and for each read.
const IO_TIMEOUT: Duration = Duration::from_secs(20);
/// A response gets `IO_TIMEOUT`, and the time that its maximum size takes at this rate.
const MIN_BYTES_PER_SECOND: u64 = 16 << 10;
const MAX_REDIRECTS: usize = 5;

#[derive(Clone, Debug)]
pub enum IndexSource {
    /// The URL of the index's directory.
    Server(Url, Agent),
    Directory(PathBuf),
}

#[derive(Debug, thiserror::Error)]
#[error("an index must be an HTTPS URL, an HTTP URL on loopback, or a directory, got {0:?}")]
pub struct SourceError(String);

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Http(#[from] ureq::Error),
    #[error("the server answered {0}")]
    Status(ureq::http::StatusCode),
    #[error("the server redirects to {0:.200}, which is not an HTTPS URL")]
    InsecureRedirect(String),
    #[error("the server redirects more than {MAX_REDIRECTS} times")]
    TooManyRedirects,
    #[error("the download was cut after {received} of {expected} bytes{cause}")]
    Truncated {
        received: u64,
        expected: u64,
        cause: String,
    },
    #[error("it is larger than the size of {0} bytes that the index states")]
    Oversized(u64),
    #[error("its SHA-256 hash is {actual}, and the index states {expected}")]
    HashMismatch { actual: String, expected: String },
}

impl FromStr for IndexSource {
    type Err = SourceError;

    /// The path or the URL may end in `index.json`.
    fn from_str(text: &str) -> Result<Self, SourceError> {
        let error = || SourceError(text.to_owned());
        if text.is_empty() {
            return Err(error());
        }
        if !text.contains("://") {
            let mut path = PathBuf::from(text);
            if path.ends_with(INDEX_FILE) {
                path.pop();
            }
            return Ok(Self::Directory(path));
        }
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| url.scheme() == "https" || is_loopback_http(url))
            .ok_or_else(error)?;
        if url.path().rsplit('/').next() == Some(INDEX_FILE) {
            url.path_segments_mut().map_err(|()| error())?.pop();
        }
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, and mods are public"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&url)))
            .user_agent(concat!("outrigger/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // `open_url` follows them, and checks each.
            .max_redirects(0)
            .timeout_resolve(Some(IO_TIMEOUT))
            .timeout_connect(Some(IO_TIMEOUT))
            .timeout_recv_response(Some(IO_TIMEOUT))
            .timeout_per_read(Some(IO_TIMEOUT))
            .timeout_per_write(Some(IO_TIMEOUT));
        Ok(Self::Server(url, config.build().new_agent()))
    }
}

impl IndexSource {
    pub fn read_index(&self) -> Result<Index, PackageError> {
        let read = || {
            let (reader, stated_size) = self.open_file(INDEX_FILE, MAX_INDEX_BYTES)?;
            let mut bytes = Vec::new();
            if stated_size <= Some(MAX_INDEX_BYTES) {
                reader.take(MAX_INDEX_BYTES + 1).read_to_end(&mut bytes)?;
            }
            Ok((stated_size.unwrap_or(0).max(bytes.len() as u64), bytes))
        };
        let result = match read().map_err(|cause| self.wrap_error(INDEX_FILE, cause))? {
            (..=MAX_INDEX_BYTES, bytes) => Index::parse(&bytes),
            _ => Err(IndexError::TooLarge),
        };
        let location = self.describe_location(INDEX_FILE);
        result.map_err(|cause| PackageError::Index { location, cause })
    }

    /// Copies the archive of `release` to `output`, and checks its size and hash. `on_progress` gets
    /// the bytes so far, and cancels by returning false.
    pub(super) fn download(
        &self,
        release: &Release,
        output: &File,
        on_progress: impl FnMut(u64) -> bool,
    ) -> Result<(), PackageError> {
        let wrap_error = |cause| self.wrap_error(&release.file, cause);
        let (reader, _) = self
            .open_file(&release.file, release.size)
            .map_err(wrap_error)?;
        let mut reader = ProgressReader {
            inner: reader.take(release.size + 1),
            byte_count: 0,
            on_progress,
            is_cancelled: false,
            error: None,
        };
        let actual = copy_and_hash(&mut reader, output).map_err(|error| PackageError::Archive {
            name: release.to_string(),
            cause: ArchiveError::Unwritable(release.file.clone(), error),
        })?;
        let (received, expected) = (reader.byte_count, release.size);
        if reader.is_cancelled {
            Err(PackageError::Cancelled)
        } else if received < expected {
            let cause = reader.error.map_or_default(|error| format!(": {error}"));
            Err(wrap_error(FetchError::Truncated {
                received,
                expected,
                cause,
            }))
        } else if received > expected {
            Err(wrap_error(FetchError::Oversized(expected)))
        } else if actual != release.sha256 {
            let expected = release.sha256.clone();
            Err(wrap_error(FetchError::HashMismatch { actual, expected }))
        } else {
            Ok(())
        }
    }

    /// Returns the file's content, and its size if that is known in advance.
    fn open_file(
        &self,
        path: &str,
        max_bytes: u64,
    ) -> Result<(Box<dyn Read>, Option<u64>), FetchError> {
        match self {
            Self::Server(base, agent) => open_url(agent, join_url(base, path), max_bytes),
            Self::Directory(directory) => {
                let path = directory.join(path);
                let metadata = fs::metadata(&path)?;
                // Opening a pipe would block.
                if !metadata.is_file() {
                    return Err(io::Error::other("it is not a regular file").into());
                }
                Ok((Box::new(File::open(path)?), Some(metadata.len())))
            }
        }
    }

    fn wrap_error(&self, path: &str, cause: FetchError) -> PackageError {
        let location = self.describe_location(path);
        PackageError::Fetch { location, cause }
    }

    fn describe_location(&self, path: &str) -> String {
        match self {
            Self::Server(base, _) => {
                // The rest of a URL may hold credentials.
                let url = join_url(base, path);
                url.origin().ascii_serialization() + url.path()
            }
            Self::Directory(directory) => directory.join(path).display().to_string(),
        }
    }
}

/// Counts the bytes of a download. An error or a cancellation is recorded, and reads as its end.
struct ProgressReader<R, F> {
    inner: R,
    byte_count: u64,
    on_progress: F,
    is_cancelled: bool,
    error: Option<io::Error>,
}

impl<R: Read, F: FnMut(u64) -> bool> Read for ProgressReader<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = self.inner.read(buffer);
        let count = result
            .map_err(|error| self.error = Some(error))
            .unwrap_or(0);
        self.byte_count += count as u64;
        self.is_cancelled = !(self.on_progress)(self.byte_count);
        Ok(if self.is_cancelled { 0 } else { count })
    }
}

fn open_url(
    agent: &Agent,
    mut url: Url,
    max_bytes: u64,
) -> Result<(Box<dyn Read>, Option<u64>), FetchError> {
    let body_timeout = IO_TIMEOUT + Duration::from_secs(max_bytes / MIN_BYTES_PER_SECOND);
    for _ in 0..=MAX_REDIRECTS {
        let request = agent
            .get(url.as_str())
            .config()
            .timeout_recv_body(Some(body_timeout));
        let response = request.build().call()?;
        let status = response.status();
        if status.is_success() {
            let size = response.body().content_length();
            return Ok((Box::new(response.into_body().into_reader()), size));
        }
        let location = response
            .headers()
            .get(LOCATION)
            .and_then(|it| it.to_str().ok());
        let target = location
            .filter(|_| status.is_redirection())
            .and_then(|it| url.join(it).ok());
        let target = target.ok_or(FetchError::Status(status))?;
        if target.scheme() != "https" && !(is_loopback_http(&url) && is_loopback_http(&target)) {
            return Err(FetchError::InsecureRedirect(target.into()));
        }
        url = target;
    }
    Err(FetchError::TooManyRedirects)
}

/// Encodes each segment of `path`, so that none can be read as `..` or as a query.
fn join_url(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path.split('/'));
    }
    url
}

fn is_loopback_http(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn http_is_accepted_only_on_loopback() {
        for text in [
            "https://mods.example",
            "http://127.0.0.1:1/a",
            "http://[::1]",
            "HTTP://LocalHost/",
        ] {
            assert!(
                matches!(text.parse(), Ok(IndexSource::Server(..))),
                "{text}"
            );
        }
        for text in [
            "http://mods.example",
            "http://localhost.example",
            "http://127.0.0.1@mods.example",
            "ftp://localhost",
            "",
        ] {
            assert!(text.parse::<IndexSource>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_file_stays_below_the_index_however_that_is_typed() {
        for text in [
            "https://a:secret@mods.example/v1",
            "https://mods.example/v1/",
            "https://mods.example/v1/index.json",
        ] {
            let location = text
                .parse::<IndexSource>()
                .unwrap()
                .describe_location("%2e%2e/a #1.zip");
            assert_eq!(location, "https://mods.example/v1/%252e%252e/a%20%231.zip");
        }
    }
}
