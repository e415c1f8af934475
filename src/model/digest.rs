use sha2::{Digest as _, Sha256};

use super::{ObjectId, text};

/// SHA-256 over a list of fields. Each carries its length, so no two lists collide by regrouping.
#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn of(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digest = Self::default();
        for field in fields {
            digest.add(field);
        }
        digest
    }

    pub fn add(&mut self, field: impl AsRef<[u8]>) {
        let field = field.as_ref();
        self.0.update((field.len() as u64).to_be_bytes());
        self.0.update(field);
    }

    pub fn hex(self) -> String {
        text::hex(&self.0.finalize())
    }

    /// A name for content that is in no object database.
    pub fn id(self) -> ObjectId {
        ObjectId::from_bytes(&self.0.finalize()).expect("SHA-256 gives 32 bytes")
    }
}
