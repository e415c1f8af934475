//! The hook of a bare repository that receives pushes.
