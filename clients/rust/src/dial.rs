//! Reaching the server at "unix:/path", "host:port" or "tls://host:port".

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject};
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tonic::transport::{ClientTlsConfig, Endpoint};

const KEEPALIVE: Duration = Duration::from_secs(10);

/// `ca` names a PEM file to trust in place of the system's roots.
pub fn endpoint(address: &str, ca: Option<String>) -> Result<Endpoint, Box<dyn Error>> {
    if address.starts_with("unix:") {
        return Ok(Endpoint::from_shared(address.to_owned())?);
    }
    let endpoint = match address.strip_prefix("tls://") {
        None => Endpoint::from_shared(format!("http://{address}"))?,
        Some(host) => {
            let endpoint = Endpoint::from_shared(format!("https://{host}"))?;
            let tls = ClientTlsConfig::new();
            match ca {
                None => endpoint.tls_config(tls.with_native_roots())?,
                Some(path) => {
                    let trusted = Trusted::read(&path)
                        .map_err(|error| format!("CROUPIER_CA: cannot read {path}: {error}"))?;
                    endpoint.tls_config_with_verifier(tls, Arc::new(trusted))?
                }
            }
        }
    };
    Ok(endpoint
        .connect_timeout(KEEPALIVE)
        .http2_keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(KEEPALIVE))
}

/// The usual checks, except that the server may present a trusted CA certificate as its own.
/// `openssl req -x509` makes such certificates, which rustls would refuse.
#[derive(Debug)]
struct Trusted {
    certificates: Vec<CertificateDer<'static>>,
    usual: Arc<WebPkiServerVerifier>,
}

impl Trusted {
    fn read(path: &str) -> Result<Self, Box<dyn Error>> {
        let certificates: Vec<_> =
            CertificateDer::pem_file_iter(path)?.collect::<Result<_, _>>()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let provider = rustls::crypto::ring::default_provider();
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.into());
        Ok(Self {
            certificates,
            usual: usual.build()?,
        })
    }
}

impl ServerCertVerifier for Trusted {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self
            .usual
            .verify_server_cert(presented, chain, name, ocsp, now)
        {
            // The dates are checked before this error can arise, and the name after.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(error)))
                if error.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
                    && self.certificates.contains(presented) =>
            {
                verify_server_name(&presented.try_into()?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
