//! Speaks to JaCoCo's agent in `tcpserver` mode.

use std::io::{self, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::ServiceError;

const HEADER: [u8; 5] = [0x01, 0xC0, 0xC0, 0x10, 0x07];
const DUMP_AND_RESET: [u8; 3] = [0x40, 1, 1];
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Connection {
    address: String,
    stream: BufReader<TcpStream>,
}

/// What ran since the last dump.
pub struct Dump {
    /// JaCoCo's name for the service's JVM, which is new after a restart.
    pub session: Vec<u8>,
    /// The blocks of an exec file.
    pub classes: Vec<u8>,
}

impl Connection {
    pub fn open(address: &str) -> Result<Self, ServiceError> {
        let candidates = address.to_socket_addrs().map_err(|cause| ServiceError::Address(address.into(), cause))?;
        let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
        for candidate in candidates {
            stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&candidate, PATIENCE));
        }
        let greeted = stream.and_then(|mut stream| {
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.set_nodelay(true)?;
            stream.write_all(&HEADER).map(|()| BufReader::new(stream))
        });
        let stream = greeted.map_err(|cause| ServiceError::Unreachable(address.into(), cause))?;
        Ok(Self { address: address.into(), stream })
    }

    /// Takes the probes and clears them.
    pub fn dump(&mut self) -> Result<Dump, ServiceError> {
        self.exchange().map_err(|cause| match cause.kind() {
            io::ErrorKind::InvalidData => ServiceError::NotAnAgent(self.address.clone()),
            _ => ServiceError::Lost(self.address.clone(), cause),
        })
    }

    fn exchange(&mut self) -> io::Result<Dump> {
        self.stream.get_mut().write_all(&DUMP_AND_RESET)?;
        let mut dump = Dump { session: Vec::new(), classes: Vec::new() };
        loop {
            match self.take(1)?[0] {
                0x01 if self.take(4)? == HEADER[1..] => {}
                0x10 => (dump.session, _) = (self.text()?, self.take(16)?),
                0x11 => dump.classes.extend([vec![0x11], self.take(8)?, self.text()?, self.probes()?].concat()),
                0x20 => return Ok(dump),
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }

    fn take(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).map(|()| bytes)
    }

    /// With its length before it, as is the result of [`Self::probes`].
    fn text(&mut self) -> io::Result<Vec<u8>> {
        let length = self.take(2)?;
        let text = self.take(u16::from_be_bytes([length[0], length[1]]).into())?;
        Ok([length, text].concat())
    }

    fn probes(&mut self) -> io::Result<Vec<u8>> {
        let (mut bytes, mut count) = (Vec::new(), 0usize);
        for shift in [0, 7, 14] {
            let byte = self.take(1)?[0];
            bytes.push(byte);
            count |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok([bytes, self.take(count.div_ceil(8))?].concat());
            }
        }
        Err(io::ErrorKind::InvalidData.into())
    }
}

/// An exec file with one session, whose name is `number`.
pub fn exec_file(number: usize, classes: &[u8]) -> Vec<u8> {
    let name = number.to_string();
    [&HEADER[..], &[0x10, 0, name.len() as u8], name.as_bytes(), &[0; 16], classes].concat()
}
