-- Every page that held a report, compressed with zlib, so that a better parser can reread it.
CREATE TABLE internal.documents (
    document_hash TEXT PRIMARY KEY,
    body BLOB NOT NULL
);
